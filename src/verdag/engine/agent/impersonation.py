"""Runs an attempt as another user, through sudo, for `run_as_user` and `[core] default_impersonation`."""

import asyncio
import getpass
import logging
import os
import pwd
import re
import socket
import subprocess
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from msgspec.structs import replace

from verdag.core.model import impersonation, limits, wire
from verdag.core.model.attempts import Assignment
from verdag.core.model.ports import ControlPlane
from verdag.core.model.runs import Code
from verdag.dagfiles.project import layout_of
from verdag.dagfiles.snapshots import WRITE_MARKS
from verdag.engine.agent import code_for_user, descendants, forkserver, importing
from verdag.engine.agent.forkserver import CannotStart
from verdag.engine.agent.output import AttemptLog, LogSink, Tail
from verdag.engine.agent.runtime_process import RuntimeProcess
from verdag.engine.agent.supervision import Supervision
from verdag.settings import Settings

_BOOT = (
    "import sys; sys.path[:0] = filter(None, sys.argv[1].split(':'));"
    f" from {impersonation.LAUNCHER_MODULE} import main; main()"
)
_MARK = re.compile(r"[0-9a-f]{64}\.mark")

logger = logging.getLogger(__name__)


class CannotImpersonate(CannotStart):
    """The DAG file is sound, so the task's callbacks can still be called."""

    def __init__(self, user: str, cause: str, remedy: str) -> None:
        super().__init__(f"It cannot run as the user `{user}`: {cause.rstrip('.')}.", remedy)


def other_user(assignment: Assignment, loaded: RuntimeProcess) -> str | None:
    """Whom the task is to run as, unless that is our own user. `loaded` has imported its file."""
    user = assignment.run_as_user or loaded.users.get(assignment.run.dag_id, {}).get(assignment.task_id)
    if not user:
        return None
    try:
        return None if pwd.getpwnam(user).pw_uid == os.geteuid() else user
    except (KeyError, ValueError):  # a container's user may have a name only in its environment
        return None if user == _own_name() else user


def _own_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return f"#{os.geteuid()}"


@asynccontextmanager
async def supervised_as(
    user: str, settings: Settings, assignment: Assignment, plane: ControlPlane, sink: LogSink
) -> AsyncIterator[Supervision]:
    """A new interpreter of that user's, which has imported the assignment's file."""
    process, supervision = _OtherUsersProcess(user), None
    process.attempts = settings.reuse_attempts  # it serves no second one
    try:
        code = await process.launch(settings, assignment.code)
        assignment = replace(assignment, code=code, run_as_user=user)
        log = AttemptLog(sink, process.secrets)
        log.say(f"The task runs as the user `{user}`.", "info")
        process.capture(log)
        order = wire.Load(code, settings.import_timeout, assignment=assignment, as_other_user=True)
        if problem := (await importing.load(process, order, plane)).problem:
            log.say(problem.traceback or problem.message)
            cause = f"the import fails for that user. {importing.ImportFailed(problem).message}"
            raise CannotImpersonate(user, cause, "Let the user read all that the DAG file imports and opens.")
        supervision = Supervision(process, assignment, plane, log, settings.kill_grace)
        yield supervision
    finally:
        await process.end(in_good_order=bool(supervision and supervision.done))


