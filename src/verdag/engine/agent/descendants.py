"""Finds and ends processes that we started, directly or through a task.

A process group is not enough: the BashOperator, for one, starts a session of its own. psutil is
imported only here and on use, since a healthy run never needs it.
"""

import os
import signal
from contextlib import suppress
from pathlib import Path

from verdag.core.model import wire

WAIT_SECONDS = 10.0


def kill_tree(pid: int) -> None:
    import psutil

    with suppress(psutil.Error):
        top = psutil.Process(pid)
        top.suspend()  # so that it starts nothing more
        for process in (*top.children(recursive=True), top):
            with suppress(psutil.Error):
                process.kill()


def kill_leftovers(pid: int, root_pid: int, attempt_id: str) -> None:
    """End what the dead task process `pid` left running, so that it cannot overlap with the next try."""
    import psutil

    with suppress(ProcessLookupError, PermissionError):
        os.killpg(pid, signal.SIGKILL)
    with suppress(psutil.Error):
        for process in psutil.Process(root_pid).children(recursive=True):
            with suppress(psutil.Error):
                if process.environ().get(wire.ATTEMPT_VARIABLE) == attempt_id:
                    kill_tree(process.pid)


def kill_orphans(home: Path) -> None:
    """End the runtime processes of this home whose agent is dead, and wait until they are gone. It blocks.

    They end by themselves as soon as they notice, so this usually finds none.
    """
    import psutil

    def has_lost_its_agent(process: psutil.Process) -> bool:
        match process.cmdline():
            case [*_, wire.RUNTIME_MODULE, _, agent, their_home] if their_home == str(home) and agent.isdigit():
                try:
                    return bool(psutil.Process(int(agent)).status() == psutil.STATUS_ZOMBIE)
                except psutil.NoSuchProcess:
                    return True
        return False

    orphans = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if has_lost_its_agent(process):
                orphans.append(process)
    for process in orphans:
        kill_tree(process.pid)
    psutil.wait_procs(orphans, timeout=WAIT_SECONDS)


def memory_of(pid: int) -> int:
    """The bytes that a process accounts for: its share of the pages that it has in common with others."""
    import psutil

    try:
        memory = psutil.Process(pid).memory_full_info()
    except psutil.Error:
        return 0
    return int(getattr(memory, "pss", memory.uss))
