"""Imports a file of a checkout for its graphs alone, with stand-ins if they are wanted."""

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING

from airflow.sdk import DAG
from msgspec.structs import replace

from verdag.core.model.compiled import CompiledFile, Problem, StandIn
from verdag.core.model.wording import first_of
from verdag.extractor import sources
from verdag.extractor.records import ForGraphs
from verdag.runtime.compiler import own_modules
from verdag.runtime.compiler.compile import import_file
from verdag.runtime.compiler.load import LoadedFile
from verdag.runtime.compiler.project import Project
from verdag.runtime.sdk import private

if TYPE_CHECKING:
    from verdag.extractor.stand_ins.ledger import Ledger

_NAMES_SHOWN = 5
_PREFIXES = {"Variable": "AIRFLOW_VAR_", "Connection": "AIRFLOW_CONN_", "setting": "AIRFLOW__"}


def import_for_graphs(project: Project, file: str) -> tuple[CompiledFile, LoadedFile | None]:
    order = project.for_graphs
    assert order
    around = order.surroundings
    finder = own_modules.install(around.modules)
    compiled, loaded = _with_stand_ins(project, file, order) if order.stub_missing else import_file(project, file)
    guessed = (os.path.relpath(around.modules[name], around.top) for name in sorted(finder.given & around.guessed))
    stand_ins = (*compiled.stand_ins, *(StandIn("module", place, could_change_graph=True) for place in guessed))
    return replace(compiled, stand_ins=stand_ins, covers=tuple(_covered(loaded)) if loaded else ()), loaded


def _covered(loaded: LoadedFile) -> Iterator[str]:
    """A module's DAG that was made outside a `with` is found only when that module is imported as a DAG file."""
    for module in sources.users_modules().values():
        dags = [each for each in vars(module).values() if issubclass(type(each), DAG)]
        if all(loaded.dags.get(dag.dag_id) is dag for dag in dags):
            yield os.path.realpath(vars(module)["__file__"])


def _with_stand_ins(project: Project, file: str, order: ForGraphs) -> tuple[CompiledFile, LoadedFile | None]:
    from verdag.extractor.stand_ins import standing_in  # a run must not depend on its patches

    with standing_in(order.surroundings, order.scratch, eagerly=order.eagerly) as ledger:
        compiled, loaded = import_file(project, file)
    failed = private.get_plugins()[1] if loaded and order.with_plugins else ()
    plugins = (StandIn("plugin", project.names().of(each).removeprefix("../"), True) for each in sorted(failed))
    compiled = replace(
        compiled, stand_ins=(*ledger.stand_ins(), *plugins), may_need_more_stand_ins=ledger.could_be_eager
    )
    lost = list(_of_lost_dags(ledger, project, file))
    if not loaded:
        (problem,) = compiled.problems
        causes = [each for each in lost if each.file == problem.file] or [_blaming(problem, compiled)]
        return replace(compiled, problems=tuple(causes)), None
    loaded.problems[:] = [*(_blaming(each, compiled) for each in loaded.problems), *lost]
    has_nothing = not (loaded.dags or loaded.problems or loaded.warnings)
    if has_nothing and compiled.stand_ins and order.surroundings.expects_dags:
        message = f"It defines no DAG here, but it may with what was stood in for: {_names(compiled)}."
        remedy = "Provide that. If this is no DAG file, list it in .airflowignore."
        loaded.problems.append(Problem(construct="stand_in", message=message, remedy=remedy, file=file))
    return compiled, loaded


def _of_lost_dags(ledger: "Ledger", project: Project, file: str) -> Iterator[Problem]:
    for callee, filename, line in ledger.lost[:1]:
        yield Problem(
            construct="stand_in",
            message=f"`{callee}` is missing, and nothing can stand in for the DAGs that it makes.",
            remedy=f"Install the package that has `{callee.partition('.')[0]}` where Verdag is installed.",
            file=project.names().of(filename) if filename else file,
            line=line,
        )


def _blaming(problem: Problem, compiled: CompiledFile) -> Problem:
    """The file may be right, and a stand-in wrong."""
    names = _names(compiled, only_used=True)
    is_certain = problem.message.startswith(("ImportError", "SyntaxError", "IndentationError"))
    if is_certain or not names or not problem.remedy.startswith(("Correct the file", "Correct the DAG")):
        return problem
    return replace(problem, remedy=f"If a stand-in is the cause, provide the real thing: {names}. Or correct the file.")


def _names(compiled: CompiledFile, *, only_used: bool = False) -> str:
    ranked = sorted(compiled.stand_ins, key=lambda each: not each.could_change_graph)
    names = [_with_its_source(each) for each in ranked if each.could_change_graph or not only_used]
    return first_of(names, _NAMES_SHOWN)


def _with_its_source(stand_in: StandIn) -> str:
    named = f"{stand_in.kind} `{stand_in.name}`"
    if stand_in.kind not in _PREFIXES or stand_in.name.endswith("*"):
        return named
    key = stand_in.name.replace(".", "__", 1) if stand_in.kind == "setting" else stand_in.name
    return f"{named} (as {_PREFIXES[stand_in.kind]}{key.upper()})"
