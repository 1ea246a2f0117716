"""Carries out one order of `--python`, in a fork: reads a DAG file, or preloads libraries."""

from __future__ import annotations

import importlib
import json
import re
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from types import FrameType, SimpleNamespace
from typing import Any

from . import airflow_names, load, preloading, sources
from .airflow_names import DAG, IS_2, VERSION_TEXT, conf, settings
from .graphs import import_for_graphs
from .hints import Hints
from .hints.syntax import content
from .objections import objections_to_graph
from .places import Places
from .project import project_of
from .records import ALL_VARIABLES, MARK, ForGraphs, Surroundings
from .specs import specs_of
from .syntax import source_hash
from .values import Document
from .watching import watching


class NoServer:
    """Takes the place of Airflow 3's DAG processor, which an import asks for what the environment lacks."""

    lock = nullcontext()

    def send(self, msg: Any) -> Any:
        from airflow.sdk.exceptions import AirflowRuntimeError, ErrorType
        from airflow.sdk.execution_time import comms

        if msg.type == "GetVariable":
            detail = {"message": f"Variable {msg.key} not found"}
            return comms.ErrorResponse(error=ErrorType.VARIABLE_NOT_FOUND, detail=detail)
        if msg.type == "GetConnection":
            return comms.ErrorResponse(error=ErrorType.CONNECTION_NOT_FOUND, detail={"conn_id": msg.conn_id})
        if msg.type == "GetVariableKeys":
            return comms.VariableKeysResult(keys=[], total_entries=0)
        if msg.type != "MaskSecret":
            raise AirflowRuntimeError(comms.ErrorResponse(detail={"message": "This command has no stored data."}))
        return None

    # Airflow 3.0.0 to 3.0.2 ask in two steps.
    def send_request(self, log: object, msg: Any) -> None:
        self._reply = self.send(msg)

    def get_message(self) -> Any:
        return self._reply


def prepare() -> None:
    """Once, before the first fork."""
    # The DAG folder of AIRFLOW_HOME may hold another copy of the checkout's modules.
    sys.path[:] = [each for each in sys.path if each != settings.DAGS_FOLDER or not sources.is_users(each)]
    if IS_2:
        airflow_names.create_tables_that_imports_read()
    else:
        airflow_names.COMMS.set(NoServer())
    for name in ("airflow.models.variable", "airflow.models.connection", "airflow.secrets.metastore"):
        importlib.import_module(name)


def preload(order: Document) -> str:
    @contextmanager
    def watched(note: Callable[[object], None]) -> Iterator[set[str]]:
        with watching(note):
            yield {ALL_VARIABLES}  # which of them are read cannot be seen without a patch

    return preloading.preload(order["libraries"], watched, stub_missing=order["stub_missing"])


def read(order: Document, give_up: Callable[[Document], None]) -> Document:
    given, file = order["for_graphs"], order["file"]
    around = given["surroundings"]
    around |= {name: frozenset(around[name]) for name in ("guessed", "missing")}
    for_graphs = ForGraphs(**given | {"surroundings": Surroundings(**around)})
    project = project_of(Path(order["root"]), file, SimpleNamespace(**order["layout"]), for_graphs)
    _limit_time(order["timeout"], str(project.root / file), give_up)
    has_limit: dict[int, bool] = {}

    def define(path: Path, places: Places) -> list[DAG]:
        (registered := airflow_names.REGISTERED_DAGS.get()).clear()
        with watching(places.note) as made:
            modules = load.import_modules(path)
        has_limit.update(made)
        position = {each: index for index, each in enumerate(made)}
        return load.dags_in(modules, sorted((dag for dag, _ in registered), key=lambda dag: position.get(id(dag), 0)))

    def chose_limit(dag: DAG) -> bool:
        return has_limit.get(id(dag)) or dag.max_active_tasks != conf.getint("core", "max_active_tasks_per_dag")

    def finish(spec: Document) -> Document:
        spec["about"]["airflow_version"] = VERSION_TEXT
        if file.lower().endswith(".zip") and (source := content(loaded.dags[spec["dag_id"]].fileloc)):
            spec["about"]["source_sha256"] = source_hash(source)  # Airflow shows a gate the module, not the archive
        return _as_json(spec)

    loaded, report = import_for_graphs(project, file, define)
    specs = specs_of(loaded, Hints(loaded.places, order["unrelated"]), objections_to_graph, chose_limit, finish)
    return {
        "specs": specs,
        "problems": list(map(asdict, [loaded.failure] if loaded.failure else loaded.problems)),
        "warnings": list(map(asdict, loaded.warnings)),
        "report": asdict(report) | {"must_load_libraries": preloading.would_have_differed()},
        "secrets": _secrets(),
    }


def _limit_time(seconds: float | None, path: str, give_up: Callable[[Document], None]) -> None:
    """It ends the process: an exception could be caught by the very loop that hangs."""

    def expire(_signal: int, frame: FrameType | None) -> None:
        while frame and frame.f_code.co_filename != path:
            frame = frame.f_back
        give_up({"timed_out": frame.f_lineno if frame else None})

    signal.signal(signal.SIGALRM, expire)
    signal.setitimer(signal.ITIMER_REAL, seconds or 0)


def _as_json(spec: Document) -> Document:
    """Each spec is encoded by itself, so that a wrong value costs only its own DAG."""
    encoded = json.dumps(spec, default=_encoded, allow_nan=False, ensure_ascii=False).encode()
    document: Document = json.loads(encoded)
    return document


def _encoded(value: object) -> object:
    if isinstance(value, datetime):
        return value.isoformat()
    if isinstance(value, (set, frozenset)):
        return sorted(value)
    if MARK not in getattr(value, "__dict__", ()):
        raise TypeError(f"Encoding objects of type {type(value).__name__} is unsupported")
    return str(value)


def _secrets() -> list[str]:
    with suppress(Exception):  # a file may have taken Airflow's logging apart
        return [re.sub(r"(?s)\\(.)", r"\1", each) for each in airflow_names.MASKER.get()().patterns]
    return []
