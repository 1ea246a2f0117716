"""What every source of evidence offers, and how one is read until a run has ended."""

import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any, ClassVar, Self

from msgspec import Struct

from verdag.core.model.contract import Contract
from verdag.core.model.errors import InvalidInput
from verdag.core.model.evidence import Evidence
from verdag.core.model.observation import Observation
from verdag.core.model.runs import LATEST
from verdag.core.model.states import RUN_ENDED, TERMINAL
from verdag.gate.sources.replies import Lasting, Replies, Reply, Unreadable

FIRST_PAUSE, LONGEST_PAUSE = 0.25, 5.0


class Versions(Struct, frozen=True, kw_only=True):
    """Of what ran the run. None where the source does not tell."""

    airflow: str | None = None
    python: str | None = None
    providers: dict[str, str] | None = None
    executor: str | None = None
    database: str | None = None


class TryLog(Struct, frozen=True):
    task_id: str
    map_index: int
    try_number: int
    text: bytes | None  # None when the source could not give it


class Poll(Struct, frozen=True, omit_defaults=True):
    at: datetime
    run_state: str | None = None
    problem: str | None = None


class Reading(Struct, frozen=True):
    dag_id: str
    run_id: str
    seen: Observation
    replies: Replies
    polls: list[Poll]


class Source(ABC):
    kind: ClassVar[str]
    address: str  # for people and for records: it holds no credential

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        return

    def secrets(self) -> list[str]:
        """What this source logs in with, so that a bundle can leave it out."""
        return []

    def newest_run(self, dag_id: str) -> str | None:
        """The id of the run that `latest` stands for, if there is one."""
        return LATEST  # an id like any other, unless the source knows better

    def run_at(self, dag_id: str, logical_date: datetime) -> str | None:
        """The id of the run with this logical date, if there is one."""
        raise InvalidInput("--logical-date does not work with --evidence.", "Give --run-id.")

    def contract(self, dag_id: str, run_id: str) -> Contract | None:
        """The contract that is stored with the run."""
        return None

    def versions(self) -> Versions:
        return Versions()

    def logs(self, reading: Reading) -> Iterator[TryLog] | None:
        """Of the tries that ran, or None if the source keeps no logs."""
        return None

    def fetch_for_audit(self, request: str) -> Reply:
        """May answer from memory what is the same for all of a DAG's runs."""
        return self.fetch(request)

    @abstractmethod
    def fetch(self, request: str) -> Reply:
        """Never raises: a failure is a reply without a status."""

    @abstractmethod
    def green_runs(self, dag_id: str | None, since: datetime | None) -> list[tuple[str, str]]:
        """The DAG and run ids of the runs that ended `success` at or after `since`."""

    @staticmethod
    @abstractmethod
    def run_state(replies: Replies, dag_id: str, run_id: str) -> str | None:
        """The one cheap question of a poll."""

    @staticmethod
    @abstractmethod
    def derive(replies: Replies, dag_id: str, run_id: str) -> Observation:
        """Depends on nothing but the replies. Raises `Unreadable`."""


class Airflow(Source):
    """A source on which a campaign can also start runs. Both methods raise `Unreadable`."""

    @abstractmethod
    def unpause(self, dag_id: str) -> None: ...

    @abstractmethod
    def trigger(self, dag_id: str, run_id: str, conf: dict[str, Any]) -> None: ...


def observe(kind: type[Source], replies: Replies, dag_id: str, run_id: str) -> Observation:
    try:
        return kind.derive(replies, dag_id, run_id)
    except Unreadable as error:
        return Observation.failed(str(error), dag_id, run_id)


def read(source: Source, dag_id: str, run_id: str, wait: float = 0) -> Reading:
    """Polls for up to `wait` seconds, until the run and its tasks have ended and all could be read."""
    deadline, pause = time.monotonic() + wait, FIRST_PAUSE
    polls: list[Poll] = []
    while True:
        replies, last = Replies(source.fetch), time.monotonic() >= deadline
        try:
            polls.append(Poll(datetime.now(UTC), source.run_state(replies, dag_id, run_id)))
        except Unreadable as error:
            polls.append(Poll(datetime.now(UTC), problem=str(error)))
            last = last or isinstance(error, Lasting) or time.monotonic() >= deadline
        if last or polls[-1].run_state in RUN_ENDED:
            seen = observe(type(source), replies, dag_id, run_id)
            if seen.problems and not polls[-1].problem:
                polls[-1] = Poll(polls[-1].at, polls[-1].run_state, seen.problems[0])
            if last or _settled(seen.evidence) or time.monotonic() >= deadline:
                return Reading(dag_id, run_id, seen, replies, polls)
        time.sleep(max(0.0, min(pause, deadline - time.monotonic())))
        pause = min(pause * 1.5, LONGEST_PAUSE)


def _settled(evidence: Evidence) -> bool:
    return evidence.complete is True and all(row.state in TERMINAL for row in evidence.tasks)
