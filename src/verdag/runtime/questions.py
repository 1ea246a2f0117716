"""Answers the control plane's questions with the user's code, within a time limit."""

import os
import signal
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import FrameType

import msgspec
from airflow.sdk import DAG

from verdag.core.model import limits, questions, wire
from verdag.core.model.errors import VerdagError
from verdag.core.model.questions import AnyQuestion, Failure
from verdag.runtime import deadlines, failures, forkserver, trigger_arguments
from verdag.runtime.channel import AgentGone, Channel
from verdag.runtime.compiler import LoadedFile
from verdag.runtime.sdk.masking import secrets


def _answer(question: AnyQuestion, dag: DAG, loaded: LoadedFile) -> object:
    match question:
        case questions.TimetableRuns() | questions.ManualRun():
            from verdag.runtime import timetables  # it imports much of Airflow

            return timetables.answer(question, dag)
        case questions.RenderedFields():
            from verdag.runtime.task import trials  # a process that only compiles has none of this loaded

            return trials.rendered_fields(question, loaded)
        case questions.DeadlineTerms():
            return deadlines.terms(question, dag)
        case questions.Mutate():
            from verdag.runtime.policies import instances

            return instances.answer(question, dag, lambda subject, error: _failure(subject, error, loaded))
        case questions.MutatePod():
            from verdag.runtime.policies import pods  # it needs the Kubernetes client

            return pods.answer(question)
        case questions.TriggerArguments():
            return trigger_arguments.trigger_call(dag, loaded, question.watcher)


def evaluate(order: wire.Evaluate, loaded: LoadedFile, channel: Channel) -> wire.Evaluated:
    question, pid = order.question, os.getpid()
    if not (dag := loaded.dags.get(question.dag_id)):
        message = f"{question.subject} cannot be asked: {loaded.places.file} no longer gives `{question.dag_id}`."
        return wire.Evaluated(failure=Failure(message, "Make every import of the file define the same DAGs."))
    try:
        with _time_limit(order, loaded, channel):
            return wire.Evaluated(msgspec.msgpack.encode(_answer(question, dag, loaded)))
    except AgentGone:
        raise
    except BaseException as error:  # it may also exit
        return wire.Evaluated(failure=_failure(question.subject, error, loaded))
    finally:
        if os.getpid() != pid:  # it forked, and this is the copy
            os._exit(0)
        forkserver.flush_output()


def _failure(subject: str, error: BaseException, loaded: LoadedFile) -> Failure:
    if isinstance(error, VerdagError):
        return Failure(failures.one_line(error.message), error.remedy)
    place = _place(traceback.extract_tb(error.__traceback__), loaded)
    message = f"{subject} raised {failures.headline(error).rstrip('.')}" + f" (at {place})" * bool(place)
    return Failure(f"{message}.", "Correct it.", failures.end_of_traceback(error))


def _place(stack: list[traceback.FrameSummary], loaded: LoadedFile) -> str:
    """The last line of the project's own code."""
    own = [frame for frame in stack if any(map(Path(frame.filename).is_relative_to, loaded.project.importable))]
    return f"{Path(own[-1].filename).name}:{own[-1].lineno}" if own else ""


@contextmanager
def _time_limit(order: wire.Evaluate, loaded: LoadedFile, channel: Channel) -> Iterator[None]:
    """It ends the process: an exception could be caught by the very loop that hangs."""

    def expire(_signal: int, frame: FrameType | None) -> None:
        stack = traceback.extract_stack(frame)
        asked = max(index for index, each in enumerate(stack) if each.filename == __file__)
        lines = "".join(traceback.format_list(failures.users_part(stack[asked:], lambda each: each.filename)))
        shown = failures.storable(secrets.hide(lines)).rstrip()[-limits.ERROR_CHARS :]
        failure = questions.too_slow(order.question, order.seconds, _place(stack[asked:], loaded), shown)
        channel.send(wire.Evaluated(failure=failure, ends=True))
        forkserver.end_with_descendants()

    signal.signal(signal.SIGALRM, expire)
    signal.setitimer(signal.ITIMER_REAL, order.seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
