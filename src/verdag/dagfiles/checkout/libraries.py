"""Which installed libraries are imported once, by a process from which several files' processes are forked."""

import re
import sys
from collections import Counter
from collections.abc import Awaitable, Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import Generic, TypeVar

from verdag.core.model.runs import Code

FORK_IS_SAFE = sys.platform != "darwin"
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
Parent = TypeVar("Parent")


class Preloader(Generic[Parent]):
    """All files share the harmless libraries. Any other is shared only by files that are sure to import it."""

    def __init__(self, preload: Callable[[Parent | None, list[str]], Awaitable[Parent | str | None]]) -> None:
        """`preload` gives a fork that has the libraries, or the one that is unfit, or None if it crashed or hangs."""
        self._preload = preload
        self._common: Parent | None = None
        self._of_file: dict[Code, Parent] = {}

    async def prepare(
        self, codes: Sequence[Code], possible: LibrariesOf, certain: LibrariesOf, stdlib: Collection[str]
    ) -> None:
        if self._common or len(codes) < FILES_WORTH_A_PARENT or not FORK_IS_SAFE:
            return
        uses = Counter(library for code in codes for library in possible(code))
        shared = [each for each, files in uses.items() if files > 1 and _package(each) in HARMLESS_PACKAGES]
        self._common = await self._parent_with(shared)
        is_covered = HARMLESS_PACKAGES.union(stdlib)
        others = {code: {each for each in certain(code) if _package(each) not in is_covered} for code in codes}
        for members, libraries in _groups(others):
            if parent := await self._parent_with(libraries):
                self._of_file |= dict.fromkeys(members, parent)

    def parent_of(self, code: Code) -> Parent | None:
        return self._of_file.get(code) or self._common

    async def _parent_with(self, libraries: Iterable[str]) -> Parent | None:
        for _ in range(PRELOADS):
            if not isinstance(result := await self._preload(self._common, sorted(libraries)), str):
                return result
            libraries = [each for each in libraries if each.partition(":")[0] != result.partition(":")[0]]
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
