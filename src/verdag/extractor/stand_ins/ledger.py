"""What has been stood in for during this process's import, and whose code asked for it."""

from __future__ import annotations

import functools
import sys
import sysconfig
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from types import FrameType
from typing import NamedTuple

from .. import sources
from ..records import StandIn
from ..sources import is_in_packages

_PYTHONS = (sysconfig.get_path("stdlib"), str(Path(functools.__file__).parent), "<")

is_users = functools.cache(sources.is_users)


class Origin(NamedTuple):
    kind: str
    name: str


class LostDags(NamedTuple):
    """A call that would have made DAGs, or tasks, that nothing can stand in for."""

    callee: str
    filename: str
    line: int | None


@dataclass
class Ledger:
    eager: bool = False
    could_be_eager: bool = False  # something was left as it is that an eager import would stand in for
    used: set[Origin] = field(default_factory=set)
    named: dict[Origin, set[str]] = field(default_factory=dict)  # so far only given these names in the user's code
    lost: list[LostDags] = field(default_factory=list)

    def note(self, origin: Origin, names: set[str] | None = None) -> Origin:
        if names:
            self.named.setdefault(origin, set()).update(names)
        else:
            self.used.add(origin)
        return origin

    def lose(self, callee: str) -> None:
        frame = next((each for each in frames() if is_users(each.f_code.co_filename)), None)
        self.lost.append(LostDags(callee, frame.f_code.co_filename if frame else "", frame and frame.f_lineno))

    def insists(self) -> bool:
        """Whether to stand in for something that the code may be able to do without."""
        self.could_be_eager = True
        return self.eager

    def stand_ins(self) -> tuple[StandIn, ...]:
        return tuple(sorted(StandIn(*origin, origin in self.used) for origin in {*self.used, *self.named}))


ledger = Ledger()


def is_stand_in(value: object) -> bool:
    """For a value or a name of a missing package. A task is real, whatever its class."""
    return getattr(type(value), "_verdag_is_value", False) is True


def frames() -> Iterator[FrameType]:
    """From the innermost outwards, without Verdag's."""
    frame: FrameType | None = sys._getframe(1)
    while frame:
        if not frame.f_code.co_filename.startswith(sources.OURS):
            yield frame
        frame = frame.f_back


def caller() -> FrameType | None:
    """The frame that called into Verdag, if it is the user's."""
    frame = next(frames(), None)
    return frame if frame and is_users(frame.f_code.co_filename) else None


def is_for_user() -> bool:
    """Whether the user's code is calling, directly or through Python's own library."""
    for frame in frames():
        if (name := frame.f_code.co_filename).startswith("<frozen importlib") or not is_pythons(name):
            return is_users(name)
    return False


@functools.cache
def is_pythons(filename: str) -> bool:
    return filename.startswith(_PYTHONS) and not is_in_packages(filename)
