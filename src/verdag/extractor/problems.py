"""Gives what went wrong a place in the user's files, and a remedy."""

from __future__ import annotations

import sys
import traceback
from collections.abc import Iterable
from typing import NamedTuple

from . import missing
from .airflow_names import DAG, IS_2, VERSION_TEXT
from .places import Places
from .python_versions import STDLIB
from .records import ForGraphs, Problem
from .sources import OURS
from .values import text

_REMEDIES_BY_WORDS = {
    "With --stub-missing, an import cannot": "Move that into a task, or leave out the flag.",
    "Nested Mapped TaskGroups": "Airflow cannot nest mappings either: map one group over all combinations.",
    "expansion in an expanded task group": "Airflow cannot nest mappings either: map over all combinations.",
    "no such table:": "Move that into a task: Airflow's database is not there while a DAG is read.",
}
# What gives a file of Airflow 2 away, with what Airflow 3 has for it.
_OF_AIRFLOW_2 = {
    "'schedule_interval'": "Airflow 3 calls this argument `schedule`.",
    "argument 'timetable'": "Airflow 3 takes a timetable as `schedule`.",
    "argument 'concurrency'": "Airflow 3 calls this argument `max_active_tasks`.",
    "argument 'fail_stop'": "Airflow 3 calls this argument `fail_fast`.",
    "argument 'default_view'": "Airflow 3 has no `default_view`.",
    "argument 'orientation'": "Airflow 3 has no `orientation`.",
    "'task_concurrency'": "Airflow 3 calls this argument `max_active_tis_per_dag`.",
    "'provide_context'": "Remove `provide_context`: a callable gets the context arguments that it names.",
    "'days_ago'": "Airflow 3 has no `days_ago`: give a fixed date.",
    "'airflow.operators.dummy": "Use EmptyOperator from airflow.providers.standard.operators.empty.",
    "'airflow.operators.subdag": "Airflow 3 has no SubDAGs: use a TaskGroup.",
    "none_failed_or_skipped": "Airflow 3 calls this rule `none_failed_min_one_success`.",
    "NONE_FAILED_OR_SKIPPED": "Airflow 3 calls this rule `NONE_FAILED_MIN_ONE_SUCCESS`.",
    "received 'dummy'": "Airflow 3 calls this rule `always`.",
}
_READ_AS_2 = "To read it as Airflow 2 does, give `verdag prove` that Airflow's interpreter as --python PATH."


class Objection(NamedTuple):
    """Something in a DAG that is refused or, with `fatal` false, that will behave differently here."""

    construct: str
    message: str
    remedy: str
    task_id: str | None = None
    fatal: bool = True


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
        message=text(_summary(error)) or "",
        remedy=remedy or _remedy(error),
        file=file,
        line=line,
        dag_id=dag.dag_id if dag else None,
        traceback=text("".join(report.format())) if theirs else None,
    )


def _drop_our_frames(report: traceback.TracebackException) -> None:
    waiting = [report]
    while waiting:
        each = waiting.pop()
        each.stack[:] = [frame for frame in each.stack if not frame.filename.startswith((OURS, "<frozen "))]
        waiting.extend(filter(None, [each.__cause__, each.__context__, *(getattr(each, "exceptions", None) or ())]))


def _summary(error: BaseException) -> str:
    if isinstance(error, SystemExit):
        return f"The file called sys.exit({error.code!r}) while it was being imported."
    if isinstance(error, SyntaxError):
        return f"{type(error).__name__}: {error.msg}"
    if _is_verdags(error):
        return str(error.args[0])
    lines = traceback.format_exception_only(type(error), error)
    return "".join(lines).strip().removeprefix(f"{type(error).__module__}.")


def _is_verdags(error: BaseException) -> bool:
    """Its arguments are a message and a remedy."""
    return any(base.__name__ == "VerdagError" for base in type(error).__mro__)


def remedy_for_import(error: BaseException, for_graphs: ForGraphs | None) -> str:
    """`--stub-missing` is suggested only by the commands that have it."""
    surroundings, python = (for_graphs.surroundings, for_graphs.python) if for_graphs else (None, None)
    if known := _remedy_by_words(error):
        return known
    if remedy := missing.how_to_provide(error, surroundings, missing.where(for_graphs)):
        if getattr(error, "name", None) == "pytest":
            return f"If this file is a test, list it in .airflowignore, as Airflow would import it too. {remedy}"
        is_offered = for_graphs and not for_graphs.stub_missing
        return f"{remedy} Or give --stub-missing, which stands in for it." if is_offered else remedy
    name = (error.name or "") if isinstance(error, ImportError) else ""
    correction = missing.how_to_correct(name, surroundings) if name and isinstance(error, ModuleNotFoundError) else None
    if correction:
        return correction
    if name.partition(".")[0] == "airflow":
        lacks = f"module `{name}`" if isinstance(error, ModuleNotFoundError) else "such name"
        if python:
            return f"Airflow {VERSION_TEXT} has no {lacks}. Correct it, or give --python the Airflow that it is for."
        return f"Airflow 3 has no {lacks}. If the file was written for Airflow 2, update its imports. {_READ_AS_2}"
    is_union = sys.version_info < (3, 10) and "unsupported operand type(s) for |" in _summary(error)
    if isinstance(error, SyntaxError) or name in STDLIB or is_union:
        version = ".".join(map(str, sys.version_info[:2]))
        newer = "give that one as --python" if python else "install Verdag with that one"
        return f"Correct the file or, if it is for a newer Python than {version}, {newer}."
    return _remedy(error)


def _remedy_by_words(error: BaseException) -> str | None:
    summary = _summary(error)
    remedies = _REMEDIES_BY_WORDS | {words: f"{new} {_READ_AS_2}" for words, new in _OF_AIRFLOW_2.items() if not IS_2}
    return next((remedy for words, remedy in remedies.items() if words in summary), None)


def _remedy(error: BaseException) -> str:
    if known := _remedy_by_words(error):
        return known
    if _is_verdags(error):
        return str(error.args[1])
    if isinstance(error, SystemExit):
        return 'Remove the call, or put it under `if __name__ == "__main__":`.'
    if isinstance(error, ModuleNotFoundError):
        return "Install the package beside Airflow, or put it in the DAG folder or on PYTHONPATH."
    if isinstance(error, OSError) and isinstance(error.filename, str):
        return "Check the path. One that is built from `__file__` works from any working directory."
    return "Correct the file: it must import without an error, as it must for Airflow."
