"""Imports a DAG file for the engine. The file may also be a hand-written dag.json."""

from pathlib import Path

from airflow.sdk import DAG

from verdag.core.model.compiled import Problem
from verdag.core.model.errors import VerdagError
from verdag.core.model.spec import DagSpec
from verdag.core.model.spec_format import load_spec
from verdag.dagfiles.extracted import problem_of
from verdag.extractor import load, sources
from verdag.extractor.load import LoadedFile
from verdag.extractor.places import Places
from verdag.extractor.project import Project
from verdag.runtime.compiler import handwritten
from verdag.runtime.sdk import import_patches
from verdag.runtime.sdk.masking import secrets

written: dict[Places, DagSpec] = {}
"""The spec of each file that is a dag.json."""

sources.install()


class LoadFailed(VerdagError):
    def __init__(self, problem: Problem) -> None:
        super().__init__(problem.headline, problem.remedy)
        self.problem = problem


def load_file(project: Project, file: str) -> LoadedFile:
    """Raises `LoadFailed` if the file cannot be imported. A DAG that is not valid is only left out."""
    loaded = load.load_file(project, file, define)
    if loaded.failure:
        raise LoadFailed(problem_of(loaded.failure, secrets))
    return loaded


def define(path: Path, places: Places) -> list[DAG]:
    with import_patches.collecting_dags(places.note) as registered:
        if path.suffix.lower() == ".json":
            written[places] = load_spec(path)
            return [handwritten.build_dag(written[places], path)]
        modules = load.import_modules(path)
    return load.dags_in(modules, registered)
