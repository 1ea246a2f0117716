"""The folders around a DAG file: helper modules, `plugins/`, and `config/` with its cluster policies."""

import os
import sys
from pathlib import Path
from typing import NamedTuple

from airflow import settings
from airflow.configuration import AIRFLOW_HOME, conf
from airflow.sdk import listener, plugins_manager

from verdag.core.model.runs import Layout
from verdag.dagfiles.project import LOCAL_SETTINGS, Names, layout_of
from verdag.extractor import sources
from verdag.extractor.records import ForGraphs, Surroundings
from verdag.runtime.sdk import import_patches, private

_entered: list["Project"] = []


class Project(NamedTuple):
    root: Path  # the DAG folder
    home: Path  # the folder that holds `dags/`, or the DAG folder itself
    layout: Layout
    plugins: Path | None
    importable: tuple[Path, ...]  # in the order in which they are searched
    for_graphs: ForGraphs | None = None

    @property
    def is_in_dags(self) -> bool:
        return self.home / "dags" in self.importable

    @property
    def surroundings(self) -> Surroundings | None:
        return self.for_graphs.surroundings if self.for_graphs else None

    def names(self) -> Names:
        return Names(self.root, self.layout)


def project_of(root: Path, file: str, layout: Layout | None = None) -> Project:
    """What AIRFLOW_HOME provides wins over what lies beside the DAGs."""
    root = root.absolute()
    layout = layout or layout_of(Path(AIRFLOW_HOME))
    beside = (root / file).parent
    dag_folders = [folder for folder in (beside, *beside.parents) if folder.name == "dags"]
    dag_folders = [folder for folder in dag_folders if folder.is_relative_to(root)]
    homes = [*(folder.parent for folder in dag_folders), root]
    plugins = next((home / "plugins" for home in homes if (home / "plugins").is_dir()), None)
    # Among the DAGs, `config` is more often a helper package, whose modules must not hide others.
    configs = [home / "config" for home in homes[:-1] if (home / "config").is_dir()]
    config = next(iter(configs), root / "config" if (root / "config" / f"{LOCAL_SETTINGS}.py").is_file() else None)
    folders = [layout.config, layout.plugins, config, plugins, *dag_folders, root, beside]
    importable = dict.fromkeys(map(Path, filter(None, folders)))
    return Project(root, homes[0], layout, Path(layout.plugins) if layout.plugins else plugins, tuple(importable))


def enter(project: Project) -> None:
    """As in Airflow, PYTHONPATH comes first, then the installed packages, and then the project's folders."""
    if project in _entered:
        return
    _entered.append(project)
    # Given a whole checkout, the DAG folder is the one inside it.
    _name_dags_folder(project.home / "dags" if project.for_graphs and project.is_in_dags else project.root)
    # A worker's own AIRFLOW_HOME must not hide the code that came from the server.
    last = [each for each in sys.path if each in (str(Path(AIRFLOW_HOME, "config")), settings.PLUGINS_FOLDER)]
    first = [each for each in project.layout.pythonpath if each not in sys.path]
    middle = [each for each in sys.path if each not in last]
    sys.path[:] = dict.fromkeys([*first, *middle, *map(str, project.importable), *last])
    sources.forget_listings()
    if LOCAL_SETTINGS not in sys.modules:
        settings.import_local_settings()  # type: ignore[no-untyped-call]
    if project.plugins and str(project.plugins) != settings.PLUGINS_FOLDER:
        os.environ["AIRFLOW__CORE__PLUGINS_FOLDER"] = str(project.plugins)
        import_patches.set_plugins_folder(str(project.plugins))
        for loader in (
            private.get_plugins,
            plugins_manager.integrate_macros_plugins,
            listener.get_listener_manager,
        ):
            loader.cache_clear()
    if not project.for_graphs or project.for_graphs.with_plugins:
        plugins_manager.integrate_macros_plugins()


def _name_dags_folder(root: Path) -> None:
    """A setting that names a folder around `root` is right as it is: a command was given a part of it."""
    configured = Path(conf.get("core", "dags_folder")).expanduser()
    if not root.is_relative_to(configured):
        os.environ["AIRFLOW__CORE__DAGS_FOLDER"] = str(root)
        import_patches.set_dags_folder(str(root))
