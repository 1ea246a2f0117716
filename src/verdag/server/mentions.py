"""The names in a file's text that may lead to other files, once a task runs it."""

import re
from pathlib import Path
from typing import NamedTuple

from verdag.project import TEMPLATES, suffix_of

_WORD = re.compile(r"\w+")
_FILE_NAME = re.compile(r"[\w.-]+")
_QUOTED = re.compile(r'""".*?"""|\'\'\'.*?\'\'\'|"[^"\n]*"|\'[^\'\n]*\'', re.DOTALL)
_IMPORT = re.compile(r"\bfrom +airflow\b.*|\b((?:from +[\w.]+ +)?import\b *(?:\([^)]*|.*))")
_COMPUTED_SUFFIX = re.compile(r"""(?:[}*'"]|%s|\$\w+)(\.\w+)""")
_IMPORTS_BY_NAME = re.compile(r"\b(__import__|import_module|import_string|pkgutil|runpy|spec_from_file_location)\b")
_LISTS = re.compile(r"\b(i?glob|rglob|iterdir|listdir|scandir|walk|copytree|ls)\b")


class Mentions(NamedTuple):
    imported: frozenset[str] = frozenset()  # the words of its import statements
    quoted: frozenset[str] = frozenset()  # the words and the file names in its strings
    suffixes: frozenset[str] = frozenset()  # of names that it computes, as in f"{table}.sql"
    lists_folders: bool = False


def mentions_in_file(path: str) -> Mentions:
    suffix = suffix_of(path)
    try:
        text = "" if suffix == ".zip" else Path(path).read_text(encoding="utf-8", errors="replace")
    except OSError:
        return Mentions()
    # All of a script or a settings file may be a path. A template can name only another template, in quotes.
    strings = " ".join(_QUOTED.findall(text)) if suffix in (".py", *TEMPLATES) else text
    if suffix in TEMPLATES:
        return Mentions(quoted=frozenset(name for name in _FILE_NAME.findall(strings) if "." in name))
    suffixes = {each.lower() for each in _COMPUTED_SUFFIX.findall(strings)}
    return Mentions(
        frozenset(_WORD.findall(" ".join(_IMPORT.findall(text)))),
        frozenset({*_WORD.findall(strings), *_FILE_NAME.findall(strings)}),
        frozenset(suffixes | ({".py"} if _IMPORTS_BY_NAME.search(text) else set())),
        bool(_LISTS.search(text)),
    )
