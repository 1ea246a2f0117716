"""Findings that a team intends, each with its reason, from `[[tool.verdag.allow]]` in pyproject.toml."""

import tomllib
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct

from verdag.core.model import documents, limits
from verdag.core.model.errors import InvalidInput
from verdag.prover.properties import FindingKind

_FORM = f"Each [[tool.verdag.allow]] has `dag`, `kind`, `task` and `reason`. The kinds are: {', '.join(FindingKind)}."


class Allowance(Struct, frozen=True, forbid_unknown_fields=True):
    """`dag` and `task` may be shell patterns, such as `notify_*`."""

    dag: str
    kind: FindingKind
    task: str
    reason: Annotated[str, Meta(pattern=r"\S")]

    def is_for(self, dag_id: str) -> bool:
        return fnmatchcase(dag_id, self.dag)

    def covers(self, dag_id: str, kind: FindingKind, task_id: str) -> bool:
        return kind == self.kind and self.is_for(dag_id) and fnmatchcase(task_id, self.task)


class _Ours(Struct, forbid_unknown_fields=True):
    allow: list[Allowance] = []


class _Tools(Struct):
    verdag: _Ours | None = None


class _Project(Struct):
    tool: _Tools | None = None


def allowances_for(folder: Path) -> list[Allowance]:
    """Those of the nearest pyproject.toml, in or above the folder, that has a `[tool.verdag]` table."""
    for path in (each / "pyproject.toml" for each in (folder, *folder.parents)):
        if path.is_file() and (tools := _read(path).tool) and tools.verdag:
            return tools.verdag.allow
    return []


def _read(path: Path) -> _Project:
    try:
        document = tomllib.loads(documents.read_file(path, limits.CONTRACT_BYTES).decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise InvalidInput(f"{path} is not valid TOML: {error}.", "Correct it, and save it as UTF-8.") from None
    return documents.convert(document, _Project, str(path), _FORM)
