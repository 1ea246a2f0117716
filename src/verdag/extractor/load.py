"""Imports a DAG file, and does to its DAGs what Airflow does before it runs them."""

from __future__ import annotations

import importlib
import importlib.util
import sys
import zipfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import datetime, timezone
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType

from .airflow_names import DAG, IS_2, MODULE_NAME, AirflowClusterPolicySkipDag, get_unique_dag_module_name, settings
from .places import Places
from .problems import Objection, of_error, placed, remedy_for_import
from .project import Project, enter
from .records import Problem
from .syntax import mentions_dags, source_hash


@dataclass
class LoadedFile:
    places: Places
    project: Project
    dags: dict[str, DAG] = field(default_factory=dict)
    source_sha256: str = ""
    failure: Problem | None = None  # why the file cannot be imported
    problems: list[Problem] = field(default_factory=list)  # of the DAGs that were left out
    warnings: list[Problem] = field(default_factory=list)


Define = Callable[[Path, Places], list[DAG]]
"""Imports a file, notes where each DAG and task is made, and gives the DAGs."""


def load_file(project: Project, file: str, define: Define) -> LoadedFile:
    """Never raises. A DAG that is not valid is only left out."""
    root = project.root
    checkout = project.surroundings.top if project.surroundings else None
    loaded = LoadedFile(Places(root, file, project.importable, checkout), project)
    try:
        enter(project)
        loaded.source_sha256 = source_hash((root / file).read_bytes())
        found = define(root / file, loaded.places)
    except BaseException as error:  # a file may also exit, or raise KeyboardInterrupt
        loaded.failure = of_error(error, loaded.places, "import", remedy_for_import(error, project.for_graphs))
        return loaded
    for dag in _one_of_each(found, loaded):
        if not IS_2:
            dag.relative_fileloc = file
        if hasattr(dag, "bundle_name"):  # since Airflow 3.4
            dag.bundle_name = project.bundle_name
        if _prepare(dag, loaded):
            loaded.dags[dag.dag_id] = dag
    return loaded


def import_modules(path: Path) -> list[ModuleType]:
    return _import_archive(path) if path.suffix.lower() == ".zip" else [_import_source(path)]


def dags_in(modules: list[ModuleType], registered: Iterable[DAG]) -> list[DAG]:
    named = [value for module in modules for value in vars(module).values() if issubclass(type(value), DAG)]
    dags = [*registered, *named]
    dags += [inner for dag in dags for inner in getattr(dag, "subdags", ())]  # Airflow 2 runs each as a DAG
    for dag in dags:
        if len(modules) == 1:
            dag.fileloc = modules[0].__file__ or dag.fileloc
    return list({id(dag): dag for dag in dags}.values())


def module_name(path: Path) -> str:
    """Airflow's name for a DAG file's module: the virtualenv operators rebuild it when they unpickle a callable."""
    return str(get_unique_dag_module_name(str(path)))


def _import_source(path: Path) -> ModuleType:
    name = module_name(path)
    loader = SourceFileLoader(name, str(path))
    spec = importlib.util.spec_from_file_location(name, path, loader=loader)
    assert spec is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    MODULE_NAME.set(name)
    loader.exec_module(module)
    return module


def _import_archive(path: Path) -> list[ModuleType]:
    with zipfile.ZipFile(path) as archive:
        sources = [name for name in archive.namelist() if name.endswith(".py") and "/" not in name]
        names = [name.removesuffix(".py") for name in sorted(sources) if mentions_dags(archive.read(name))]
    sys.path.insert(0, str(path))
    modules = []
    for name in names:
        MODULE_NAME.set(name)
        modules.append(importlib.import_module(name))
    return modules


def _one_of_each(dags: list[DAG], loaded: LoadedFile) -> list[DAG]:
    by_id: dict[str, list[DAG]] = {}
    for dag in dags:
        by_id.setdefault(dag.dag_id, []).append(dag)
    kept = []
    for first, *repeats in by_id.values():
        # Calling a `@dag` function twice is a common slip, and does no harm.
        harmless = all(_layout(dag, loaded.places) == _layout(first, loaded.places) for dag in repeats)
        if harmless:
            kept.append(first)
        if repeats:
            file, line = loaded.places.of(first)
            message = f"This id is also given to the DAG at {file}:{line}."
            objection = Objection("duplicate", message, "Define it once, or give each DAG its own id.")
            reported = loaded.warnings if harmless else loaded.problems
            reported += placed([objection], repeats[0], loaded.places)
    return kept


def _layout(dag: DAG, places: Places) -> object:
    return {task.task_id: (places.of(task), task.upstream_task_ids) for task in dag.tasks}


def _validate(dag: DAG) -> None:
    """Which executors there are is up to a deployment, whose settings may not be here."""
    try:
        dag.validate()  # type: ignore[no-untyped-call]
    except Exception as error:
        if type(error).__name__ != "UnknownExecutorException":
            raise
        dag.validate_setup_teardown()  # type: ignore[no-untyped-call]


def _prepare(dag: DAG, loaded: LoadedFile) -> bool:
    construct, remedy = "invalid", "Correct the DAG: Airflow would not accept it either."
    try:
        _validate(dag)
        dag.resolve_template_files()  # type: ignore[no-untyped-call]
        dag.last_loaded = datetime.now(timezone.utc)
        construct, remedy = "cluster_policy", "Make the DAG meet the cluster policy, or change the policy."
        settings.dag_policy(dag)  # type: ignore[no-untyped-call]
        for task in dag.tasks:
            settings.task_policy(task)  # type: ignore[no-untyped-call]
    except AirflowClusterPolicySkipDag as error:
        message = f"A cluster policy leaves this DAG out: {error}"
        objection = Objection(construct, message, "Change the policy if it should run here.")
        loaded.warnings += placed([objection], dag, loaded.places)
    except (Exception, SystemExit) as error:
        loaded.problems.append(of_error(error, loaded.places, construct, remedy, dag))
    else:
        return True
    return False