class _OtherUsersProcess(RuntimeProcess):
    """Only root could signal it, so the launcher does."""

    def __init__(self, user: str) -> None:
        super().__init__()
        self._user = user
        self._launcher = RuntimeProcess(piped=False)  # its pid and its status are sudo's
        self._launcher.on_arrival = self._told_by_launcher
        self._launcher.status.add_done_callback(lambda status: self.exited(status.result()))
        self._marks: Path | None = None

    async def launch(self, settings: Settings, code: Code) -> Code:
        """The code as the user finds it."""
        self._sudo(settings)
        code = code_for_user.outside_home(code)
        needed = code_for_user.needed_paths(code, settings)
        stored = await asyncio.to_thread(code_for_user.stored_paths, code)
        self._launcher.send(impersonation.CheckAccess((*needed, *stored.values(), str(settings.airflow_home))))
        unreadable = await self._launcher.receive()
        if not isinstance(unreadable, impersonation.Unreadable):
            raise await self._refusal()
        if path := next(filter(unreadable.paths.__contains__, needed), None):
            remedy = "Let the user read it and enter the folders above it."
            if Path(path).is_relative_to(settings.home):
                remedy = "Move it out of Verdag's home, to a folder that the user can read."
            raise CannotImpersonate(self._user, f"that user cannot read {path}", remedy)
        withheld = {name for name, path in stored.items() if path in unreadable.paths}
        folders = await asyncio.to_thread(code_for_user.copies, code, withheld)
        self._marks = Path(code.copy).with_name(WRITE_MARKS) if code.copy and not code.scratch else None
        own_home = str(settings.airflow_home) in unreadable.paths or settings.airflow_home.is_relative_to(settings.home)
        own_home &= not (settings.airflow_home / "airflow.cfg").exists()
        code = replace(code, layout=code.layout or layout_of(settings.airflow_home))
        self._launcher.send(impersonation.Launch(code, folders, own_home))
        if not isinstance(launched := await self._launcher.receive(), impersonation.Launched):
            raise await self._refusal()
        try:
            self.pid = await forkserver.greeting(self)
        except CannotStart as error:
            remedy = "Let the user read Verdag's Python environment and AIRFLOW_HOME."
            raise CannotImpersonate(self._user, error.message[0].lower() + error.message[1:], remedy) from None
        return launched.code

    def _sudo(self, settings: Settings) -> None:
        channel, stdout, stderr = self.theirs
        socket.send_fds(self._launcher.socket, [wire.FORK], [channel])
        environment = forkserver.environment(settings) | {wire.ROLE_VARIABLE: wire.RuntimeRole.TASKS}
        # It ends like the runtime's own command, by which a later agent recognises an orphan.
        arguments = [environment.get("PYTHONPATH", ""), wire.RUNTIME_MODULE, "0", str(os.getpid()), str(settings.home)]
        try:
            sudo = subprocess.Popen(
                ["sudo", "-E", "-H", "-u", self._user, sys.executable, "-P", "-c", _BOOT, *arguments],
                env=environment,
                stdin=self._launcher.theirs[0],
                stdout=stdout,
                stderr=stderr,
                start_new_session=True,  # with no terminal, it never waits for a password
            )
        except FileNotFoundError:
            remedy = f"Install sudo where the task runs, or run Verdag as `{self._user}`."
            raise CannotImpersonate(self._user, "sudo is not installed, or is not on the PATH", remedy) from None
        except (OSError, ValueError) as error:
            raise CannotImpersonate(self._user, f"sudo could not be started: {error}", "Correct that.") from None
        self.handed_over()
        self._launcher.handed_over()
        forkserver.watch_exit(sudo, self._launcher)
        self.capture(Tail())

    async def _refusal(self) -> CannotImpersonate:
        ending = await self._launcher.ending()
        self.drain()
        lines = self.output.masked(self.secrets).splitlines() if isinstance(self.output, Tail) else []
        said = "".join(lines[-1:])
        try:
            pwd.getpwnam(self._user)
        except KeyError:
            remedy = "Create the account where the task runs, or correct `run_as_user` or [core] default_impersonation."
            return CannotImpersonate(self._user, f"{socket.gethostname()} has no such user", remedy)
        if "unable to execute" in said or not re.search("sudo|not allowed", said):
            remedy = f"Let the user run {os.path.realpath(sys.executable)} and read the packages of {sys.prefix}."
        else:
            remedy = f"Allow it in sudoers: `{_own_name()} ALL=({self._user}) NOPASSWD:SETENV: {sys.executable}`."
        return CannotImpersonate(self._user, said or f"sudo {ending}", remedy)

    def _told_by_launcher(self, notice: wire.Notice) -> None:
        if isinstance(notice, wire.Exited):
            self.exited(notice.status)

    def _noticed(self, notice: wire.Notice) -> None:
        if not isinstance(notice, impersonation.Wrote):
            super()._noticed(notice)
        elif self._marks and _MARK.fullmatch(notice.name) and len(notice.signature) < limits.KIB:
            with suppress(OSError):
                self._marks.mkdir(exist_ok=True)
                (self._marks / notice.name).write_text(notice.signature)

    def terminate(self) -> None:
        self._launcher.send(impersonation.EndTask("terminate"))

    def kill(self) -> None:
        self._launcher.send(impersonation.EndTask("kill"))

    async def end(self, *, in_good_order: bool) -> None:
        """Unless the task has ended in good order, nothing that it started is running when this returns."""
        launcher = self._launcher
        self.release_output()
        if in_good_order:
            launcher.send(impersonation.EndTask("leave"))
        else:
            launcher.close()
        try:
            if launcher.pid and not (await asyncio.wait([launcher.status], timeout=descendants.WAIT_SECONDS))[0]:
                logger.warning("The processes of the user `%s` under sudo (%d) do not end.", self._user, launcher.pid)
                launcher.kill()
        finally:
            launcher.close()
            self.close()
