"""The folders around a DAG file: helper modules, `plugins/`, and `config/` with its cluster policies."""

from __future__ import annotations

import os
import sys
from dataclasses import dataclass, field
from pathlib import Path

from . import airflow_names, sources
from .airflow_names import AIRFLOW_HOME, conf, plugins_manager, settings
from .records import LOCAL_SETTINGS, ForGraphs, Layout, Surroundings

_entered: list[Project] = []


@dataclass(frozen=True)
class Project:
    root: Path  # the DAG folder
    home: Path  # the folder that holds `dags/`, or the DAG folder itself
    layout: Layout
    plugins: Path | None
    importable: tuple[Path, ...]  # in the order in which they are searched
    for_graphs: ForGraphs | None = None
    bundle_name: str = field(default="dags-folder", compare=False)

    @property
    def is_in_dags(self) -> bool:
        return self.home / "dags" in self.importable

    @property
    def surroundings(self) -> Surroundings | None:
        return self.for_graphs.surroundings if self.for_graphs else None


def project_of(root: Path, file: str, layout: Layout, for_graphs: ForGraphs | None = None) -> Project:
    """What AIRFLOW_HOME provides wins over what lies beside the DAGs."""
    root = root.absolute()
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
    plugins = Path(layout.plugins) if layout.plugins else plugins
    return Project(root, homes[0], layout, plugins, tuple(importable), for_graphs)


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
        airflow_names.PLUGINS_FOLDER.set(str(project.plugins))
        airflow_names.forget_plugins()
    if not project.for_graphs or project.for_graphs.with_plugins:
        plugins_manager.integrate_macros_plugins()


def _name_dags_folder(root: Path) -> None:
    """A setting that names a folder around `root` is right as it is: a command was given a part of it."""
    configured = Path(conf.get("core", "dags_folder")).expanduser()
    if not root.is_relative_to(configured):
        os.environ["AIRFLOW__CORE__DAGS_FOLDER"] = str(root)
        airflow_names.DAGS_FOLDER.set(str(root))
