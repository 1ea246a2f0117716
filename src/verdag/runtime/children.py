"""Lets the processes that user code starts ask for Variables, Connections and XComs, as the task itself does.

A fork has all that it needs. A new interpreter, as under multiprocessing's `spawn` and `forkserver`, is handed it
with its `Process`. This module is imported there, and so it imports Airflow only if the child does.
"""

import importlib.util
import multiprocessing
import os
import sys
from collections.abc import Callable
from importlib.abc import MetaPathFinder
from importlib.machinery import ModuleSpec, SourceFileLoader
from multiprocessing.reduction import DupFd
from pathlib import Path
from types import ModuleType
from typing import Any

from verdag.runtime.channel import Channel
from verdag.runtime.sdk import variables

DAG_MODULE_PREFIX = "unusual_prefix_"  # of Airflow's name for a DAG file's module

Sources = dict[str, tuple[str, bytes]]
"""The path and the text of each DAG file, by its module's name."""


def serve(current: Callable[[], Channel | None]) -> None:
    """`current` gives the channel, or None while this process forks for the agent."""

    def before_fork() -> None:
        if channel := current():
            channel.open_for_children()

    os.register_at_fork(before=before_fork)
    # Each `Process` takes a copy of its parent's, and is pickled with it for a new interpreter.
    multiprocessing.current_process()._config["verdag"] = _Inheritance(current, {})  # type: ignore[attr-defined]


class _Inheritance:
    def __init__(self, current: Callable[[], Channel | None], sources: Sources) -> None:
        self._current, self._sources = current, sources

    def __reduce__(self) -> tuple[Callable[..., Any], tuple[Any, ...]]:
        if not ((channel := self._current()) and (for_children := channel.open_for_children())):
            raise OSError("The new process could not be connected to Verdag. Raise `ulimit -n`.")
        paths = {name: each.__file__ for name, each in list(sys.modules.items()) if name.startswith(DAG_MODULE_PREFIX)}
        # Read here, where a path gives the code of the run's version.
        sources = {name: (path, Path(path).read_bytes()) for name, path in paths.items() if path}
        return _inherit, (DupFd(for_children.fileno()), sources | self._sources)


def _inherit(descriptor: Any, sources: Sources) -> _Inheritance:
    """In the new interpreter."""
    channel = Channel(descriptor.detach(), of_parent=True)
    sys.meta_path.insert(0, _Finder(channel, sources))
    if "airflow" in sys.modules:  # a fork server has preloaded it
        _connect(channel)
    return _Inheritance(lambda: channel, sources)


class _Finder(MetaPathFinder):
    """Connects Airflow as soon as it is imported, and finds a DAG file by the name under which it was pickled."""

    def __init__(self, channel: Channel, sources: Sources) -> None:
        self._channel, self._sources = channel, sources
        self._is_looking = False

    def find_spec(self, name: str, *_: object, **__: object) -> ModuleSpec | None:
        if name in self._sources:
            path, text = self._sources[name]
            return importlib.util.spec_from_file_location(name, path, loader=_DagLoader(name, path, text))
        if name != "airflow" or self._is_looking:
            return None
        self._is_looking = True
        try:
            spec = importlib.util.find_spec(name)
        finally:
            self._is_looking = False
        if spec and spec.origin:
            spec.loader = _AirflowLoader(name, spec.origin, self._channel)
        return spec


class _DagLoader(SourceFileLoader):
    def __init__(self, name: str, path: str, text: bytes) -> None:
        super().__init__(name, path)
        self._text = text

    def exec_module(self, module: ModuleType) -> None:
        exec(compile(self._text, self.path, "exec", dont_inherit=True), vars(module))


class _AirflowLoader(SourceFileLoader):
    def __init__(self, name: str, path: str, channel: Channel) -> None:
        super().__init__(name, path)
        self._channel = channel

    def exec_module(self, module: ModuleType) -> None:
        os.environ.update(variables.NO_ENGINE)
        super().exec_module(module)
        _connect(self._channel)


def _connect(channel: Channel) -> None:
    from verdag.runtime.sdk import comms, masking

    masking.install()
    comms.Comms(channel).install()
