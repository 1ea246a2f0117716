"""The ledger: for each DAG, its expected topology and what must come of each conf."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from verdag.core.model import documents, limits
from verdag.core.model.errors import InvalidInput
from verdag.core.model.evidence import Decision
from verdag.core.model.reasons import listing
from verdag.core.model.spec import Id, TriggerRule
from verdag.core.model.states import RUN_ENDED, TERMINAL


class _Strict(Struct, kw_only=True, forbid_unknown_fields=True):
    pass


class Case(_Strict, kw_only=True):
    name: Annotated[str, Meta(min_length=1)]
    conf: dict[str, Any] = {}
    tasks: Annotated[dict[str, str], Meta(min_length=1)]  # every instance, as `task` or `task[index]`
    run_state: str
    decision: str

    def __post_init__(self) -> None:
        self.tasks = {name: state.lower() for name, state in self.tasks.items()}
        self.run_state, self.decision = self.run_state.lower(), self.decision.upper()


class ExpectedTopology(_Strict, kw_only=True):
    """`parents` names every task. One that `rules` leaves out has `all_success`."""

    leaves: list[str]
    parents: dict[str, list[str]]
    rules: dict[str, str] = {}

    def __post_init__(self) -> None:
        self.rules = {name: rule.lower() for name, rule in self.rules.items()}


class LedgerDag(_Strict, kw_only=True):
    """Paths are relative to the ledger. Without a `contract`, it is the one beside `file`, if any."""

    dag_id: Id
    file: str | None = None
    contract: str | None = None
    graph_revision: str | None = None  # for the conf, where no contract gives one
    topology: ExpectedTopology
    cases: Annotated[list[Case], Meta(min_length=1)]


class Ledger(_Strict, kw_only=True):
    format_version: Literal[1] = 1
    dags: Annotated[list[LedgerDag], Meta(min_length=1)]


def load_ledger(path: Path) -> Ledger:
    remedy = (
        "A ledger has dags, each with dag_id, file, contract, topology (leaves, parents, rules) "
        "and cases (name, conf, tasks, run_state, decision)."
    )
    document = documents.parse_json(documents.read_file(path, limits.CONTRACT_BYTES), str(path))
    ledger = documents.convert(document, Ledger, str(path), remedy)
    for dag in ledger.dags:
        for problem, allowed in _problems(dag):
            raise InvalidInput(f"{path}, `{dag.dag_id}`: {problem}.", allowed)
    return ledger


def _problems(dag: LedgerDag) -> Iterator[tuple[str, str]]:
    topology = dag.topology
    mentioned = {*topology.leaves, *topology.rules, *(each for some in topology.parents.values() for each in some)}
    if unknown := sorted(mentioned - set(topology.parents)):
        yield f"`parents` has no entry for {listing(unknown)}", "List every task there, with [] if it has no parent."
    if repeated := [name for name, count in Counter(case.name for case in dag.cases).items() if count > 1]:
        yield f"two cases are called {listing(repeated)}", "Give each its own name."
    words = {
        "a trigger rule": (set(topology.rules.values()), set(TriggerRule)),
        "a state that a task ends in": ({state for case in dag.cases for state in case.tasks.values()}, TERMINAL),
        "a state that a run ends in": ({case.run_state for case in dag.cases}, RUN_ENDED),
        "a decision": ({case.decision for case in dag.cases}, set(Decision) - {Decision.REVERT}),
    }
    for what, (used, known) in words.items():
        for word in sorted(used.difference(known)):
            yield f"`{word}` is not {what}", f"Use one of: {', '.join(sorted(known))}."
