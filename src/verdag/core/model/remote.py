"""What remote agents and servers say to each other, and the record that a pod leaves behind.

These cross releases, so unknown fields are ignored and new ones need a default.
"""

from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from verdag.core.model import limits
from verdag.core.model.attempts import Assignment, Fired, Lost, Outcome, Report
from verdag.core.model.errors import InvalidInput

PREFIX = "/agent/v1"
LOG_PIECE_BYTES = 4 * limits.MIB
RECORD_BYTES = 4 * limits.KIB  # what Kubernetes keeps of a termination message
_LARGEST_COUNT = 2**31 - 1

Name = Annotated[str, Meta(pattern=r"\A[\w.-]{1,253}\Z")]


class Claim(Struct, frozen=True, kw_only=True):
    token: Name
    nonce: Name  # the same when a claim is repeated because its answer was lost, and new for any other
    hostname: Annotated[str, Meta(max_length=253)]
    features: frozenset[str]
    redis_xcom: bool = False


class Grant(Struct, frozen=True, tag="grant"):
    assignment: Assignment
    ticket: str
    heartbeat: float  # the seconds between two pieces of news, at most


class Wait(Struct, frozen=True, tag="wait"):
    """An earlier attempt of the same instance has not stopped yet."""


class Gone(Struct, frozen=True, tag="gone"):
    """Another agent has the attempt, or it is over."""


class News(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Any news is a heartbeat."""

    number: Annotated[int, Meta(ge=0, le=_LARGEST_COUNT)] = 0  # the same when it is sent again
    log: Annotated[bytes, Meta(max_length=LOG_PIECE_BYTES)] = b""
    end: Report | Lost | Fired | None = None
    stopped: bool = False  # a superseded attempt no longer runs
    session: Name | None = None  # of a trigger, which keeps its token when it is run again


class Standing(Struct, frozen=True):
    live: bool
    ticket: str  # to use from now on


class PodRecord(Struct, frozen=True):
    verdag_record: Literal[1]
    report: Report


def check_report(report: Report) -> None:
    """Refuses values that its type allows and the scheduler could not store."""
    if not 0 <= (report.map_length or 0) <= _LARGEST_COUNT:
        raise InvalidInput(f"The report's map_length is not between 0 and {_LARGEST_COUNT:,}.")
    if (moment := report.reschedule_at) and not (moment.tzinfo and 1 < moment.year < 9999):
        raise InvalidInput("The report's reschedule_at has no time zone, or is out of range.")


def write_record(report: Report) -> bytes | None:
    """None if it does not fit. A failure's texts may be shortened for that, and nothing that is planned on."""
    forms = [report]
    if report.outcome is Outcome.FAILED:
        detail = report.detail and report.detail[:250]
        forms += [replace(report, detail=detail, error=error) for error in ((report.error or "")[-2000:], None)]
    records = (msgspec.json.encode(PodRecord(1, form)) for form in forms)
    return next((record for record in records if len(record) <= RECORD_BYTES), None)


def read_record(message: str) -> Report | None:
    """None for anything but a whole record in a known format."""
    try:
        report = msgspec.json.decode(message, type=PodRecord).report
        check_report(report)
    except (msgspec.DecodeError, RecursionError, InvalidInput):
        return None
    return report
