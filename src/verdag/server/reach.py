"""Which files of a folder count as a DAG file's code, so that a change to one is a new version of its DAGs.

What an import reads is known. What a task will read or import once it runs is not, so this goes by
names and errs on the side of too many: code reaches each file whose name, extension or folder it
mentions, and all of them if it lists folders or imports by a computed name. Another DAG file is
reached only by importing or running it.
"""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from verdag.discovery import IGNORE_FILE
from verdag.model import contract
from verdag.model.limits import MIB
from verdag.snapshots import Manifest

_WORD = re.compile(r"\w+")
_IMPORT_OR_SCRIPT = re.compile(r"\bfrom +airflow\b.*|\b((?:from +[\w.]+ +)?_*import\w* *(?:\([^)]*|.*)|\w+\.py\b)")
_SEARCHING = {"glob", "iglob", "rglob", "iterdir", "listdir", "scandir", "walk"}
_IMPORTING = {"__import__", "import_module", "import_string", "pkgutil", "runpy", "spec_from_file_location"}
_MAY_NAME_FILES = {
    "",
    ".py",
    ".sh",
    ".bash",
    ".sql",
    ".j2",
    ".jinja",
    ".yaml",
    ".yml",
    ".json",
    ".toml",
    ".ini",
    ".cfg",
}


class _Mentions(NamedTuple):
    files: set[str]
    variables: set[str]


class Reach:
    def __init__(self, root: Path, manifest: Manifest, dag_files: Collection[str]) -> None:
        self._root = root
        self._manifest = manifest
        self._mentions: dict[str, _Mentions] = {}
        self._environment = dict(os.environ)
        self._helpers: defaultdict[str, list[str]] = defaultdict(list)
        self._dag_files: defaultdict[str, list[str]] = defaultdict(list)
        for name in manifest.files:
            path = PurePosixPath(name)
            if name in dag_files:
                self._dag_files[_key(path.parent.name if path.stem == "__init__" else path.stem)].append(name)
            elif path.name != IGNORE_FILE and not name.endswith(contract.SUFFIX):
                keys = map(_key, [path.stem, path.suffix, *path.parent.parts])
                for word in {*keys, *_SEARCHING, *(_IMPORTING if path.suffix == ".py" else ())}:
                    self._helpers[word].append(name)

    def of(self, files: Iterable[str]) -> set[str]:
        """These files and all that they lead to."""
        reached = set(files)
        edge = set(reached)
        while edge := {name for file in edge for name in self._mentioned_in(file).files} - reached:
            reached |= edge
        return reached

    def variables(self, files: Iterable[str]) -> list[tuple[str, str]]:
        """The environment variables that these files mention, with their values."""
        names = {name for file in files for name in self._mentioned_in(file).variables}
        return [(name, ascii(self._environment[name])) for name in sorted(names)]

    def _mentioned_in(self, file: str) -> _Mentions:
        if file not in self._mentions:
            text = self._text(file)
            words, imported = set(_WORD.findall(text)), _WORD.findall(" ".join(_IMPORT_OR_SCRIPT.findall(text)))
            files = {
                *(name for word in words for name in self._helpers.get(word, ())),
                *(name for word in imported for name in self._dag_files.get(word, ())),
            }
            self._mentions[file] = _Mentions(files, (words - {"_"}) & self._environment.keys())
        return self._mentions[file]

    def _text(self, file: str) -> str:
        listed = self._manifest.files.get(file)
        if not listed or listed.size > 4 * MIB or PurePosixPath(file).suffix not in _MAY_NAME_FILES:
            return ""
        return (self._root / file).read_text(encoding="utf-8", errors="replace")


def _key(name: str) -> str:
    return max(_WORD.findall(name), key=len, default="")
