"""The folders around a DAG file: helper modules, `plugins/`, and `config/` with its cluster policies."""

import os
import sys
from pathlib import Path
from typing import NamedTuple

from airflow import settings
from airflow.sdk import listener, plugins_manager

from verdag.discovery import PROJECT_VARIABLE

LOCAL_SETTINGS = "airflow_local_settings"


class Project(NamedTuple):
    home: Path  # the folder that holds `dags/`, or the DAG folder itself
    config: Path | None
    plugins: Path | None
    importable: tuple[Path, ...]  # in the order in which they are searched


def project_of(root: Path, file: str) -> Project:
    beside = (root / file).parent
    dag_folders = [folder for folder in (beside, *beside.parents) if folder.name == "dags"]
    dag_folders = [folder for folder in dag_folders if folder.is_relative_to(root)]
    original = [Path(named)] if (named := os.environ.get(PROJECT_VARIABLE)) else []
    homes = [*(folder.parent for folder in dag_folders), *original, root]
    plugins = next((home / "plugins" for home in homes if (home / "plugins").is_dir()), None)
    # Among the DAGs, `config` is more often a helper package, whose modules must not hide others.
    configs = [home / "config" for home in homes[:-1] if (home / "config").is_dir()]
    config = next(iter(configs), root / "config" if _has_policies(root / "config") else None)
    importable = dict.fromkeys(filter(None, [config, plugins, *dag_folders, root, beside]))
    return Project(homes[0], config, plugins, tuple(importable))


def enter(project: Project) -> None:
    """As in Airflow, installed packages come first. What AIRFLOW_HOME provides wins over the project's."""
    sys.path.extend(str(folder) for folder in project.importable if str(folder) not in sys.path)
    if project.config and _has_policies(project.config) and LOCAL_SETTINGS not in sys.modules:
        settings.import_local_settings()  # type: ignore[no-untyped-call]
    if project.plugins and not any(Path(str(settings.PLUGINS_FOLDER)).glob("*")):
        settings.PLUGINS_FOLDER = str(project.plugins)
        for loader in (
            plugins_manager._get_plugins,
            plugins_manager.integrate_macros_plugins,
            listener.get_listener_manager,
        ):
            loader.cache_clear()
    plugins_manager.integrate_macros_plugins()


def _has_policies(config: Path) -> bool:
    return (config / f"{LOCAL_SETTINGS}.py").is_file()
