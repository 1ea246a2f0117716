"""Which files a DAG file's versions hold, and which data remote workers are sent.

What an import reads is known. What a task will load once it runs is not, so that goes by the names in the code. A
file that this misses is in no version, and a task sees it as it is now, which is what Airflow does with every file.
"""

import posixpath
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

from verdag.dagfiles.project import is_settings, suffix_of
from verdag.engine.code.project_scan import Scan, Scanner, is_about_code

_PRIVATE = ("airflow.cfg", ".env")  # these hold credentials, and go only where an import reads them


class VersionInputs:
    def __init__(self, scanner: Scanner, scan: Scan, dag_files: Collection[str]) -> None:
        self._scanner, self._scan = scanner, scan
        self._leads_to: dict[str, set[str]] = {}
        self._by_import: defaultdict[str, list[str]] = defaultdict(list)
        self._by_string: defaultdict[str, list[str]] = defaultdict(list)
        self._by_suffix: defaultdict[str, list[str]] = defaultdict(list)
        for name in scan.files:
            if is_settings(name) or is_about_code(name):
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
        reached = {name for name in inputs if name in self._scan.files and not is_about_code(name)} | self._of_settings
        edge = set(reached)
        while edge := {name for file in edge for name in self._named_in(file)} - reached:
            reached |= edge
        return reached

    def _named_in(self, file: str) -> set[str]:
        if file not in self._leads_to:
            mentions = self._scanner.mentions(file, self._scan.files[file])
            self._leads_to[file] = {
                *(name for word in mentions.imported for name in self._by_import.get(word, ())),
                *(name for word in mentions.quoted for name in self._by_string.get(word, ())),
                *(name for suffix in mentions.suffixes for name in self._by_suffix.get(suffix, ())),
            }
        return self._leads_to[file]


def needed_by_workers(scanner: Scanner, scan: Scan) -> Iterator[str]:
    """All code, and the data that code names, or may find by its extension, by its folder or by a listing."""
    every = {name: scanner.mentions(name, file) for name, file in scan.files.items()}
    quoted = frozenset().union(*(each.quoted for each in every.values()))
    parts = frozenset().union(*(each.path_parts | each.imported for each in every.values()))
    suffixes = frozenset().union(*(each.suffixes for each in every.values()))
    listed = {posixpath.dirname(name) for name, each in every.items() if each.lists_folder}
    trees = tuple(f"/{posixpath.dirname(name)}/".replace("//", "/") for name, each in every.items() if each.lists_tree)
    # A helper that lists a folder is often given the DAG folder.
    listed |= {""} if listed else set()
    yield from (name for name in scan.files if not is_about_code(name))
    for name, top in scan.listed.items():
        folder, base = posixpath.split(name)
        if name in scan.files or base in _PRIVATE:
            continue
        folders = [each for each in folder.split("/") if each != ".."]
        by_its_folder = (
            not parts.isdisjoint(folders[1:] if top == "../include" and not listed else folders)
            or folder in listed
            or (not top and f"/{name}".startswith(trees))
        )
        by_its_name = suffix_of(base) in suffixes or (posixpath.splitext(base)[0] in parts and name not in scan.ignored)
        if base in quoted or (top not in scan.beside and (by_its_name or (by_its_folder and name not in scan.ignored))):
            yield name
