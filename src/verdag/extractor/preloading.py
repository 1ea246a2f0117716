"""Imports the installed libraries that a folder's DAG files share, so that each file's process starts with them."""

from __future__ import annotations

import importlib
import os
import sys
import threading
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from importlib.machinery import PathFinder
from pathlib import Path

from . import sources
from .airflow_names import task
from .records import ALL_VARIABLES

Watching = Callable[[Callable[[object], None]], AbstractContextManager[set[str]]]
"""Tells its argument of each DAG and task that is made meanwhile, and gives the environment variables that are read."""

_SET_BY_US = {"AIRFLOW__CORE__DAGS_FOLDER", "AIRFLOW__CORE__PLUGINS_FOLDER"}


@dataclass
class _Preloaded:
    packages: set[str]
    variables: set[str]  # the environment variables that their imports read
    environment: dict[str, str]
    path: list[str]


_preloaded: list[_Preloaded] = []  # of this process and of those that it was forked from


def preload(libraries: Iterable[str], watching: Watching, *, stub_missing: bool) -> str:
    """It stops at a library whose import could be noticed by a file that does not use it, and gives that one."""
    earlier, made = set(sys.modules), list[object]()
    with watching(made.append) as variables:
        with suppress(Exception):
            task.python  # noqa: B018 (the first use reads every provider's description)
        if stub_missing:
            importlib.import_module(".stand_ins", __package__)
    for library in libraries:
        made.clear()
        before = _noticeable()
        with watching(made.append) as more:
            _import(*library.split(":"))
        variables |= more
        if made or _noticeable() != before:
            return library
    packages = {name for name in sys.modules.keys() - earlier if "." not in name}
    _preloaded.append(_Preloaded(packages, variables, dict(os.environ), list(sys.path)))
    return ""


def _import(module: str, name: str) -> None:
    with suppress(Exception, SystemExit):  # the files that need it will meet the same error
        __import__(module, fromlist=[name] if name.isidentifier() else ())
        getattr(importlib.import_module(module), name, None)


def _noticeable() -> Sequence[object]:
    return threading.active_count(), sources.users_modules().keys(), dict(os.environ), list(sys.path), Path.cwd()


def would_have_differed() -> bool:
    """Whether the file has set a variable that a preloaded library read, or put a namesake ahead of one on the path."""
    for before in _preloaded:
        changed = {name for name, _ in before.environment.items() ^ os.environ.items()} - _SET_BY_US
        if changed & before.variables or (changed and ALL_VARIABLES in before.variables):
            return True
        last = max((index for index, each in enumerate(sys.path) if each in before.path), default=0)
        ahead = [str(each) for each in sys.path[:last] if each not in before.path and sources.is_users(str(each))]
        specs = (PathFinder.find_spec(name, ahead) for name in before.packages) if ahead else ()
        if any(spec and spec.origin for spec in specs):
            return True
    return False
