"""The contract: what a run must show before anything downstream may act on it."""

import hashlib
import re
from collections.abc import Iterator
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from verdag.core.model import documents, limits
from verdag.core.model.errors import InvalidInput, Unsupported
from verdag.core.model.reasons import listing
from verdag.core.model.states import RUN_ENDED
from verdag.extractor.syntax import source_hash as source_hash

SUFFIX = ".contract.json"
CONTRACT_VERSION = 1


class Owners(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    dag: str | None = None
    platform: str | None = None
    consumer: str | None = None
    release: str | None = None


class Contract(Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """A task that is in none of `required_success`, `not_failed` and `one_of` may fail or skip."""

    contract_version: int = CONTRACT_VERSION  # the default is not written, so that it changes no hash
    dag_id: str
    graph_revision: str | None = None
    source_sha256: str | None = None
    bundle_version: str | None = None  # the commit of the DAG's bundle
    expected_run_state: str = "success"
    task_inventory: tuple[str, ...]
    required_success: tuple[str, ...] = ()
    not_failed: tuple[str, ...] = ()
    one_of: tuple[tuple[str, ...], ...] = ()
    owners: Owners | None = None
    require_provenance: bool = False
    allow_marked: bool = False
    allow_outdated: bool = False  # a task may rest on an earlier try of a parent
    hold_asset_events: bool = False  # under `verdag serve`, until the run is accepted

    def constrained(self) -> set[str]:
        """Every task that the contract asks something of."""
        return {*self.required_success, *self.not_failed, *(task for group in self.one_of for task in group)}


class _Header(Struct):
    contract_version: int = CONTRACT_VERSION


def load_contract(path: Path) -> Contract:
    return parse_contract(documents.read_file(path, limits.CONTRACT_BYTES), str(path))


def parse_contract(data: bytes, source: str) -> Contract:
    keys = f"A contract's keys are: {', '.join(Contract.__struct_fields__)}."
    document = documents.parse_json(data, source)
    # A newer contract is told apart from a wrong one before its unknown keys are complained of.
    version = documents.convert(document, _Header, source, keys).contract_version
    if version != CONTRACT_VERSION:
        remedy = "Upgrade Verdag." if version > CONTRACT_VERSION else "Correct it, or leave it out."
        raise Unsupported(
            f"{source} has the `contract_version` {version}, and this release reads {CONTRACT_VERSION}.", remedy
        )
    contract = documents.convert(document, Contract, source, keys)
    contract = replace(
        contract,
        expected_run_state=contract.expected_run_state.lower(),
        source_sha256=contract.source_sha256 and contract.source_sha256.lower(),
    )
    return checked_contract(contract, source)


def checked_contract(contract: Contract, source: str) -> Contract:
    for problem, remedy in _problems(contract):
        raise InvalidInput(f"{source} {problem}.", remedy)
    return contract


def contract_beside(dag_file: Path, dag_id: str) -> Contract | None:
    path = dag_file.with_name(dag_id + SUFFIX)
    if len(path.name.encode()) > 255 or not path.exists():  # no file system holds a longer name
        return None
    contract = load_contract(path)
    if contract.dag_id != dag_id:
        raise InvalidInput(
            f"{path} is a contract for `{contract.dag_id}`, not `{dag_id}`.",
            "Correct its `dag_id`, or rename the file.",
        )
    return contract


def contract_hash(contract: Contract) -> str:
    """Of what the contract says, however its file was laid out or saved."""
    return hashlib.sha256(msgspec.json.encode(contract)).hexdigest()


def _problems(contract: Contract) -> Iterator[tuple[str, str]]:
    if not contract.dag_id:
        yield "has an empty `dag_id`", "Name the DAG."
    if contract.graph_revision == "" or not (
        contract.graph_revision or contract.source_sha256 or contract.bundle_version
    ):
        yield "names no revision", "Give `graph_revision` or, for a DAG without that tag, `source_sha256`."
    if contract.source_sha256 is not None and not re.fullmatch("[0-9a-f]{64}", contract.source_sha256):
        yield "has a `source_sha256` that is not 64 hex digits", "`verdag contract init` prints the right one."
    if contract.bundle_version is not None and not contract.bundle_version.strip():
        yield "has an empty `bundle_version`", "Give the commit, or leave the key out."
    if contract.expected_run_state not in RUN_ENDED:
        yield f"expects the run state `{contract.expected_run_state}`", "Use `success` or `failed`."
    if not all(contract.one_of):
        yield "has an empty list in `one_of`", "Name the tasks of which one must succeed, or remove the list."
    if not contract.constrained():
        yield "requires nothing", "Name the tasks that matter in `required_success`."
    if outside := sorted(contract.constrained().difference(contract.task_inventory)):
        yield f"names {listing(outside)} outside its `task_inventory`", "Add or correct it: ids are case-sensitive."
