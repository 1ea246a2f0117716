"""A file's specs, and for each DAG that has none, the reason."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TypeVar

from .about import dag_about
from .airflow_names import DAG
from .hints import Hints
from .load import LoadedFile
from .problems import Objection, of_error, placed
from .records import CHECK_TYPES
from .translate import dag_spec
from .values import Document
from .watchers import watchers_of

T = TypeVar("T")


def specs_of(
    loaded: LoadedFile,
    hints: Hints,
    objections_to: Callable[[DAG, Hints], Iterable[Objection]],
    chose_limit: Callable[[DAG], bool],
    finish: Callable[[Document], T],
) -> list[T]:
    """One DAG's problems, which are added to `loaded`, do not hide another DAG."""
    specs = []
    for dag in loaded.dags.values():
        try:
            objections = list(objections_to(dag, hints))
            loaded.warnings += placed((each for each in objections if not each.fatal), dag, loaded.places)
            if refused := placed((each for each in objections if each.fatal), dag, loaded.places):
                loaded.problems += refused
            else:
                about = dag_about(dag, loaded.places, hints, loaded.source_sha256)
                about["watchers"] = tuple(each for each, _ in watchers_of(dag, loaded))
                specs.append(finish(dag_spec(dag, about, hints.branch, chose_limit=chose_limit(dag))))
        except Exception as error:  # Airflow checks few values, and a user's class may raise anywhere
            loaded.problems.append(of_error(error, loaded.places, "argument", CHECK_TYPES, dag))
    return specs
