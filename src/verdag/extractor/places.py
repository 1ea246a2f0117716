"""Which files are the user's, and on which of their lines each DAG and task was made."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from types import CodeType, FrameType
from typing import ClassVar

from .python_versions import count_up_to, line_starts
from .sources import is_users


class Places:
    latest: ClassVar[Places | None] = None  # of the file that this process imports

    def __init__(self, root: Path, file: str, folders: Sequence[Path], checkout: str | None = None) -> None:
        Places.latest = self
        self.root = root
        self.file = file
        self._prefixes = tuple(os.path.join(folder, "") for folder in folders)  # noqa: PTH118
        self._checkout = (os.path.join(checkout, ""),) if checkout else ()  # noqa: PTH118
        self._names: dict[str, str | None] = {}
        # Each object is kept, so that no other can get its id.
        self._made: dict[int, tuple[object, CodeType, int]] = {}
        self._lines: dict[int, list[tuple[int, int | None]]] = {}

    def name_of(self, filename: str) -> str | None:
        """The name of a file of the user's, relative to the DAG folder. None for a library's."""
        if filename not in self._names:
            inside = next((filename[len(each) :] for each in self._prefixes if filename.startswith(each)), "")
            theirs = inside and "site-packages" not in inside
            theirs = theirs or (filename.startswith(self._checkout) and is_users(filename))
            self._names[filename] = os.path.relpath(filename, self.root) if theirs else None
        return self._names[filename]

    def note(self, made: object) -> None:
        """Remember the user's line that is making this, looking past its own constructors."""
        frame: FrameType | None = sys._getframe(1)
        while frame and id(made) not in self._made:
            code = frame.f_code
            its_own = code.co_name == "__init__" and self.name_of(code.co_filename)
            if self.name_of(code.co_filename) and not (its_own and frame.f_locals.get("self") is made):
                # Not `f_lineno`, which reads the whole line table each time: a long file would be quadratic.
                self._made[id(made)] = (made, code, frame.f_lasti)
            frame = frame.f_back

    def of(self, made: object) -> tuple[str, int | None]:
        if id(made) not in self._made:
            return self.file, None
        _, code, offset = self._made[id(made)]
        if id(code) not in self._lines:
            self._lines[id(code)] = line_starts(code)
        lines = self._lines[id(code)]
        line = lines[count_up_to(lines, offset, lambda start: start[0]) - 1][1]
        return self.name_of(code.co_filename) or self.file, line
