"""Imports a DAG file within a time limit, and notices what would make forking after it unfaithful."""

import gc
import os
import signal
import stat
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from types import FrameType
from typing import Any

import msgspec
import structlog
from airflow.sdk._shared.secrets_masker import redact
from airflow.sdk.bases.xcom import BaseXCom
from airflow.sdk.definitions._internal.dag_parsing_context import _airflow_parsing_context_manager
from airflow.sdk.execution_time import context, task_runner, xcom

from verdag.model import wire
from verdag.model.compiled import CompiledFile, Problem
from verdag.runtime import breeding, failures
from verdag.runtime.channel import Channel
from verdag.runtime.compiler import LoadedFile, compile_file, load_file
from verdag.runtime.compiler.problems import LoadFailed
from verdag.runtime.patching import replaced

_LOOKUPS = {
    "_get_variable": "the Variable `{}`",
    "_get_variable_keys": "the names of the Variables",
    "_get_connection": "the Connection `{}`",
    "_async_get_connection": "the Connection `{}`",
}


def load(order: wire.Load, channel: Channel) -> LoadedFile | None:
    pid, threads, sockets = os.getpid(), set(threading.enumerate()), _sockets()
    with ExitStack() as stack:
        asked = stack.enter_context(_noting_lookups())
        stack.enter_context(_time_limit(order, channel))
        if task := order.assignment:
            stack.enter_context(_airflow_parsing_context_manager(dag_id=task.run.dag_id, task_id=task.task_id))
        compiled, loaded, problem = _import(order)
    if os.getpid() != pid:  # the file forked, and this is the copy
        os._exit(0)
    needs_fresh = f"its import read {asked[0]}" if asked else _left_open(threads, sockets)
    if compiled:
        compiled = msgspec.structs.replace(
            compiled,
            needs_fresh=needs_fresh,
            reads_outside=compiled.reads_outside or bool(asked),
            problems=tuple(map(_masked, compiled.problems)),
        )
    breeding.flush_output()
    channel.send(wire.Loaded(problem and _masked(problem), needs_fresh, compiled))
    return loaded


def _import(order: wire.Load) -> tuple[CompiledFile | None, LoadedFile | None, Problem | None]:
    root, file = Path(order.code.root), order.code.file
    compiled = None
    try:
        if order.compile:
            compiled, loaded = compile_file(root, file)
            if not loaded:
                return compiled, None, compiled.problems[0]
        else:
            loaded = load_file(root, file)
    except LoadFailed as failure:
        return None, None, failure.problem
    try:
        use_xcom_backend()
    except Exception as error:
        message = f"The XCom backend cannot be used. {failures.headline(error)}"
        remedy = "Correct `[core] xcom_backend`, or put its module beside the DAGs or in `plugins/`."
        return None, None, Problem(construct="xcom_backend", message=message, remedy=remedy, file=file)
    for dag in loaded.dags.values():
        task_runner._register_deserialization_allowed_classes(dag, structlog.get_logger("task"))
    return compiled, loaded, None


def use_xcom_backend() -> None:
    """The SDK was imported with its own backend, and modules have bound that by name."""
    if (backend := xcom.resolve_xcom_backend()) is not task_runner.XCom:  # type: ignore[no-untyped-call,attr-defined]
        for module in list(sys.modules.values()):
            if getattr(module, "__dict__", {}).get("XCom") is BaseXCom:
                vars(module)["XCom"] = backend


def _masked(problem: Problem) -> Problem:
    message, traceback = (
        text and failures.printable(str(redact(text))) for text in (problem.message, problem.traceback)
    )
    return msgspec.structs.replace(problem, message=message, traceback=traceback)


@contextmanager
def _noting_lookups() -> Iterator[list[str]]:
    """Wherever the value then comes from: the environment, a secrets backend or the store."""
    asked: list[str] = []

    def noting(look_up: Callable[..., Any], what: str) -> Callable[..., Any]:
        def noted(*args: Any, **kwargs: Any) -> Any:
            if not asked:
                asked.append(what.format(*args, *kwargs.values()))
            return look_up(*args, **kwargs)

        return noted

    with replaced(context, **{name: noting(getattr(context, name), what) for name, what in _LOOKUPS.items()}):
        yield asked


@contextmanager
def _time_limit(order: wire.Load, channel: Channel) -> Iterator[None]:
    """It ends the process: an exception could be caught by the very loop that hangs."""

    def expire(_signal: int, frame: FrameType | None) -> None:
        path = Path(order.code.root, order.code.file).absolute()
        while frame and Path(frame.f_code.co_filename) != path:
            frame = frame.f_back
        problem = wire.import_timed_out(order.code.file, order.timeout or 0, frame.f_lineno if frame else None)
        channel.send(wire.Loaded(problem))
        breeding.end_with_descendants()

    signal.signal(signal.SIGALRM, expire)
    signal.setitimer(signal.ITIMER_REAL, order.timeout or 0)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, signal.SIG_DFL)


def _left_open(threads: set[threading.Thread], sockets: set[int]) -> str | None:
    if started := [thread for thread in threading.enumerate() if thread not in threads]:
        return f"its import left the thread `{started[0].name}` running"
    if _sockets() - sockets:
        gc.collect()
    return "its import left a socket open" if _sockets() - sockets else None


def _sockets() -> set[int]:
    inodes = set()
    for name in os.listdir("/dev/fd"):  # noqa: PTH208
        with suppress(OSError):  # the listing's own descriptor
            if stat.S_ISSOCK((status := os.fstat(int(name))).st_mode):
                inodes.add(status.st_ino)
    return inodes
