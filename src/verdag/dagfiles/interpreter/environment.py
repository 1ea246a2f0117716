"""Finds the interpreter, and keeps its Airflow away from the user's database, logs and home."""

import os
import shutil
import sys
from pathlib import Path

from verdag.airflow_config import airflow_config_file
from verdag.core.model.errors import NotFound
from verdag.core.model.runs import Layout
from verdag.dagfiles.project import inherited_environment, layout_of
from verdag.extractor.sources import OURS

_OF_THIS_PYTHON = ("PYTHONPATH", "PYTHONHOME", "PYTHONEXECUTABLE", "__PYVENV_LAUNCHER__", "VIRTUAL_ENV")


def find_python(given: str) -> str:
    """A link is not resolved: it is by its own place that a virtualenv's interpreter finds its packages."""
    path = Path(os.path.expanduser(given))  # noqa: PTH111 (never raises)
    in_folder = (shutil.which(path / "bin" / name) for name in ("python", "python3"))
    if found := shutil.which(os.path.expanduser(given)) or next(filter(None, in_folder), None):  # noqa: PTH111
        return os.path.abspath(found)  # noqa: PTH100
    raise NotFound(
        f"There is no Python at {given}.",
        "Give --python the interpreter that runs your Airflow: its path, its command, or its virtualenv's folder.",
    )


def airflow_home(scratch: str) -> Path:
    """The user's, for its plugins and cluster policies, only if the environment names one."""
    theirs = Path(os.environ.get("AIRFLOW_HOME") or scratch).expanduser()
    return theirs if theirs.is_dir() else Path(scratch)


def layout(scratch: str) -> Layout:
    """Of PYTHONPATH it has only the folders of the user's own code."""
    found = layout_of(airflow_home(scratch))
    theirs = tuple(each for each in found.pythonpath if Path(each, "verdag").resolve() != Path(OURS).resolve())
    return Layout(theirs, found.plugins, found.config)


def environment(python: str, scratch: str) -> dict[str, str]:
    foreign = () if python == sys.executable else _OF_THIS_PYTHON
    kept = {name: value for name, value in inherited_environment().items() if name not in foreign}
    config = airflow_config_file()
    settings = {
        "DATABASE__SQL_ALCHEMY_CONN": f"sqlite:///{scratch}/empty.db",
        "DATABASE__SQL_ALCHEMY_SCHEMA": "",
        "CORE__LOAD_EXAMPLES": "False",
        "CORE__LAZY_LOAD_PLUGINS": "True",
        "CORE__XCOM_BACKEND": "",  # this and the next may name a module of the project, which is not known yet
        "LOGGING__LOGGING_CONFIG_CLASS": "",
        "LOGGING__REMOTE_LOGGING": "False",
        "LOGGING__BASE_LOG_FOLDER": f"{scratch}/logs",
        "LOGGING__DAG_PROCESSOR_MANAGER_LOG_LOCATION": f"{scratch}/logs/manager.log",
        "LOGGING__DAG_PROCESSOR_CHILD_PROCESS_LOG_DIRECTORY": f"{scratch}/logs",
        "SCHEDULER__CHILD_PROCESS_LOG_DIRECTORY": f"{scratch}/logs",
        "WEBSERVER__CONFIG_FILE": f"{scratch}/webserver_config.py",
    }
    return {
        **kept,
        **{f"AIRFLOW__{name}": value for name, value in settings.items()},
        "AIRFLOW_HOME": str(airflow_home(scratch)),
        "AIRFLOW_CONFIG": str(config) if config and config.is_file() else f"{scratch}/airflow.cfg",
        "PYTHONDONTWRITEBYTECODE": "1",
        "OBJC_DISABLE_INITIALIZE_FORK_SAFETY": "YES",  # or macOS ends a fork that looks up a proxy
    }
