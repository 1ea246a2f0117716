"""What the text of the other modules in a DAG folder may mean for an edit. They are read only when that is asked."""

import ast
import os
import re
import warnings
from collections.abc import Sequence, Set
from functools import cached_property
from pathlib import Path


class Neighbours:
    def __init__(self, folder: Path, file: str) -> None:
        self.folder = Path(os.path.abspath(folder))  # noqa: PTH100 (a link keeps its place)
        self.own = self.folder / file

    def module(self, parts: Sequence[str], package: Path | None) -> Path | None:
        """The file of one of the project's modules. `package` is where a relative import starts."""
        starts = (
            [package] if package else [self.folder, self.folder.parent / "plugins", *self.own.parents] * bool(parts)
        )
        places = (Path(os.path.normpath(each.joinpath(*parts))) for each in starts)
        files = (file for each in places for file in (each / "__init__.py", Path(f"{each}.py")))
        return next(filter(os.path.isfile, files), None)

    def parsed(self, path: Path) -> ast.Module:
        try:
            with warnings.catch_warnings(action="ignore"):
                return ast.parse(path.read_bytes())
        except (OSError, SyntaxError, ValueError):
            return ast.Module([], [])

    def may_import(self, function: str) -> bool:
        """Whether one names both the DAG's file and this function of it."""
        words = [re.compile(rf"\b{re.escape(each)}\b") for each in (self.own.stem, function)]
        return any(all(word.search(text) for word in words) for text in map(_text, self._paths))

    def may_assign(self, attribute: str, modules: Set[str]) -> bool:
        """Whether a module or a package with one of these names assigns this attribute of anything."""
        named = (path for path in self._paths if (path.parent if path.stem == "__init__" else path).stem in modules)
        return any(re.search(rf"\.{attribute}\s*=(?!=)", _text(path)) for path in named)

    @cached_property
    def _paths(self) -> list[Path]:
        paths: list[Path] = []
        for parent, folders, names in os.walk(self.folder):
            folders[:] = [each for each in folders if not each.startswith(".") and each != "site-packages"]
            paths += (Path(parent, name) for name in names if name.endswith(".py"))
        return [path for path in paths if path != self.own]


def _text(path: Path) -> str:
    try:
        return path.read_text("utf-8", errors="replace") if path.is_file() else ""
    except OSError:
        return ""
