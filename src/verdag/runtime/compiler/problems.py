"""Gives what went wrong a place in the user's files, and a remedy."""

import sys
import traceback
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from airflow.sdk import DAG

from verdag.core.model import limits
from verdag.core.model.compiled import Problem
from verdag.core.model.errors import VerdagError
from verdag.extractor import missing
from verdag.extractor.records import ForGraphs
from verdag.runtime.compiler.places import Places
from verdag.runtime.compiler.values import text
from verdag.runtime.sdk.masking import secrets

_OURS = str(Path(__file__).parents[2] / "_")[:-1]
_REMEDIES_BY_WORDS = {
    "With --stub-missing, an import cannot": "Move that into a task, or leave out the flag.",
    "'schedule_interval'": "Airflow 3 calls this argument `schedule`.",
    "argument 'timetable'": "Airflow 3 takes a timetable as `schedule`.",
    "argument 'concurrency'": "Airflow 3 calls this argument `max_active_tasks`.",
    "'provide_context'": "Remove `provide_context`: a callable gets the context arguments that it names.",
    "'days_ago'": "Airflow 3 has no `days_ago`: give a fixed date.",
    "'airflow.operators.dummy": "Use EmptyOperator from airflow.providers.standard.operators.empty.",
    "'airflow.operators.subdag": "Airflow 3 has no SubDAGs: use a TaskGroup.",
    "Nested Mapped TaskGroups": "Airflow cannot nest mappings either: map one group over all combinations.",
    "expansion in an expanded task group": "Airflow cannot nest mappings either: map over all combinations.",
}


class Objection(NamedTuple):
    """Something in a DAG that is refused or, with `fatal` false, that will behave differently here."""

    construct: str
    message: str
    remedy: str
    task_id: str | None = None
    fatal: bool = True


class LoadFailed(VerdagError):
    def __init__(self, problem: Problem) -> None:
        super().__init__(problem.headline, problem.remedy)
        self.problem = problem


def placed(objections: Iterable[Objection], dag: DAG, places: Places) -> list[Problem]:
    """One problem for all the tasks that share an objection, as they do through `default_args`."""
    alike: dict[Objection, list[str | None]] = {}
    for objection in objections:
        alike.setdefault(objection._replace(task_id=None), []).append(objection.task_id)
    problems = []
    for (construct, message, remedy, _, _), (task_id, *others) in alike.items():
        file, line = places.of(dag.task_dict[task_id] if task_id else dag)
        if others:
            message += f" The same goes for {len(others):,} more task{'s' * (len(others) > 1)}."
        problems.append(
            Problem(
                construct=construct,
                message=message,
                remedy=remedy,
                file=file,
                line=line,
                dag_id=dag.dag_id,
                task_id=task_id,
            )
        )
    return problems


def of_error(error: BaseException, places: Places, construct: str, remedy: str = "", dag: DAG | None = None) -> Problem:
    """Placed on the last line of the user's that the error passed."""
    report = traceback.TracebackException.from_exception(error)
    _drop_our_frames(report)
    passed = [(frame.filename, frame.lineno) for frame in report.stack]
    if isinstance(error, SyntaxError) and error.filename:
        passed.append((error.filename, error.lineno))
    theirs = [(name, line) for filename, line in passed if (name := places.name_of(filename))]
    file, line = theirs[-1] if theirs else places.of(dag)
    return Problem(
        construct=construct,
        message=_safe(_summary(error))[: limits.ERROR_CHARS],
        remedy=remedy or _remedy(error),
        file=file,
        line=line,
        dag_id=dag.dag_id if dag else None,
        traceback=_safe("".join(report.format()))[-limits.ERROR_CHARS :] if theirs else None,
    )


def _drop_our_frames(report: traceback.TracebackException) -> None:
    waiting = [report]
    while waiting:
        each = waiting.pop()
        each.stack[:] = [frame for frame in each.stack if not frame.filename.startswith((_OURS, "<frozen "))]
        waiting.extend(filter(None, [each.__cause__, each.__context__, *(each.exceptions or ())]))


def _summary(error: BaseException) -> str:
    if isinstance(error, SystemExit):
        return f"The file called sys.exit({error.code!r}) while it was being imported."
    if isinstance(error, SyntaxError):
        return f"{type(error).__name__}: {error.msg}"
    if isinstance(error, VerdagError):
        return error.message
    return "".join(traceback.format_exception_only(error)).strip().removeprefix(f"{type(error).__module__}.")


def remedy_for_import(error: BaseException, for_graphs: ForGraphs | None) -> str:
    """`--stub-missing` is suggested only by the commands that have it."""
    surroundings = for_graphs.surroundings if for_graphs else None
    if known := _remedy_by_words(error):
        return known
    if remedy := missing.how_to_provide(error, surroundings):
        if getattr(error, "name", None) == "pytest":
            return f"If this file is a test, list it in .airflowignore, as Airflow would import it too. {remedy}"
        is_offered = for_graphs and not for_graphs.stub_missing
        return f"{remedy} Or give --stub-missing, which stands in for it." if is_offered else remedy
    if isinstance(error, ModuleNotFoundError) and error.name:
        return missing.how_to_correct(error.name, surroundings)
    if isinstance(error, ImportError) and (error.name or "").startswith("airflow."):
        return "This Airflow has no such name. If the file was written for Airflow 2, update its imports."
    if isinstance(error, SyntaxError) or (isinstance(error, ImportError) and error.name in sys.stdlib_module_names):
        python = ".".join(map(str, sys.version_info[:2]))
        return f"Correct the file or, if it is for a newer Python than {python}, install Verdag with that one."
    return _remedy(error)


def _remedy_by_words(error: BaseException) -> str | None:
    summary = _summary(error)
    return next((remedy for words, remedy in _REMEDIES_BY_WORDS.items() if words in summary), None)


def _remedy(error: BaseException) -> str:
    if known := _remedy_by_words(error):
        return known
    match error:
        case VerdagError():
            return error.remedy
        case SystemExit():
            return 'Remove the call, or put it under `if __name__ == "__main__":`.'
        case ModuleNotFoundError():
            return "Install the package where Verdag is installed, or put it in the DAG folder or on PYTHONPATH."
        case OSError(filename=str()):
            return "Check the path. One that is built from `__file__` works from any working directory."
    return "Correct the file: it must import without an error, as it must for Airflow."


def _safe(message: str) -> str:
    return text(secrets.hide(message)) or ""
