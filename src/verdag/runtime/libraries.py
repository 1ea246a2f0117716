"""Imports the installed libraries that a folder's DAG files share, so that each file's process starts with them."""

import importlib
import os
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib.machinery import PathFinder
from pathlib import Path

from airflow.sdk import task

from verdag.core.model import wire
from verdag.core.model.compiled import ALL_VARIABLES
from verdag.core.model.runs import Layout
from verdag.dagfiles.project import Names
from verdag.extractor import sources
from verdag.runtime.compiler import reads
from verdag.runtime.sdk import import_patches

_SET_BY_US = {"AIRFLOW__CORE__DAGS_FOLDER", "AIRFLOW__CORE__PLUGINS_FOLDER"}


@dataclass
class _Preloaded:
    packages: set[str]
    variables: set[str]  # the environment variables that their imports read
    environment: dict[str, str]
    path: list[str]


_preloaded: list[_Preloaded] = []  # of this process and of those that it was forked from


def preload(order: wire.Preload) -> wire.Preloaded:
    """It stops at a library whose import could be noticed by a file that does not use it."""
    earlier = set(sys.modules)
    with reads.recording(Names(Path.cwd(), Layout())) as read:
        with suppress(Exception):
            task.python  # noqa: B018 (the first use reads every provider's description)
        if order.stub_missing:
            importlib.import_module("verdag.extractor.stand_ins")
    for library in order.libraries:
        made: list[object] = []
        before = _noticeable()
        with reads.recording(read.names) as more, import_patches.collecting_dags(made.append):
            _import(*library.split(":"))
        read.variables |= more.variables
        if made or _noticeable() != before:
            return wire.Preloaded(unfit=library)
    packages = {name for name in sys.modules.keys() - earlier if "." not in name}
    _preloaded.append(_Preloaded(packages, read.variables, dict(os.environ), list(sys.path)))
    return wire.Preloaded()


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
