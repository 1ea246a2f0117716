"""What an import lacked, and how to provide it."""

from __future__ import annotations

import difflib
import os
import pkgutil
import re
import sys
import traceback
from pathlib import Path

from .python_versions import STDLIB
from .records import ForGraphs, Surroundings
from .sources import is_users

_PROVIDERS = "airflow.providers."
_FAMILIES = ("apache", "atlassian", "cncf", "common", "dbt", "ibm", "microsoft")  # as in cncf.kubernetes
_LOOKUPS = {
    r"Variable (.+) (?:not found|does not exist)": (
        "Set the Variable `{name}`, as AIRFLOW_VAR_{upper} in the environment."
    ),
    r"section/key \[(.+)\] not found": "Set [{name}] in airflow.cfg, or as AIRFLOW__{upper} in the environment.",
    r"The conn_id `(.+)` isn't defined": "Set the Connection `{name}`, as AIRFLOW_CONN_{upper} in the environment.",
}


def is_missing_package(name: str, surroundings: Surroundings | None) -> bool:
    """For a module that was not found: whether installing something would bring it. Otherwise the import is wrong."""
    top, parent = name.partition(".")[0], sys.modules.get(name.rpartition(".")[0])
    if top in STDLIB or (surroundings and top in surroundings.misspelt | surroundings.tied):
        return False
    if top == "airflow":
        return name.startswith(_PROVIDERS) and package_of(name, name) not in sys.modules
    if name == top:
        return True
    if getattr(parent, "__file__", None) or not hasattr(parent, "__path__"):
        return False
    # A namespace such as `google` is shared by many packages. A folder such as `docker` only looks like one.
    return not any(map(is_users, parent.__path__)) or bool(surroundings and top in surroundings.missing)  # type: ignore[union-attr]


def package_of(absent: str, wanted: str) -> str:
    """The name of what is missing, when importing `wanted` did not find the module `absent`."""
    if not absent.startswith(_PROVIDERS):
        return absent
    parts = max(absent, wanted, key=len).split(".")
    return ".".join(parts[: 4 if parts[2] in _FAMILIES else 3])


def where(for_graphs: ForGraphs | None) -> str:
    """Where a package has to be installed."""
    return f"for {for_graphs.python}" if for_graphs and for_graphs.python else "where Verdag is installed"


def how_to_provide(error: BaseException, surroundings: Surroundings | None, place: str) -> str | None:
    """None unless the error, or one that it was raised from, is for something that `--stub-missing` stands in for."""
    if remedy := _for_one(error, surroundings, place):
        return remedy
    return how_to_provide(error.__cause__, surroundings, place) if error.__cause__ else None


def _for_one(error: BaseException, surroundings: Surroundings | None, place: str) -> str | None:
    frames = traceback.extract_tb(error.__traceback__)
    if isinstance(error, ModuleNotFoundError) and error.name and is_missing_package(error.name, surroundings):
        written = re.search(rf"{re.escape(error.name)}[\w.]*", " ".join(frame.line or "" for frame in frames))
        package = package_of(error.name, written[0] if written else error.name)
        if package.startswith(_PROVIDERS):
            return f"Install apache-{package.replace('.', '-').replace('_', '-')} {place}."
        return f"Install the package that has `{package}` {place}, or put it on PYTHONPATH."
    if isinstance(error, ImportError) and (
        found := re.match(r"cannot import name '(\w+)' from '([\w.]+)'", str(error))
    ):
        name = f"{found[2]}.{found[1]}"  # as in `from google.cloud import bigquery`
        if not name.startswith("airflow.") and is_missing_package(name, surroundings):
            return f"Install the package that has `{name}` {place}, or put it on PYTHONPATH."
    if isinstance(error, KeyError) and frames and frames[-1].filename.endswith(("<frozen os>", "/os.py")):
        return f"Set the environment variable {error.args[0]}."
    if type(error).__module__.startswith("airflow.") or isinstance(error, KeyError):  # Airflow 2 raises that
        for words, remedy in _LOOKUPS.items():
            if found := re.search(words, str(error)):
                return remedy.format(name=found[1], upper=found[1].upper().replace("/", "__"))
    if isinstance(error, AttributeError) and (found := re.fullmatch(r"task decorator '(\w+)' not found", str(error))):
        return f"Install the provider that has `@task.{found[1]}` {place}."
    return None


def how_to_correct(name: str, surroundings: Surroundings | None) -> str | None:
    """For a module that was not found, and that no package would bring. None if it is of another Airflow."""
    if surroundings and name in surroundings.tied:
        places = " or ".join(os.path.relpath(each, surroundings.top) for each in surroundings.tied[name])
        return f"It could be {places}. Put the folder that holds the right one on PYTHONPATH."
    outer, _, last = name.rpartition(".")
    folders = list(getattr(sys.modules.get(outer), "__path__", ()))
    near = difflib.get_close_matches(last, [each.name for each in pkgutil.iter_modules(folders)], 1, 0.7)
    if surroundings and name in surroundings.misspelt:
        near = [surroundings.misspelt[name]]
    if name.startswith("airflow.") and not name.startswith(_PROVIDERS) and not near:
        return None
    if near:
        return f"Correct the import: did you mean `{'.'.join(filter(None, [outer, near[0]]))}`?"
    owner = f"the folder {Path(folders[0]).name}" if folders else f"`{outer}`" if outer else "this Python"
    return f"Correct the import: {owner} has no module `{last}`."
