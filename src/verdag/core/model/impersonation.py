"""What an agent says to the launcher, the process that sudo starts for a task of another user. Part of `wire`."""

from typing import Literal

from msgspec import Struct

from verdag.core.model.runs import Code

LAUNCHER_MODULE = "verdag.runtime.launcher"


class _Message(Struct, frozen=True, omit_defaults=True, tag=True):
    pass


class CopiedFile(Struct, frozen=True, array_like=True):
    content: bytes
    mode: int
    modified_ns: int


class CheckAccess(_Message, frozen=True):
    paths: tuple[str, ...]


class Unreadable(_Message, frozen=True):
    """Those of the paths that the user may not read. One that does not exist is not among them."""

    paths: frozenset[str]


class Launch(_Message, frozen=True):
    """Start the runtime. `folders` are copies of what it needs from Verdag's home, by the path that each has there."""

    code: Code
    folders: dict[str, dict[str, CopiedFile]]
    own_airflow_home: bool  # the user cannot use the server's


class Launched(_Message, frozen=True):
    code: Code  # with the paths of the copies


class EndTask(_Message, frozen=True):
    """With `leave`, the task has ended in good order, and the programs that it left running may stay."""

    how: Literal["terminate", "kill", "leave"]


class Wrote(_Message, frozen=True):
    """From the task's own process: a mark of a file that it wrote, which it cannot put in Verdag's home itself."""

    name: str
    signature: str


Order = CheckAccess | Launch | EndTask
Notice = Unreadable | Launched | Wrote
