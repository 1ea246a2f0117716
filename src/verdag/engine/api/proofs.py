"""A DAG's proof, as JSON and as a page. Each version is proved once, when it is first asked for."""

import asyncio
import sys
from asyncio.subprocess import PIPE
from typing import Annotated

import msgspec
from fastapi import APIRouter, Depends, Request, Response
from fastapi.responses import HTMLResponse

from verdag.core.model.errors import Conflict
from verdag.core.model.versions import Version
from verdag.engine.api import proof_process
from verdag.engine.api.deps import StoreDep
from verdag.engine.api.pages import page
from verdag.engine.api.v2.routing import DAG, StrictRoute, reply
from verdag.engine.store.queries import dags
from verdag.engine.store.queries.filters import Integer

router = APIRouter(prefix="/verdag", route_class=StrictRoute)

KEPT_PROOFS = 32
PAGE_WAITS_SECONDS = 3


class ProofCache:
    def __init__(self) -> None:
        self._tasks: dict[
            str, asyncio.Task[proof_process.ProofResult]
        ] = {}  # by the version's uid, least recently asked first
        self._turn = asyncio.Lock()

    def of(self, version: Version) -> asyncio.Task[proof_process.ProofResult]:
        """It goes on when the one who asked has left."""
        task = self._tasks.pop(version.uid, None)
        if task is None or task.cancelled():
            task = asyncio.create_task(self._prove(version))
        ended = [uid for uid, other in self._tasks.items() if other.done()]
        for uid in ended[:-KEPT_PROOFS]:
            del self._tasks[uid]
        self._tasks[version.uid] = task
        return task

    async def _prove(self, version: Version) -> proof_process.ProofResult:
        job = msgspec.json.encode(proof_process.ProofJob(version.spec, version.contract, version.code.file))
        try:
            async with self._turn:
                return msgspec.json.decode(await _output_for(job), type=proof_process.ProofResult)
        except Exception:
            del self._tasks[version.uid]  # the next request tries again
            raise


async def _output_for(job: bytes) -> bytes:
    child = await asyncio.create_subprocess_exec(
        sys.executable, "-P", "-m", proof_process.__name__, stdin=PIPE, stdout=PIPE
    )
    try:
        output, _ = await child.communicate(job)
    finally:
        if child.returncode is None:  # the server is stopping
            child.kill()
            await child.wait()
    if child.returncode:
        raise RuntimeError(f"The prover's process ended with status {child.returncode}.")
    return output


def _version(dag_id: str, store: StoreDep, version_number: Integer | None = None) -> Version:
    with store.read() as tx:
        if version_number is None:
            return store.version(tx, dags.dag_row(tx, dag_id).version_key)
        return store.version(tx, dags.version_row(tx, dag_id, version_number).key)


async def _proof(
    request: Request, version: Annotated[Version, Depends(_version)]
) -> asyncio.Task[proof_process.ProofResult]:
    proofs: ProofCache = request.app.state.proofs
    return proofs.of(version)


Proof = Annotated[asyncio.Task[proof_process.ProofResult], Depends(_proof)]


@router.get(f"/v1{DAG}/proof")
async def get_proof(proof: Proof) -> Response:
    result = await asyncio.shield(proof)
    if result.refusal:
        raise Conflict(result.refusal)
    return reply(result.document)


@router.get(f"/pages{DAG}/proof")
async def proof_page(proof: Proof) -> Response:
    await asyncio.wait([proof], timeout=PAGE_WAITS_SECONDS)
    if not proof.done():
        return page("proving.html", refusal=None)
    result = proof.result()
    return page("proving.html", refusal=result.refusal) if result.refusal else HTMLResponse(result.page)
