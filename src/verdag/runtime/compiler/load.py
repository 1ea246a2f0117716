"""Imports a DAG file, and does to its DAGs what Airflow does before it runs them."""

import importlib
import importlib.util
import sys
import zipfile
from dataclasses import dataclass, field
from datetime import UTC, datetime
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType

from airflow import settings
from airflow.exceptions import AirflowClusterPolicySkipDag
from airflow.sdk import DAG
from airflow.utils.file import get_unique_dag_module_name

from verdag.core.model.compiled import Problem
from verdag.core.model.contract import source_hash
from verdag.core.model.spec import DagSpec
from verdag.core.model.spec_format import load_spec
from verdag.dagfiles.discovery import mentions_dags
from verdag.extractor import sources
from verdag.runtime.compiler import handwritten
from verdag.runtime.compiler.places import Places
from verdag.runtime.compiler.problems import LoadFailed, Objection, of_error, placed, remedy_for_import
from verdag.runtime.compiler.project import Project, enter
from verdag.runtime.sdk import import_patches

BUNDLE_NAME = "dags-folder"

sources.install()


@dataclass
class LoadedFile:
    places: Places
    project: Project
    dags: dict[str, DAG] = field(default_factory=dict)
    source_sha256: str = ""
    written: DagSpec | None = None  # when the file is a dag.json
    problems: list[Problem] = field(default_factory=list)  # of the DAGs that were left out
    warnings: list[Problem] = field(default_factory=list)


def load_file(project: Project, file: str) -> LoadedFile:
    """Raises `LoadFailed` if the file cannot be imported. A DAG that is not valid is only left out."""
    root = project.root
    checkout = project.surroundings.top if project.surroundings else None
    loaded = LoadedFile(Places(root, file, project.importable, checkout), project)
    try:
        enter(project)
        loaded.source_sha256 = source_hash((root / file).read_bytes())
        found = _define(root / file, loaded)
    except BaseException as error:  # a file may also exit, or raise KeyboardInterrupt
        raise LoadFailed(
            of_error(error, loaded.places, "import", remedy_for_import(error, project.for_graphs))
        ) from None
    for dag in _one_of_each(found, loaded):
        dag.relative_fileloc = file
        if hasattr(dag, "bundle_name"):  # since Airflow 3.4
            dag.bundle_name = BUNDLE_NAME
        if _prepare(dag, loaded):
            loaded.dags[dag.dag_id] = dag
    return loaded


def _define(path: Path, loaded: LoadedFile) -> list[DAG]:
    with import_patches.collecting_dags(loaded.places.note) as registered:
        if path.suffix.lower() == ".json":
            loaded.written = load_spec(path)
            return [handwritten.build_dag(loaded.written, path)]
        modules = _import_archive(path) if path.suffix.lower() == ".zip" else [_import_source(path)]
    named = [value for module in modules for value in vars(module).values() if issubclass(type(value), DAG)]
    dags = list({id(dag): dag for dag in (*registered, *named)}.values())
    for dag in dags:
        if len(modules) == 1:
            dag.fileloc = modules[0].__file__ or str(path)
    return dags


def module_name(path: Path) -> str:
    """Airflow's name for a DAG file's module: the virtualenv operators rebuild it when they unpickle a callable."""
    return str(get_unique_dag_module_name(str(path)))


def _import_source(path: Path) -> ModuleType:
    name = module_name(path)
    loader = SourceFileLoader(name, str(path))
    spec = importlib.util.spec_from_file_location(name, path, loader=loader)
    assert spec is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    import_patches.set_module_name(name)
    loader.exec_module(module)
    return module


def _import_archive(path: Path) -> list[ModuleType]:
    with zipfile.ZipFile(path) as archive:
        sources = [name for name in archive.namelist() if name.endswith(".py") and "/" not in name]
        names = [name.removesuffix(".py") for name in sorted(sources) if mentions_dags(archive.read(name))]
    sys.path.insert(0, str(path))
    modules = []
    for name in names:
        import_patches.set_module_name(name)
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


def _prepare(dag: DAG, loaded: LoadedFile) -> bool:
    construct, remedy = "invalid", "Correct the DAG: Airflow would not accept it either."
    try:
        dag.validate()  # type: ignore[no-untyped-call]
        dag.resolve_template_files()  # type: ignore[no-untyped-call]
        dag.last_loaded = datetime.now(UTC)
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
