"""What sudo starts for a task of another user. It starts the runtime, and stops it for an agent that may not signal it.

sudo closes every descriptor but the first three, so the channel to the agent is standard input. When that closes, the
task and all that it started are ended. Neither Airflow nor user code is imported here.
"""

import os
import select
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from verdag.core.model import impersonation, wire
from verdag.core.model.runs import Code, Layout
from verdag.runtime import forkserver
from verdag.runtime.channel import AgentGone, Channel

_EXIT_SECONDS = 5


def main() -> None:
    channel = Channel(os.dup(0))
    with Path(os.devnull).open() as nothing:
        os.dup2(nothing.fileno(), 0)
    forkserver.adopt_orphans()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    folder, in_good_order = None, False
    try:
        _, descriptors, _, _ = socket.recv_fds(channel.socket, len(wire.FORK), 1)
        while isinstance(order := channel.receive(), impersonation.CheckAccess):
            channel.send(impersonation.Unreadable(frozenset(filter(_is_unreadable, order.paths))))
        assert isinstance(order, impersonation.Launch)
        folder = Path(tempfile.mkdtemp(prefix="verdag-task-"))
        code = _unpack(order, folder)
        task = _start(descriptors[0], folder / "airflow" if order.own_airflow_home else None)
        channel.send(impersonation.Launched(code))
        del order
        in_good_order = _follow(task, channel)
    except OSError as error:
        print(f"The task's process could not be prepared: {error}.", file=sys.stderr)
    except AgentGone:
        pass
    finally:
        if not in_good_order:
            forkserver.end_descendants()
        if folder:
            shutil.rmtree(folder, ignore_errors=True)
    os._exit(0)


def _is_unreadable(path: str) -> bool:
    try:
        is_folder = Path(path).is_dir()
        Path(path).stat()
    except OSError as error:
        return isinstance(error, PermissionError)
    return not os.access(path, os.R_OK | os.X_OK * is_folder)


def _unpack(order: impersonation.Launch, into: Path) -> Code:
    """Folders keep their names, and those that were side by side stay so."""
    parents = sorted({Path(folder).parent for folder in order.folders})
    copies = {each: into / str(parents.index(Path(each).parent)) / Path(each).name for each in order.folders}
    for folder, files in order.folders.items():
        for name, file in files.items():
            path = copies[folder] / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(file.content)
            path.chmod(file.mode)
            os.utime(path, ns=(file.modified_ns, file.modified_ns))

    def moved(path: str) -> str:
        folder = next(filter(Path(path).is_relative_to, order.folders), None)
        return str(copies[folder] / Path(path).relative_to(folder)) if folder else path

    code, layout = order.code, order.code.layout or Layout()
    plugins, config, copy, scratch = (
        each and moved(each) for each in (layout.plugins, layout.config, code.copy, code.scratch)
    )
    layout = Layout(tuple(map(moved, layout.pythonpath)), plugins, config)
    return replace(code, root=moved(code.root), copy=copy, layout=layout, scratch=scratch)


def _start(descriptor: int, airflow_home: Path | None) -> subprocess.Popen[bytes]:
    pythonpath, *_, agent, home = sys.argv[1:]
    os.environ.pop("KRB5CCNAME", None)  # as on Airflow: the server's Kerberos tickets are not the user's
    if pythonpath:  # sudo drops it, and the task must import what its DAG was compiled with
        os.environ["PYTHONPATH"] = pythonpath
    if airflow_home:
        os.environ["AIRFLOW_HOME"] = str(airflow_home)
    command = [sys.executable, "-P", "-m", wire.RUNTIME_MODULE, str(descriptor), agent, home]
    try:
        return subprocess.Popen(command, pass_fds=[descriptor], process_group=0)
    finally:
        os.close(descriptor)


def _follow(task: subprocess.Popen[bytes], channel: Channel) -> bool:
    """Whether what the task started may stay."""
    woken, waking = os.pipe()
    os.set_blocking(waking, False)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    signal.set_wakeup_fd(waking, warn_on_full_buffer=False)
    while True:
        _reap(task, channel)
        if woken in select.select([channel.socket.fileno(), woken], [], [])[0]:
            os.read(woken, 4096)
            continue
        match channel.receive():
            case impersonation.EndTask("terminate") if task.returncode is None:
                os.kill(task.pid, signal.SIGTERM)
            case impersonation.EndTask("kill"):
                forkserver.end_descendants()
                if task.returncode is None:
                    channel.send(wire.Exited(task.pid, -signal.SIGKILL))
                return False
            case impersonation.EndTask("leave"):
                with suppress(subprocess.TimeoutExpired):
                    task.wait(_EXIT_SECONDS)
                return task.returncode is not None


def _reap(task: subprocess.Popen[bytes], channel: Channel) -> None:
    with suppress(ChildProcessError):
        while (ended := os.waitpid(-1, os.WNOHANG))[0]:
            if ended[0] == task.pid:
                task.returncode = os.waitstatus_to_exitcode(ended[1])
                channel.send(wire.Exited(task.pid, task.returncode))
