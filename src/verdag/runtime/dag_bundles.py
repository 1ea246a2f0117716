"""Brings a DAG bundle up to date with its own class, as Airflow's DAG processor does."""

import hashlib
import importlib
import os
import re
import shutil
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from verdag.core.model import limits, wire
from verdag.core.model.dag_bundles import BundleConfig, Fetched, safe_url, without_login
from verdag.core.model.errors import InvalidInput, Unsupported, VerdagError
from verdag.core.model.questions import Failure
from verdag.extractor.project import enter
from verdag.masking import is_sensitive
from verdag.runtime import failures
from verdag.runtime.channel import AgentGone
from verdag.runtime.compiler import project_of
from verdag.runtime.sdk.masking import secrets

_GIT_CLASS = "airflow.providers.git.bundles.git.GitDagBundle"
_CREDENTIAL_IN_URL = re.compile(r"https?://(?:[^/:\s]*:)?([^/\s]+)@")
_NO_DOT_GIT = "`prune_dotgit_folder` has no effect: tasks work in a copy of the commit, without `.git`."


def fetch(order: wire.FetchBundle) -> wire.BundleFetched:
    config = order.config
    for name, value in config.kwargs.items():
        _hide(name, value)
    try:
        return wire.BundleFetched(_fetch(config, Path(order.storage), Path(order.root)))
    except AgentGone:
        raise
    except VerdagError as error:
        failure = Failure(_masked(error.message), error.remedy)
    except BaseException as error:  # it may also exit
        failure = Failure(_masked(_cause(error)), "Check its arguments and Connection, and that it can be reached.")
    return wire.BundleFetched(failure=failure)


def _fetch(config: BundleConfig, storage: Path, root: Path) -> Fetched:
    if config.team_name:
        raise Unsupported("`team_name` is not supported: a server has no teams.", "Remove it.")
    os.environ["AIRFLOW__DAG_PROCESSOR__DAG_BUNDLE_STORAGE_PATH"] = str(storage)
    os.environ["GIT_TERMINAL_PROMPT"] = "0"
    enter(project_of(root, "_"))
    bundle = _class_of(config.classpath)(name=config.name, **config.kwargs)
    is_git = any(f"{kind.__module__}.{kind.__name__}" == _GIT_CLASS for kind in type(bundle).__mro__)
    if is_git:
        _hide("repo_url", bundle.repo_url)
        _start_anew_if_moved(storage, str(bundle.repo_url))
    bundle.initialize()
    if is_git:  # which has refreshed itself, and keeps the files of a submodule that a commit removes
        bundle.repo.git.clean("-ffdx")
    else:
        bundle.refresh()
    path = Path(os.path.abspath(bundle.path))  # noqa: PTH100 (a link keeps its name)
    top = Path(bundle.repo_path) if is_git else path
    version = _version_of(bundle)
    if not (path.is_dir() and path.resolve().is_relative_to(top.resolve())):
        where = f"The commit {version} has no folder `{bundle.subdir}`" if is_git else f"{path} is not a folder"
        raise InvalidInput(f"{where}.", "Correct `subdir`." if is_git else "Correct the bundle's arguments.")
    subdir = "/".join(path.relative_to(top).parts)
    url = safe_url(bundle.view_url_template(), vars(bundle) | {"version": version})
    warnings = [_NO_DOT_GIT] if is_git and config.kwargs.get("prune_dotgit_folder") is False else []
    return Fetched(str(top), subdir, version, url, float(bundle.refresh_interval), tuple(warnings))


def _class_of(classpath: str) -> Any:
    from airflow.dag_processing.bundles.base import BaseDagBundle

    module, _, name = classpath.rpartition(".")
    try:
        kind = getattr(importlib.import_module(module), name)
    except (ImportError, AttributeError, ValueError) as error:
        remedy = "Install the package that has it beside Verdag, or correct `classpath`."
        if classpath == _GIT_CLASS:
            remedy = "Install apache-airflow-providers-git beside Verdag, and git."
        raise Unsupported(f"`{classpath}` cannot be imported. {failures.headline(error)}.", remedy) from None
    if not (isinstance(kind, type) and issubclass(kind, BaseDagBundle)):
        raise Unsupported(f"`{classpath}` is not a kind of DAG bundle.", "Name a subclass of `BaseDagBundle`.")
    return kind


def _start_anew_if_moved(storage: Path, repo_url: str) -> None:
    """A Connection may come to name another repository, and a clone would go on with the one that it was made from."""
    mark = storage / f"origin-{hashlib.sha256(repo_url.encode()).hexdigest()[:16]}"
    if not mark.exists():
        shutil.rmtree(storage, ignore_errors=True)
        storage.mkdir(parents=True, exist_ok=True)
        mark.touch()


def _version_of(bundle: Any) -> str | None:
    current = bundle.get_current_version() if bundle.supports_versioning else None
    version = getattr(current, "version", current)
    if version is not None and not (isinstance(version, str) and version.isprintable()):
        raise InvalidInput(f"Its version is {version!r:.80}.", "Have `get_current_version` give a line of text.")
    if version and len(version) > limits.ID_CHARS:
        raise InvalidInput(f"Its version is over {limits.ID_CHARS} characters long.", "Shorten it.")
    return version or None


def _hide(name: str, value: object) -> None:
    if isinstance(value, str):
        found = [value] if is_sensitive(name) else _CREDENTIAL_IN_URL.findall(value)
        secrets.add([*found, *map(unquote, found)])


def _cause(error: BaseException) -> str:
    """The git provider wraps what git said, and only that tells what is wrong."""
    while error.__cause__ and not hasattr(error, "stderr"):
        error = error.__cause__
    said = str(getattr(error, "stderr", "") or "").strip().removeprefix("stderr: '").removesuffix("'")
    lines = [line for line in said.splitlines() if line.strip() and not line.startswith("Cloning into")]
    return " ".join(lines) or f"{type(error).__name__}: {error}"


def _masked(text: str) -> str:
    return failures.one_line(without_login(secrets.hide(text))).rstrip(".") + "."
