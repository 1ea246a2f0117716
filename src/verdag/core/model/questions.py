"""What the control plane may ask of a DAG's own code, which it never runs itself."""

from datetime import datetime
from typing import Any, ClassVar, Generic, NamedTuple, Protocol, TypeVar, get_args

import msgspec
from msgspec import Struct

from verdag.core.model.about import WatcherAbout
from verdag.core.model.attempts import Assignment
from verdag.core.model.deadline_alerts import DeadlineAlert
from verdag.core.model.errors import VerdagError
from verdag.core.model.policies import POD_HOOK, Mutation, NextTry, deciders
from verdag.core.model.runs import Code, Run, RunType
from verdag.core.model.schedule import CustomSlot
from verdag.core.model.watchers import TriggerCall

A = TypeVar("A")


class Question(Struct, Generic[A], frozen=True, tag=True):
    """`A` is the type of its answer."""

    subject: ClassVar[str]  # the code that answers, as the start of a sentence
    is_logged: ClassVar[bool] = False  # what that code prints or logs goes to the server's log

    dag_id: str

    def read_answer(self, encoded: bytes) -> A:
        (kind,) = get_args(type(self).__orig_bases__[0])  # type: ignore[attr-defined]
        try:
            answer: A = msgspec.msgpack.decode(encoded, type=kind)
        except msgspec.DecodeError as error:
            raise Unanswered(f"{self.subject} gave an answer of the wrong type: {error}.", "Correct it.") from None
        return answer


class Unanswered(VerdagError):
    """The user's code raised, hung, crashed or could not be loaded. Secrets in the text are masked."""

    def __init__(self, message: str, remedy: str = "", traceback: str | None = None) -> None:
        super().__init__(message, remedy)
        self.traceback = traceback


class Failure(Struct, frozen=True):
    """An `Unanswered` on its way between processes."""

    message: str
    remedy: str = ""
    traceback: str | None = None

    def as_error(self) -> Unanswered:
        return Unanswered(self.message, self.remedy, self.traceback)


class Evaluate(Protocol):
    async def __call__(self, code: Code, question: Question[A], *, seconds: float | None = None) -> A:
        """Raises `Unanswered`. Without `seconds`, the time limit is that of an import."""


def too_slow(question: Question[Any], seconds: float, place: str = "", traceback: str | None = None) -> Failure:
    message = f"{question.subject} took more than {seconds:g} s" + f", and was stopped at {place}" * bool(place)
    return Failure(f"{message}.", "Make it answer sooner.", traceback)


class TimetableRuns(Question[list[CustomSlot]], frozen=True):
    """The runs that follow `last`, under the restriction `earliest`, `latest` and `catchup`."""

    subject = "The timetable"

    timetable: str | None  # serialized; None for the one that the DAG file gives
    last: CustomSlot | None
    earliest: datetime | None
    latest: datetime | None
    catchup: bool
    count: int  # at most
    run_type: RunType | None  # if they are to have ids
    until: datetime | None  # the latest start of an interval
    patience: float | None  # seconds, after which fewer will do


class ManualAnswer(NamedTuple):
    interval: tuple[datetime, datetime] | None
    run_id: str | None


class ManualRun(Question[ManualAnswer], frozen=True):
    """The data interval and the id of a run that someone triggers."""

    subject = "The timetable"

    timetable: str | None
    run_after: datetime
    infer_at: datetime | None  # None keeps `interval`
    interval: tuple[datetime, datetime] | None = None
    name_as: RunType | None = None  # None if the run has an id


class TriggerArguments(Question[TriggerCall], frozen=True):
    """Asked only by the agent that is about to run the trigger."""

    subject = "The watcher's trigger"

    watcher: WatcherAbout


class DeadlineTerms(Question[tuple[datetime | None, float]], frozen=True):
    """The time of an alert's reference, if that is custom, and its interval in seconds."""

    subject = "The deadline alert"
    is_logged = True

    position: int
    alert: DeadlineAlert
    run: Run


class RenderedFields(Question[dict[str, str]], frozen=True):
    """Each templated field of a task, as masked text."""

    subject = "Rendering the templates"

    assignment: Assignment
    params: dict[str, Any]


class Mutated(NamedTuple):
    mutation: Mutation | None = None
    failure: Failure | None = None


class Mutate(Question[list[Mutated]], frozen=True):
    """What weight strategies and the mutation hook make of these tries. The answer may cover only the first ones."""

    is_logged = True

    run: Run
    tries: tuple[NextTry, ...]
    hook: bool
    strategy: bool

    @property
    def subject(self) -> str:  # type: ignore[override]
        return deciders(hook=self.hook, strategy=self.strategy)


class MutatePod(Question[dict[str, Any]], frozen=True):
    subject = f"The cluster policy `{POD_HOOK}`"
    is_logged = True

    pod: dict[str, Any]


AnyQuestion = Mutate | MutatePod | RenderedFields | DeadlineTerms | TimetableRuns | ManualRun | TriggerArguments
