"""The names in a file's text that may lead to other files, once a task runs it."""

import re
from pathlib import Path
from typing import NamedTuple

from verdag.dagfiles.project import TEMPLATES, suffix_of

_WORD = re.compile(r"\w+")
_FILE_NAME = re.compile(r"[\w.-]+")
_PATH_PART = re.compile(r"""(?<=/)[\w.-]+|(?<![\w.-])[\w.-]+(?=/)|(?<=['"])[\w.-]+(?=['"])""")
_STRING_OR_COMMENT = re.compile(r'(""".*?"""|\'\'\'.*?\'\'\'|"[^"\n]*"|\'[^\'\n]*\')|#[^\n]*', re.DOTALL)
_IMPORT = re.compile(r"\bfrom +airflow\b.*|\b((?:from +[\w.]+ +)?import\b *(?:\([^)]*|.*))")
_COMPUTED_SUFFIX = re.compile(r"""(?:[}*'"]|%s|\$\w+)(\.\w+)""")
_IMPORTS_BY_NAME = re.compile(r"\b(__import__|import_module|import_string|pkgutil|runpy|spec_from_file_location)\b")
_LISTING = re.compile(r"""\b(?:(rglob|walk|copytree)\(|(?:i?glob|iterdir|listdir|scandir)\()|['"]ls\b""")
_NAMES_WHAT_IT_LISTS = re.compile(r"""['"](?!ls\b)[\w.*/-]*\w[\w.*/-]*['"]""")


class Mentions(NamedTuple):
    imported: frozenset[str] = frozenset()  # the words of its import statements
    quoted: frozenset[str] = frozenset()  # the words and the file names in its strings
    path_parts: frozenset[str] = frozenset()  # those that are a whole string, or stand beside a slash
    suffixes: frozenset[str] = frozenset()  # of names that it computes, as in f"{table}.sql"
    lists_folder: bool = False  # without a name or a pattern on that line, so it may be its own
    lists_tree: bool = False


def mentions_in_file(path: str) -> Mentions:
    suffix = suffix_of(path)
    try:
        text = "" if suffix == ".zip" else Path(path).read_text(encoding="utf-8", errors="replace")
    except OSError:
        return Mentions()
    if suffix in TEMPLATES:  # it can name only another template, in quotes
        names = _FILE_NAME.findall(" ".join(_STRING_OR_COMMENT.findall(text)))
        return Mentions(quoted=frozenset(name for name in names if "." in name))
    strings = text  # all of a script or a settings file may be a path
    if suffix == ".py":
        strings = " ".join(_STRING_OR_COMMENT.findall(text))
        text = _STRING_OR_COMMENT.sub(lambda found: found[1] or "", text)
    suffixes = {each.lower() for each in _COMPUTED_SUFFIX.findall(strings)}
    lines = (line for line in text.splitlines() if not _NAMES_WHAT_IT_LISTS.search(line))
    listings = [found for line in (lines if _LISTING.search(text) else ()) for found in _LISTING.finditer(line)]
    return Mentions(
        frozenset(_WORD.findall(" ".join(_IMPORT.findall(text)))),
        frozenset({*_WORD.findall(strings), *_FILE_NAME.findall(strings)}),
        frozenset((_PATH_PART if suffix == ".py" else _FILE_NAME).findall(strings)),
        frozenset(suffixes | ({".py"} if _IMPORTS_BY_NAME.search(text) else set())),
        bool(listings),
        any(found[1] for found in listings),
    )
