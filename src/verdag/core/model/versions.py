"""A version of a DAG: its spec, code and contract. It never changes, and each run is pinned to one."""

from datetime import datetime

from msgspec import Struct

from verdag.core.model.contract import Contract
from verdag.core.model.runs import Code
from verdag.core.model.spec import DagSpec


class Version(Struct, frozen=True, kw_only=True):
    key: int
    uid: str
    number: int | None  # None for one that only `verdag run` has used
    spec: DagSpec
    spec_hash: str
    code: Code
    source_sha256: str
    contract: Contract | None
    created_at: datetime

    @property
    def bundle_version(self) -> str:
        """As Airflow's clients are shown it. Where a bundle has no versions of its own, the uid stands in."""
        return self.code.commit or self.uid
