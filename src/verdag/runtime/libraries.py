"""Imports the installed libraries that a folder's DAG files share, so that each file's process starts with them."""

import importlib
import os
import threading
from collections.abc import Sequence
from contextlib import suppress

from airflow.sdk import task

from verdag.core.model import wire
from verdag.runtime.compiler import sources
from verdag.runtime.sdk import import_patches


def preload(order: wire.Preload) -> wire.Preloaded:
    """It stops at a library whose import could be noticed by a file that does not use it."""
    with suppress(Exception):
        task.python  # noqa: B018 (the first use reads every provider's description)
    if order.stub_missing:
        importlib.import_module("verdag.runtime.stand_ins")
    for library in order.libraries:
        made: list[object] = []
        before = _noticeable()
        with import_patches.collecting_dags(made.append):
            _import(*library.split(":"))
        if made or _noticeable() != before:
            return wire.Preloaded(unfit=library)
    return wire.Preloaded()


def _import(module: str, name: str) -> None:
    with suppress(Exception, SystemExit):  # the files that need it will meet the same error
        __import__(module, fromlist=[name] if name.isidentifier() else ())
        getattr(importlib.import_module(module), name, None)


def _noticeable() -> Sequence[object]:
    return threading.active_count(), sources.users_modules().keys(), dict(os.environ), os.getcwd()  # noqa: PTH109
