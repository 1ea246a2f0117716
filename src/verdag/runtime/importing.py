"""Imports a DAG file within a time limit, and tells the agent what came of it."""

import dataclasses
import os
import signal
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from pathlib import Path
from types import FrameType
from typing import NoReturn

import msgspec
import structlog
from airflow.sdk.configuration import conf

from verdag.core.model import impersonation, wire
from verdag.core.model.compiled import CompiledFile, Problem, Unrepeatable
from verdag.core.model.runs import Layout
from verdag.dagfiles.project import Names
from verdag.extractor import preloading, sources
from verdag.extractor.project import Project
from verdag.runtime import failures, forkserver, stored_code, unstorable
from verdag.runtime.channel import Channel
from verdag.runtime.compiler import LoadedFile, import_file, load_file, reads, with_specs
from verdag.runtime.compiler.listeners import hooks_in_use
from verdag.runtime.compiler.load import LoadFailed
from verdag.runtime.compiler.project import names_of, project_of
from verdag.runtime.repeatable import state
from verdag.runtime.repeatable.trace import Trace
from verdag.runtime.sdk import import_patches, private, xcom_backend
from verdag.runtime.sdk.masking import secrets


def load(order: wire.Load, channel: Channel, *, for_tasks: bool) -> LoadedFile | None:
    def stop(cause: Unrepeatable) -> NoReturn:
        channel.send(wire.Loaded(unrepeatable=cause, cpu_seconds=_cpu_seconds()))
        forkserver.end_with_descendants()

    code, pid = order.code, os.getpid()
    project = project_of(Path(code.root), code.file, code.layout, order.for_graphs)
    project = dataclasses.replace(project, bundle_name=code.bundle_name)
    if order.as_other_user:
        stored_code.tell_of_marks(lambda name, signature: channel.send(impersonation.Wrote(name, signature)))
    resources = state.Resources.now() if order.describe else None
    with ExitStack() as stack:
        stack.enter_context(_time_limit(order, channel))
        if code.copy:
            stack.enter_context(stored_code.while_importing())
        if task := order.assignment:
            stack.enter_context(private.parsing_context(dag_id=task.run.dag_id, task_id=task.task_id))
        with Trace(names_of(project), code.file, stop) if order.trace else nullcontext():
            compiled, loaded, problem = _import(order, project, for_tasks=for_tasks)
        if os.getpid() != pid:  # the file forked, and this is the copy
            os._exit(0)
        # Before the specs are made, which fills caches that the traced import lacks.
        left = _left_behind(loaded, resources) if loaded and resources else {}
        compiled = with_specs(compiled, loaded) if compiled and loaded else compiled
        if compiled and not order.for_graphs:
            compiled = msgspec.structs.replace(compiled, listeners=hooks_in_use())
    if compiled:
        problems, warnings = (tuple(map(_masked, each)) for each in (compiled.problems, compiled.warnings))
        compiled = msgspec.structs.replace(
            compiled, problems=problems, warnings=warnings, must_load_libraries=preloading.would_have_differed()
        )
    forkserver.flush_output()
    cause, held = (left, {}) if isinstance(left, Unrepeatable) else (None, left)
    users = _users(loaded) if loaded and for_tasks else {}
    try:
        channel.send(wire.Loaded(problem and _masked(problem), compiled, cause, held, _cpu_seconds(), users))
    except unstorable.ERRORS as error:
        fault = unstorable.fault_in(msgspec.to_builtins(compiled), error)
        message = f"What the file defines cannot be stored: {fault.cause}."
        channel.send(wire.Loaded(Problem(construct="import", message=message, remedy=fault.remedy, file=code.file)))
    return loaded


def preload(order: wire.Preload) -> wire.Preloaded:
    @contextmanager
    def watching(note: Callable[[object], None]) -> Iterator[set[str]]:
        with reads.recording(Names(Path.cwd(), Layout())) as read, import_patches.collecting_dags(note):
            yield read.variables

    return wire.Preloaded(preloading.preload(order.libraries, watching, stub_missing=order.stub_missing))


def _import(
    order: wire.Load, project: Project, *, for_tasks: bool
) -> tuple[CompiledFile | None, LoadedFile | None, Problem | None]:
    file, compiled = order.code.file, None
    try:
        stored_code.use(order.code, names_of(project), order.assignment)
        if order.compile:
            compiled, loaded = import_file(project, file)
            if not loaded:
                return compiled, None, compiled.problems[0]
        else:
            loaded = load_file(project, file)
    except LoadFailed as failure:
        return None, None, failure.problem
    if not for_tasks:
        return compiled, loaded, None
    try:
        xcom_backend.install()
    except Exception as error:
        message = f"The XCom backend cannot be used. {failures.headline(error)}"
        remedy = "Correct `[core] xcom_backend`, or put its module beside the DAGs or in `plugins/`."
        return None, None, Problem(construct="xcom_backend", message=message, remedy=remedy, file=file)
    for dag in loaded.dags.values():
        private.allow_declared_classes(dag, structlog.get_logger("task"))
    return compiled, loaded, None


def _left_behind(loaded: LoadedFile, before: state.Resources) -> dict[str, wire.Held] | Unrepeatable:
    if added := before.added():
        return Unrepeatable(added, loaded.places.file)
    if name := stored_code.first_missing([str(module.__file__) for module in sources.users_modules().values()]):
        return Unrepeatable("loads a module that the run's version does not hold", name)
    try:
        return state.describe(loaded)
    except Exception as error:  # the user's classes can raise anywhere
        return Unrepeatable(f"leaves a value that cannot be examined ({type(error).__name__})", loaded.places.file)


def _users(loaded: LoadedFile) -> dict[str, dict[str, str]]:
    """As on Airflow, the import on the machine that runs a task decides, and so do that machine's settings."""
    default = conf.get("core", "default_impersonation", fallback=None)
    return {
        dag_id: {task.task_id: str(user) for task in dag.tasks if (user := task.run_as_user or default)}
        for dag_id, dag in loaded.dags.items()
    }


def _cpu_seconds() -> float:
    return sum(os.times()[:4])


def _masked(problem: Problem) -> Problem:
    message, traceback = (
        text and failures.storable(secrets.hide(text)) for text in (problem.message, problem.traceback)
    )
    return msgspec.structs.replace(problem, message=message, traceback=traceback)


@contextmanager
def _time_limit(order: wire.Load, channel: Channel) -> Iterator[None]:
    """It ends the process: an exception could be caught by the very loop that hangs."""

    def expire(_signal: int, frame: FrameType | None) -> None:
        path = Path(order.code.root, order.code.file).absolute()
        while frame and Path(frame.f_code.co_filename) != path:
            frame = frame.f_back
        problem = wire.import_timed_out(order.code.file, order.timeout or 0, frame.f_lineno if frame else None)
        channel.send(wire.Loaded(problem, cpu_seconds=_cpu_seconds()))
        forkserver.end_with_descendants()

    signal.signal(signal.SIGALRM, expire)
    signal.setitimer(signal.ITIMER_REAL, order.timeout or 0)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
