"""A local agent's folder in the home: two locks, its socket, and a record of each attempt that it began.

A record is a file that is named after the attempt's token, and holds lines of JSON. It is made before the task begins,
and stays until a server has stored the attempt's end. Servers of later releases read it.
"""

import fcntl
import os
import shutil
import socket
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import IO, Literal, NamedTuple, Self

import msgspec
import psutil
from msgspec import Struct
from msgspec.structs import replace

from verdag.core.model.attempts import Event, Fired, Lost, Report, Started
from verdag.core.model.errors import VerdagError
from verdag.core.model.reasons import Why
from verdag.engine.agent import descendants
from verdag.engine.executors.local import InstanceId, Withdrawn

Holder = Literal["server", "agent"]
_LONGEST_SOCKET_PATH = 100  # the kernel's limit is 104 or 108 bytes


class _Heading(Struct, frozen=True, tag="attempt"):
    instance: InstanceId


_encode = msgspec.json.Encoder().encode
_decode = msgspec.json.Decoder(_Heading | Event).decode


class Record(NamedTuple):
    instance: InstanceId | None = None
    started: Started | None = None
    end: Report | Lost | None = None


class AgentFolder(Struct, frozen=True):
    path: Path

    @classmethod
    def create(cls, home: Path, database: str) -> tuple[Self, IO[str]]:
        """With the server's lock. It has that before it has its name, so nobody takes it for abandoned."""
        name = uuid.uuid4().hex
        draft = cls(home / "agents" / f".{name}")
        (draft.path / "attempts").mkdir(mode=0o700, parents=True)
        (draft.path / "boot").write_text(_this_boot())
        (draft.path / "database").write_text(database)
        lock = draft.lock("server")
        return cls(draft.path.rename(home / "agents" / name)), lock

    @classmethod
    def all_in(cls, home: Path, database: str) -> Iterator[Self]:
        """Servers of other databases may have the same home, and their tasks are none of ours."""
        for path in (home / "agents").glob("[!.]*"):
            with suppress(OSError):
                if (path / "database").read_text() == database:
                    yield cls(path)

    @classmethod
    def find(cls, claimant: str, home: Path) -> Self | None:
        """The folder that an attempt was placed with, if this user can reach it. The home may have been moved."""
        for path in (home / "agents" / Path(claimant).name, Path(claimant)):
            with suppress(OSError):
                if Path(claimant).is_absolute() and (path / "attempts").stat().st_uid == os.geteuid():
                    return cls(path)
        return None

    @property
    def home(self) -> Path:
        return self.path.parent.parent

    @property
    def errors(self) -> Path:
        """The agent's standard error."""
        return self.path / "stderr"

    def lock(self, holder: Holder) -> IO[str]:
        """Held until every process has closed the file."""
        file = (self.path / f"{holder}.lock").open("w")
        fcntl.flock(file, fcntl.LOCK_EX)
        return file

    def has(self, holder: Holder) -> bool:
        try:
            with (self.path / f"{holder}.lock").open() as file:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except FileNotFoundError:
            pass
        except BlockingIOError:
            return True
        return False

    def kill_agent(self) -> None:
        """With all its tasks. It blocks."""
        for process in psutil.process_iter(["cmdline"]):
            match process.info["cmdline"]:
                case [*_, "-m", module, path, _, _] if (module, Path(path).name) == (__package__, self.path.name):
                    descendants.kill_tree(process.pid)

    def listen(self) -> socket.socket:
        """For a new agent."""
        for name in ("socket", "flushed"):
            (self.path / name).unlink(missing_ok=True)
        listener = socket.socket(socket.AF_UNIX)
        with self._socket_path() as path:
            listener.bind(path)
        (self.path / "socket").chmod(0o600)
        listener.listen()
        return listener

    def connect(self) -> socket.socket | None:
        """None if no agent listens on this machine."""
        connection = socket.socket(socket.AF_UNIX)
        connection.setblocking(False)
        try:
            with self._socket_path() as path:
                connection.connect(path)
        except OSError:
            connection.close()
            return None
        return connection

    @contextmanager
    def _socket_path(self) -> Iterator[str]:
        if len(os.fsencode(self.path / "socket")) <= _LONGEST_SOCKET_PATH:
            yield str(self.path / "socket")
            return
        with tempfile.TemporaryDirectory(dir="/tmp") as short:
            Path(short, "agent").symlink_to(self.path)
            yield f"{short}/agent/socket"

    def begin(self, token: str, instance: InstanceId) -> None:
        """Of this and `withdraw`, only the first has its way, so an attempt that was given up cannot begin later."""
        try:
            os.close(os.open(self._record(token), os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600))
        except FileExistsError:
            raise Withdrawn from None
        except OSError as error:
            gone = isinstance(error, FileNotFoundError)
            raise VerdagError(
                f"The task did not begin, as its start could not be recorded in {self.path}: {error.strerror}.",
                "Restart the server, and clear the task." if gone else "Put that right, and clear the task.",
            ) from None
        self._append(token, _Heading(instance))

    def withdraw(self, token: str) -> None:
        """A link takes the record's place, since it is made in one step. It stays as long as the folder."""
        with suppress(FileExistsError):
            self._record(token).symlink_to("withdrawn")

    def note(self, event: Event) -> bool:
        """False if the disk would not take it."""
        return self._append(
            event.token, replace(event, at=datetime.now(UTC)) if isinstance(event, Started | Report) else event
        )

    def _append(self, token: str, line: _Heading | Event) -> bool:
        try:
            record = os.open(self._record(token), os.O_WRONLY | os.O_APPEND | os.O_CREAT | os.O_NOFOLLOW, 0o600)
            with os.fdopen(record, "wb") as file:
                file.write(b"\n" + _encode(line))  # the line before it may have been cut off
        except OSError:
            return self._record(token).is_symlink()
        return True

    def tokens(self) -> set[str]:
        """Of the attempts that have a record. The folder may have been removed."""
        with suppress(FileNotFoundError), os.scandir(self.path / "attempts") as entries:
            return {entry.name for entry in entries if not entry.is_symlink()}
        return set()

    def read(self, token: str) -> Record:
        """An attempt that has not begun is withdrawn."""
        self.withdraw(token)
        if self._record(token).is_symlink():
            return Record(end=Lost(token, Why.NEVER_STARTED))
        record = Record()
        for line in self._record(token).read_bytes().splitlines():
            with suppress(msgspec.DecodeError):
                match _decode(line):
                    case _Heading(instance):
                        record = record._replace(instance=instance)
                    case Started() as started:
                        record = record._replace(started=started)
                    case end if not record.end and not isinstance(end, Fired):
                        record = record._replace(end=end)
        return record

    def read_last(self, token: str, cause: str) -> Record:
        """Of an attempt that no agent looks after any more. It has an end, which is its own if it got that far."""
        if not self.path.exists():
            return Record(end=Lost(token, Why.INTERRUPTED, cause))
        if not self._is_whole():
            return Record(end=Lost(token, Why.INTERRUPTED, "its machine went down"))
        if not (record := self.read(token)).end:
            lost = Lost(token, Why.INTERRUPTED, cause)
            self.note(lost)
            return record._replace(end=lost)
        return record

    def _is_whole(self) -> bool:
        """No record waits for the disk, so a power cut may lose one, or keep a report and lose its XComs."""
        with suppress(FileNotFoundError):
            return (self.path / "flushed").exists() or (self.path / "boot").read_text() == _this_boot()
        return False

    def flush(self) -> None:
        """An agent's last act, which lets its records be believed after a reboot."""
        if self.tokens():
            os.sync()
        (self.path / "flushed").touch()

    def forget(self, token: str) -> None:
        if not self._record(token).is_symlink():
            self._record(token).unlink(missing_ok=True)

    def remove(self) -> None:
        shutil.rmtree(self.path, ignore_errors=True)

    def _record(self, token: str) -> Path:
        return self.path / "attempts" / token


def _this_boot() -> str:
    with suppress(OSError):  # Linux works its time of boot out from the clock, so that moves when the clock is set
        return Path("/proc/sys/kernel/random/boot_id").read_text()
    return str(int(psutil.boot_time()))
