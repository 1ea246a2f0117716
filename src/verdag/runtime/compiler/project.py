"""A DAG file's project, as the engine's environment has it."""

from pathlib import Path

from airflow.configuration import AIRFLOW_HOME

from verdag.core.model.runs import Layout
from verdag.dagfiles.project import Names, layout_of
from verdag.extractor import project
from verdag.extractor.project import Project
from verdag.extractor.records import ForGraphs


def project_of(root: Path, file: str, layout: Layout | None = None, for_graphs: ForGraphs | None = None) -> Project:
    return project.project_of(root, file, layout or layout_of(Path(AIRFLOW_HOME)), for_graphs)


def names_of(of: Project) -> Names:
    return Names(of.root, of.layout)
