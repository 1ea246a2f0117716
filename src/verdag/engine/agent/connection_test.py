"""Tests a Connection in a process of the runtime, since its hook is not Verdag's code."""

from pathlib import Path

from verdag.core.model import wire
from verdag.core.model.ports import ControlPlane
from verdag.engine.agent import forkserver, importing
from verdag.settings import Settings


async def try_connection(
    settings: Settings, plane: ControlPlane, root: Path, conn_id: str, *, show_logs: bool
) -> wire.ConnectionTried:
    """`root` is the DAG folder, whose project may hold the secrets backend. As on Airflow, there is no time limit."""
    process = forkserver.spawn(settings, wire.RuntimeRole.FOREGROUND if show_logs else wire.RuntimeRole.TASKS)
    try:
        await forkserver.greeting(process)
        process.send(wire.TryConnection(str(root.absolute()), conn_id))
        while isinstance(notice := await process.receive(), wire.Ask):
            await importing.answer(process, notice, plane, None)
        if isinstance(notice, wire.ConnectionTried):
            return notice
        return wire.ConnectionTried(message=f"The process that ran its hook {await process.ending()}.")
    finally:
        process.kill()
        process.close()
