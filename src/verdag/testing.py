"""Assertions about DAG files, for pytest. No task runs, and Airflow is imported in another process.

from verdag.testing import assert_proved

def test_no_false_greens():
    assert_proved("dags")

Each takes `python=`, as the commands take `--python`: the interpreter whose own Airflow is to read the files.
"""

from collections.abc import Mapping, Sequence
from os import PathLike, fspath
from pathlib import Path

from verdag.compilers import graph_reader
from verdag.core.planner import Graph
from verdag.core.planner.differences import require_modelled
from verdag.dagfiles.found import error_for
from verdag.dagfiles.load import load_dag_now
from verdag.prover import FindingKind, Severity
from verdag.prover.baseline import Baseline
from verdag.prover.proof import TIME_LIMIT
from verdag.prover.prove_path import Proofs, Request, prove_path
from verdag.prover.simulation.replay import Replay
from verdag.prover.simulation.scenario import parse_scenario
from verdag.reports.explain import Explanation
from verdag.reports.proofs.terminal import proof_lines

__all__ = ["assert_ends", "assert_no_hidden_failure", "assert_proved"]


def assert_proved(
    path: str | PathLike[str],
    *,
    dag_id: str | None = None,
    contract: str | PathLike[str] | None = None,
    time_limit: float = TIME_LIMIT,
    stub_missing: bool = False,
    python: str | PathLike[str] | None = None,
    fail_on: str = "note",
    baseline: str | PathLike[str] | None = None,
) -> None:
    """Passes when `verdag prove` would exit with 0 on this file or folder."""
    __tracebackhide__ = True
    lowest, known = Severity(fail_on.lower()), Baseline(Path(baseline) if baseline else None)
    _assert_without(set(FindingKind), lowest, _proofs(path, dag_id, contract, time_limit, stub_missing, python, known))


def assert_no_hidden_failure(
    path: str | PathLike[str],
    *,
    dag_id: str | None = None,
    contract: str | PathLike[str] | None = None,
    time_limit: float = TIME_LIMIT,
    stub_missing: bool = False,
    python: str | PathLike[str] | None = None,
) -> None:
    """Passes when it is proved that no run ends green over a failed task. Other findings are let through."""
    __tracebackhide__ = True
    proofs = _proofs(path, dag_id, contract, time_limit, stub_missing, python, Baseline())
    _assert_without({FindingKind.HIDDEN_FAILURE}, Severity.NOTE, proofs)


def assert_ends(
    path: str | PathLike[str],
    run_state: str,
    *,
    dag_id: str | None = None,
    outcomes: Mapping[str, str] | None = None,
    choose: Mapping[str, str | bool | Sequence[str] | None] | None = None,
    expand: Mapping[str, int] | None = None,
    order: str = "",
    logical_date: str | None = None,
    states: Mapping[str, str] | None = None,
    stub_missing: bool = False,
    python: str | PathLike[str] | None = None,
) -> None:
    """Passes when the scenario, as for `verdag simulate`, ends in `run_state`, with tasks in the given `states`."""
    __tracebackhide__ = True
    reader = graph_reader(python=fspath(python) if python else None, stub_missing=stub_missing)
    graph = Graph.for_its_airflow(load_dag_now(Path(path), dag_id, reader).spec)
    require_modelled(graph, with_dates=logical_date is not None)
    chosen = {name: _as_flag(choice) for name, choice in (choose or {}).items()}
    flags = ([f"{name}={value}" for name, value in (each or {}).items()] for each in (outcomes, chosen, expand))
    replay = Replay(graph, parse_scenario(graph, next(flags), next(flags), next(flags), [order], logical_date))
    explained, ended = Explanation(graph.spec, replay.instances, graph=graph), replay.planner.run_state()
    wrong = [f"The run ends {ended}, not {run_state}."] if ended != run_state else []
    for name, state in (states or {}).items():
        named = [each for each in explained.instances if name in (each.task_id, each.label)]
        wrong += [f"`{each.label}` ends {each.state}, not {state}." for each in named if each.state != state]
        wrong += [] if named else [f"The run has no `{name}`."]
    if wrong:
        table = (f"  {each.label}: {each.state}, {explained.sentence(each)}" for each in explained.instances)
        raise AssertionError("\n".join([*wrong, *table]))


def _as_flag(choice: str | bool | Sequence[str] | None) -> str:
    return str(choice) if isinstance(choice, str | bool) else ",".join(choice or ())


def _proofs(
    path: str | PathLike[str],
    dag_id: str | None,
    contract: str | PathLike[str] | None,
    time_limit: float,
    stub_missing: bool,
    python: str | PathLike[str] | None,
    baseline: Baseline,
) -> Proofs:
    request = Request(
        path=Path(path),
        dag_id=dag_id,
        contract=Path(contract) if contract else None,
        baseline=baseline,
        stub_missing=stub_missing,
        python=fspath(python) if python else None,
        time_limit=time_limit,
    )
    return prove_path(request, graph_reader(python=request.python, stub_missing=stub_missing))


def _assert_without(kinds: set[FindingKind], fail_on: Severity, proofs: Proofs) -> None:
    __tracebackhide__ = True
    if not proofs.proved:
        raise error_for(proofs.problems)
    lines = [f"{problem.full_headline} {problem.remedy}" for problem in proofs.new_problems]
    for proved in proofs.proved:
        doubted = {finding.kind for finding in proved.proof.findings if finding.fails(fail_on)}
        doubted.update(kind for kind, _ in proved.proof.undecided)
        lines += [line.plain for line in proof_lines(proved)] if doubted & kinds or proved.proof.unmodelled else []
    if lines:
        raise AssertionError("\n".join(lines))
