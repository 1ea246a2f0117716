"""Has a process of its own fetch a DAG bundle, since the bundle's class is user code."""

import asyncio
from pathlib import Path

from verdag.core.model import wire
from verdag.core.model.dag_bundles import BundleConfig, Fetched
from verdag.core.model.errors import VerdagError
from verdag.core.model.ports import ControlPlane
from verdag.engine.agent import importing
from verdag.engine.agent.process_manager import ProcessManager


async def fetch(processes: ProcessManager, config: BundleConfig, storage: Path, plane: ControlPlane | None) -> Fetched:
    settings = processes.settings
    process = await processes.for_user_code()
    try:
        process.send(wire.FetchBundle(config, str(storage.absolute()), str(settings.dags)))
        async with asyncio.timeout(settings.bundle_timeout):
            while isinstance(notice := await process.receive(), wire.Ask):
                await importing.answer(process, notice, plane, None)
        if not isinstance(notice, wire.BundleFetched):
            raise VerdagError(f"The process that fetched it {await process.ending()}.")
    except TimeoutError:
        raise VerdagError(
            f"The fetch took more than {settings.bundle_timeout:g} s, and was stopped.",
            "Check that the server can reach it, or raise VERDAG_BUNDLE_TIMEOUT.",
        ) from None
    finally:
        process.kill()  # with any git or ssh that it has left
        process.close()
    if notice.fetched:
        return notice.fetched
    assert notice.failure
    raise VerdagError(notice.failure.message, notice.failure.remedy)
