"""Evidence together with what else its source told, and how the reading went."""

from datetime import datetime
from typing import Any

from msgspec import Struct

from verdag.core.model.evidence import Evidence
from verdag.core.model.topology import Topology


class RunOrigin(Struct, frozen=True, kw_only=True):
    """How a run came about, and for which period. What a source does not tell is None."""

    run_type: str | None = None
    triggered_by: str | None = None
    user: str | None = None
    logical_date: datetime | None = None
    data_interval_start: datetime | None = None
    data_interval_end: datetime | None = None
    start_date: datetime | None = None
    end_date: datetime | None = None


class Observation(Struct, frozen=True, kw_only=True):
    evidence: Evidence
    topology: Topology | None = None
    trigger: RunOrigin | None = None
    conf: dict[str, Any] | None = None
    problems: tuple[str, ...] = ()  # each is a reason to HOLD
    warnings: tuple[str, ...] = ()
    has_provenance: bool = True  # derived from a source's own replies

    @classmethod
    def failed(cls, problem: str, dag_id: str | None = None, run_id: str | None = None) -> "Observation":
        return cls(evidence=Evidence(dag_id=dag_id, run_id=run_id, complete=False, tasks=[]), problems=(problem,))
