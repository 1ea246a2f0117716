"""A file for each callback that an agent has, which the agent locks, and to which it writes how the callback ended.

A server with the same home sees at once that the agent has died, and finds an end that no server was there to hear.
"""

import fcntl
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

import msgspec

from verdag.core.model.callbacks import CallbackNews


class CallbackRecord:
    """A disk that takes no file only makes a loss slower to find."""

    def __init__(self, home: Path, token: str) -> None:
        self._path = home / "callbacks" / token
        self._file: BinaryIO | None = None

    def hold(self) -> None:
        with suppress(OSError):
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._file = self._path.open("wb", buffering=0)
            fcntl.flock(self._file, fcntl.LOCK_EX)

    def write(self, last: CallbackNews) -> bool:
        with suppress(OSError):
            data = msgspec.json.encode(last)
            return bool(self._file and self._file.write(data) == len(data))
        return False

    def let_go(self) -> None:
        if self._file:
            self._file.close()

    def remove(self) -> None:
        with suppress(OSError):
            self._path.unlink()

    def is_abandoned(self) -> bool:
        try:
            with self._path.open("rb") as file:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except OSError:  # it is held, or its agent has another home
            return False
        return True

    def read(self) -> CallbackNews | None:
        try:
            return msgspec.json.decode(self._path.read_bytes(), type=CallbackNews)
        except (OSError, msgspec.DecodeError):
            return None
