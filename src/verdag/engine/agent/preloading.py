"""The processes that hold a folder's shared libraries, and from which each DAG file's process is forked."""

import asyncio
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress

from verdag.core.model import wire
from verdag.core.model.runs import Code
from verdag.engine.agent import repeatable
from verdag.engine.agent.forkserver import CannotStart, ForkServer
from verdag.engine.agent.output import Tail
from verdag.engine.agent.process_manager import ProcessManager
from verdag.engine.agent.runtime_process import RuntimeProcess

FILES_WORTH_A_PARENT = 3
MOST_GROUPS = 8
PRELOADS = 4  # each after the first leaves out a library that turned out to be unfit
# Importing one of these changes nothing for a file that does not. Any other may fill a registry, or patch Airflow.
HARMLESS_PACKAGES = frozenset(
    {"airflow", "airflow_client", "pendulum", "sqlalchemy", "pydantic", "fastapi", "starlette", "jinja2", "yaml"}
    | {"requests", "httpx", "aiohttp", "paramiko", "redis"}
    | {"numpy", "pandas", "polars", "pyarrow", "scipy", "sklearn", "duckdb", "psycopg", "psycopg2", "pymongo"}
    | {"boto3", "botocore", "google", "googleapiclient", "azure", "snowflake", "kubernetes", "docker", "slack_sdk"}
)

LibrariesOf = Callable[[Code], set[str]]  # each as `module:name`


class Preloader:
    """All files share the harmless libraries. Any other is shared only by files that are sure to import it."""

    def __init__(self, processes: ProcessManager, seconds: float, *, stub_missing: bool) -> None:
        self._processes, self._seconds, self._stub_missing = processes, seconds, stub_missing
        self._common: ForkServer | None = None
        self._of_file: dict[Code, ForkServer] = {}

    async def prepare(self, codes: Sequence[Code], possible: LibrariesOf, certain: LibrariesOf) -> None:
        if self._common or len(codes) < FILES_WORTH_A_PARENT or not repeatable.FORK_IS_SAFE:
            return
        uses = Counter(library for code in codes for library in possible(code))
        shared = [each for each, files in uses.items() if files > 1 and _package(each) in HARMLESS_PACKAGES]
        self._common = await self._parent_with(shared)
        is_covered = HARMLESS_PACKAGES | sys.stdlib_module_names
        others = {code: {each for each in certain(code) if _package(each) not in is_covered} for code in codes}
        for members, libraries in _groups(others):
            if parent := await self._parent_with(libraries):
                self._of_file |= dict.fromkeys(members, parent)

    async def process(self, code: Code | None = None) -> RuntimeProcess:
        if parent := (code and self._of_file.get(code)) or self._common:
            with suppress(CannotStart):
                process = await parent.fork()
                process.capture(Tail())
                return process
        return await self._processes.blank()

    async def _parent_with(self, libraries: Iterable[str]) -> ForkServer | None:
        for _ in range(PRELOADS):
            process = await self.process()
            process.send(wire.Preload(tuple(sorted(libraries)), self._stub_missing))
            notice = None
            with suppress(TimeoutError):
                notice = await asyncio.wait_for(process.receive(), self._seconds)
            if isinstance(notice, wire.Preloaded) and not notice.unfit:
                return self._processes.fork_server(process)
            process.kill()
            process.close()
            if not isinstance(notice, wire.Preloaded):  # it crashed, hangs, or asked for a Variable
                break
            unfit = notice.unfit.partition(":")[0]
            libraries = [each for each in libraries if each.partition(":")[0] != unfit]
        return None


def _groups(libraries: Mapping[Code, set[str]]) -> Iterator[tuple[list[Code], set[str]]]:
    """The files that import the commonest library, with all that they have in common, and so on for the rest."""
    left = dict(libraries)
    for _ in range(MOST_GROUPS):
        for library, files in Counter(each for own in left.values() for each in sorted(own)).most_common(1):
            if files >= FILES_WORTH_A_PARENT:
                members = [code for code, own in left.items() if library in own]
                yield members, set.intersection(*map(left.pop, members))


def _package(library: str) -> str:
    return re.split(r"[.:]", library)[0]
