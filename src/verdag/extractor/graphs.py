"""Imports a file of a checkout for its graphs alone, with stand-ins if they are wanted."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from . import missing, own_modules, sources
from .airflow_names import DAG, get_plugins
from .load import Define, LoadedFile, load_file
from .project import Project
from .records import ForGraphs, Problem, Report, StandIn

if TYPE_CHECKING:
    from .stand_ins.ledger import Ledger

_NAMES_SHOWN = 5
_PREFIXES = {"Variable": "AIRFLOW_VAR_", "Connection": "AIRFLOW_CONN_", "setting": "AIRFLOW__"}


def import_for_graphs(project: Project, file: str, define: Define) -> tuple[LoadedFile, Report]:
    order = project.for_graphs
    assert order
    around = order.surroundings
    finder = own_modules.install(around.modules)
    if order.stub_missing:
        loaded, report = _with_stand_ins(project, file, order, define)
    else:
        loaded, report = load_file(project, file, define), Report()
    guessed = (os.path.relpath(around.modules[name], around.top) for name in sorted(finder.given & around.guessed))
    report.stand_ins += tuple(StandIn("module", place, could_change_graph=True) for place in guessed)
    report.covers = () if loaded.failure else tuple(_covered(loaded))
    return loaded, report


def _covered(loaded: LoadedFile) -> Iterator[str]:
    """A module's DAG that was made outside a `with` is found only when that module is imported as a DAG file."""
    for module in sources.users_modules().values():
        dags = [each for each in vars(module).values() if issubclass(type(each), DAG)]
        if all(loaded.dags.get(dag.dag_id) is dag for dag in dags):
            yield os.path.realpath(vars(module)["__file__"])


def _with_stand_ins(project: Project, file: str, order: ForGraphs, define: Define) -> tuple[LoadedFile, Report]:
    from .stand_ins import standing_in  # a run must not depend on its patches

    with standing_in(order.surroundings, order.scratch, eagerly=order.eagerly) as ledger:
        loaded = load_file(project, file, define)
    failed = sorted(get_plugins()[1]) if order.with_plugins and not loaded.failure else ()
    plugins = (StandIn("plugin", os.path.relpath(each, project.root).removeprefix("../"), True) for each in failed)
    stand_ins = (*ledger.stand_ins(), *plugins)
    report = Report(stand_ins, may_need_more_stand_ins=ledger.could_be_eager)
    lost = list(_of_lost_dags(ledger, project, file))
    if failure := loaded.failure:
        loaded.failure = next((each for each in lost if each.file == failure.file), _blaming(failure, stand_ins))
        return loaded, report
    loaded.problems[:] = [*(_blaming(each, stand_ins) for each in loaded.problems), *lost]
    has_nothing = not (loaded.dags or loaded.problems or loaded.warnings)
    if has_nothing and stand_ins and order.surroundings.expects_dags:
        message = f"It defines no DAG here, but it may with what was stood in for: {_names(stand_ins)}."
        remedy = "Provide that. If this is no DAG file, list it in .airflowignore."
        loaded.problems.append(Problem(construct="stand_in", message=message, remedy=remedy, file=file))
    return loaded, report


def _of_lost_dags(ledger: Ledger, project: Project, file: str) -> Iterator[Problem]:
    for callee, filename, line in ledger.lost[:1]:
        yield Problem(
            construct="stand_in",
            message=f"`{callee}` is missing, and nothing can stand in for the DAGs that it makes.",
            remedy=f"Install the package that has `{callee.partition('.')[0]}` {missing.where(project.for_graphs)}.",
            file=os.path.relpath(filename, project.root) if filename else file,
            line=line,
        )


def _blaming(problem: Problem, stand_ins: Sequence[StandIn]) -> Problem:
    """The file may be right, and a stand-in wrong."""
    names = _names(stand_ins, only_used=True)
    is_certain = problem.message.startswith(("ImportError", "SyntaxError", "IndentationError"))
    if is_certain or not names or not problem.remedy.startswith(("Correct the file", "Correct the DAG")):
        return problem
    return replace(problem, remedy=f"If a stand-in is the cause, provide the real thing: {names}. Or correct the file.")


def _names(stand_ins: Sequence[StandIn], *, only_used: bool = False) -> str:
    ranked = sorted(stand_ins, key=lambda each: not each.could_change_graph)
    names = [_with_its_source(each) for each in ranked if each.could_change_graph or not only_used]
    more = len(names) - _NAMES_SHOWN
    return ", ".join(names[:_NAMES_SHOWN]) + (f" and {more:,} more" if more > 0 else "")


def _with_its_source(stand_in: StandIn) -> str:
    named = f"{stand_in.kind} `{stand_in.name}`"
    if stand_in.kind not in _PREFIXES or stand_in.name.endswith("*"):
        return named
    key = stand_in.name.replace(".", "__", 1) if stand_in.kind == "setting" else stand_in.name
    return f"{named} (as {_PREFIXES[stand_in.kind]}{key.upper()})"
