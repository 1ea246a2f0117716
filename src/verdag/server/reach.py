"""Which files a DAG file's versions hold, and which data remote workers are sent.

What an import reads is known. What a task will load once it runs is not, so that goes by the names in the code. A
file that this misses is in no version, and a task sees it as it is now, which is what Airflow does with every file.
"""

import posixpath
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

from verdag.project import is_settings, suffix_of
from verdag.server.mentions import Mentions
from verdag.server.project_scan import Scan, Scanner, is_code_file

_PRIVATE = ("airflow.cfg", ".env")  # these hold credentials, and go only where an import reads them


class Reach:
    def __init__(self, scanner: Scanner, scan: Scan, dag_files: Collection[str]) -> None:
        self._scanner, self._scan = scanner, scan
        self._leads_to: dict[str, set[str]] = {}
        self._by_import: defaultdict[str, list[str]] = defaultdict(list)
        self._by_string: defaultdict[str, list[str]] = defaultdict(list)
        self._by_suffix: defaultdict[str, list[str]] = defaultdict(list)
        for name in scan.files:
            if is_settings(name) or not is_code_file(name):
                continue
            folder, base = posixpath.split(name)
            stem = posixpath.basename(folder) if base == "__init__.py" else posixpath.splitext(base)[0]
            self._by_string[base].append(name)
            if suffix_of(name) == ".py":
                self._by_import[stem].append(name)
            if name not in dag_files:  # its stem is likely to be a DAG id, which other files mention
                self._by_string[stem].append(name)
                self._by_suffix[suffix_of(name)].append(name)
        self._of_settings = {name for word in scan.in_settings for name in self._by_import.get(word, ())}
        self._of_settings.difference_update(dag_files)

    def of(self, inputs: Iterable[str]) -> set[str]:
        """The code among these files, and all that it leads to."""
        reached = {name for name in inputs if name in self._scan.files and is_code_file(name)} | self._of_settings
        edge = set(reached)
        while edge := {name for file in edge for name in self._named_in(file)} - reached:
            reached |= edge
        return reached

    def _named_in(self, file: str) -> set[str]:
        if file not in self._leads_to:
            mentions = self._scanner.mentions(file, self._scan.files[file])
            found = zip((self._by_import, self._by_string, self._by_suffix), mentions, strict=False)
            self._leads_to[file] = {name for index, words in found for word in words for name in index.get(word, ())}  # type: ignore[attr-defined]
        return self._leads_to[file]


def needed_by_workers(scanner: Scanner, scan: Scan) -> Iterator[str]:
    """All code, and the data that code names, or may find by its folder, by its extension or by a listing."""
    every = [scanner.mentions(name, file) for name, file in scan.files.items()]
    code = Mentions(
        frozenset().union(*(each.imported for each in every)),
        frozenset().union(*(each.quoted for each in every)),
        frozenset().union(*(each.suffixes for each in every)),
        any(each.lists_folders for each in every),
    )
    yield from filter(is_code_file, scan.files)
    for name, top in scan.listed.items():
        *folders, base = name.removeprefix("../include/").split("/")
        if name in scan.files or base in _PRIVATE:
            continue
        may_be_found = (
            code.lists_folders
            or posixpath.splitext(base)[0] in code.quoted
            or suffix_of(base) in code.suffixes
            or any(folder in code.quoted or folder in code.imported for folder in folders if folder != "..")
        )
        if base in code.quoted or (may_be_found and name not in scan.ignored and top not in scan.beside):
            yield name
