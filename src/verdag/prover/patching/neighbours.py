"""What the text of the other modules in a DAG folder may mean for an edit. They are read only when that is asked."""

import os
import re
from collections.abc import Set
from functools import cached_property
from pathlib import Path


class Neighbours:
    def __init__(self, folder: Path, file: str) -> None:
        self._folder, self._own = folder, folder / file

    def may_import(self, function: str) -> bool:
        """Whether one names both the DAG's file and this function of it."""
        words = [re.compile(rf"\b{re.escape(each)}\b") for each in (self._own.stem, function)]
        return any(all(word.search(text) for word in words) for text in map(_text, self._paths))

    def may_assign(self, attribute: str, modules: Set[str]) -> bool:
        """Whether a module or a package with one of these names assigns this attribute of anything."""
        named = (path for path in self._paths if (path.parent if path.stem == "__init__" else path).stem in modules)
        return any(re.search(rf"\.{attribute}\s*=(?!=)", _text(path)) for path in named)

    @cached_property
    def _paths(self) -> list[Path]:
        paths: list[Path] = []
        for parent, folders, names in os.walk(self._folder):
            folders[:] = [each for each in folders if not each.startswith(".") and each != "site-packages"]
            paths += (Path(parent, name) for name in names if name.endswith(".py"))
        return [path for path in paths if path != self._own]


def _text(path: Path) -> str:
    try:
        return path.read_text("utf-8", errors="replace") if path.is_file() else ""
    except OSError:
        return ""
