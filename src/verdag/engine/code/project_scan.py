"""Finds the files of a project, and hashes those that are code. Data is only listed.

The DAG folder, `include/`, `plugins/` and `config/` are always read. Any other folder is read only if the code names
it: one that `.airflowignore` hides, one beside the DAG folder, or a package on PYTHONPATH.
"""

import functools
import itertools
import os
import re
import time
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from verdag.airflow_config import airflow_setting
from verdag.core.model import contract
from verdag.core.model.limits import CODE_FILES, NAMED_FOLDER_FILES
from verdag.core.model.runs import Layout
from verdag.dagfiles import discovery, project
from verdag.dagfiles.snapshots import File
from verdag.engine.code.mentions import Mentions, mentions_in_file
from verdag.engine.code.stored_snapshots import Folder

_BESIDE_THE_DAGS = ("../include", "../plugins", "../config")
_RECOUNT_SECONDS = 15 * 60
_DOTTED_PATH = re.compile(r"\w+(\.\w+)+")


@dataclass
class Scan:
    layout: Layout
    in_settings: frozenset[str]  # what Airflow's own settings name, such as the module of an XCom backend
    files: dict[str, File] = field(default_factory=dict)  # code, contracts and ignore files
    listed: dict[str, str] = field(default_factory=dict)  # every file, with the folder that it was found under
    ignored: set[str] = field(default_factory=set)  # data files that .airflowignore hides by their own name
    beside: set[str] = field(default_factory=set)  # folders beside the DAG folder that code names, bar packages
    folders: list[str] = field(default_factory=list)  # all that were read


class Scanner:
    def __init__(self, folder: Folder, airflow_home: Path) -> None:
        self.folder = folder
        self._airflow_home = airflow_home
        self._mentions: dict[str, tuple[File, Mentions]] = {}
        self._too_large: dict[str, float] = {}  # folders, and when to count their files again
        home = folder.root.parent
        self._has_home = folder.root.name == "dags" and home not in (Path("/"), Path.home())

    def scan(self, inputs: Collection[str]) -> Scan:
        """`inputs` are the files that imports are known to read."""
        self.folder.begin()
        scan = Scan(project.layout_of(self._airflow_home), _modules_in_settings())
        ignored = self._read_dag_folder(scan)
        named = map(self._name_of, filter(None, [scan.layout.plugins, scan.layout.config]))
        for top in (*named, *(_BESIDE_THE_DAGS if self.folder.root.name == "dags" else ())):
            self._read(scan, top, CODE_FILES)
        for name in inputs:
            self.add(scan, name, is_input=True)
        self._read_what_code_names(scan, ignored)
        self._mentions = {name: known for name, known in self._mentions.items() if name in scan.files}
        return scan

    def _read_what_code_names(self, scan: Scan, ignored: set[str]) -> None:
        """The code of a folder that is read may name a further one."""
        importable = {each for entry in scan.layout.pythonpath for each in self._entries(self._name_of(entry))}
        optional = ignored | importable | set(self._entries("..") if self._has_home else ())
        imported, named_in_paths, read = set(scan.in_settings), set[str](), set[str]()
        while unread := scan.files.keys() - read:
            read |= unread
            for mentions in (self.mentions(name, scan.files[name]) for name in unread):
                imported |= mentions.imported | (mentions.quoted if ".py" in mentions.suffixes else frozenset())
                named_in_paths |= mentions.path_parts
            for top in sorted(optional):
                base = top.rpartition("/")[2]
                is_imported = base.removesuffix(".py") in imported or any(
                    part.startswith(f"{base}.") for part in (named_in_paths if top in importable else ())
                )
                if is_imported or base in named_in_paths:
                    optional.remove(top)
                    self._read(scan, top, NAMED_FOLDER_FILES)
                    if top.startswith("..") and not (top in importable and is_imported and _is_package(scan, top)):
                        scan.beside.add(top)

    def mentions(self, name: str, file: File) -> Mentions:
        if is_about_code(name):
            return Mentions()
        if not (known := self._mentions.get(name)) or known[0] != file:
            known = self._mentions[name] = file, mentions_in_file(self.folder.path(name))
        return known[1]

    def belongs(self, scan: Scan, name: str) -> bool:
        """Whether an input is the project's. A file such as ~/.netrc must never reach the database."""
        in_home = self._has_home and not name.removeprefix("../").startswith(".")
        return name in scan.listed or project.suffix_of(name) in project.MODULES or in_home or name[:3] != "../"

    def add(self, scan: Scan, name: str, *, is_input: bool = False) -> None:
        """Hashes the file if it is code. What a scan has once hashed stays as it is."""
        if name in scan.files or (is_input and not self.belongs(scan, name)):
            return
        by_name = project.is_source(name) or is_about_code(name) or (is_input and project.is_settings(name))
        if not (by_name or not project.suffix_of(name)) or not (status := self.folder.status(name)):
            return
        stamp = status.st_size, status.st_ctime_ns
        if name.lower().endswith(".zip") and _is_data_archive(self.folder.path(name), *stamp):
            return
        fits = project.fits_code(name, status.st_size) or is_about_code(name)
        if fits and (by_name or project.is_script(name, status.st_mode)) and (file := self.folder.file(name, status)):
            scan.files[name] = file

    def _read_dag_folder(self, scan: Scan) -> set[str]:
        """Gives the folders that are ignored."""
        root, hidden = self.folder.root, set()
        rules_in: dict[str, list[discovery.IgnoreRule]] = {}

        def enter(folder: str, entries: Collection[str]) -> bool:
            rules = rules_in[folder.rpartition("/")[0]] if folder else []
            if rules and discovery.is_ignored(root / folder, True, rules):
                hidden.add(folder)
                return False
            if discovery.IGNORE_FILE in entries and (file := root / folder / discovery.IGNORE_FILE).is_file():
                rules = rules + discovery.read_ignore_rules(file, root)
            rules_in[folder] = rules
            return True

        scan.folders.append("")
        for name in self.folder.walk("", enter):
            scan.listed[name] = ""
            self.add(scan, name)
            rules = rules_in[name.rpartition("/")[0]]
            if rules and name not in scan.files and discovery.is_ignored(root / name, False, rules):
                scan.ignored.add(name)
        return hidden

    def _read(self, scan: Scan, top: str, limit: int) -> None:
        """Of a folder with more files than `limit`, only what imports read is known."""
        path = Path(self.folder.path(top))
        if top in scan.folders or top in scan.listed or not path.exists():
            return
        if not path.is_dir():
            names = [top]
        elif names := self._list(top, limit):
            scan.folders.append(top)
        for name in names:
            scan.listed.setdefault(name, top)
            self.add(scan, name)

    def _list(self, top: str, limit: int) -> list[str]:
        if time.monotonic() >= self._too_large.get(top, 0):
            walk = self.folder.walk(top, lambda folder, _: self.folder.path(folder) != str(self.folder.root))
            if len(names := list(itertools.islice(walk, limit + 1))) <= limit:
                return names
            self._too_large[top] = time.monotonic() + _RECOUNT_SECONDS
        self.folder.unreadable[top] = f"it holds over {limit:,} files"
        return []

    def _entries(self, folder: str) -> Iterable[str]:
        paths = itertools.islice(Path(self.folder.path(folder)).glob("[!.]*"), CODE_FILES)
        names = (self._name_of(str(path)) for path in paths if path.suffix == ".py" or path.is_dir())
        return (name for name in names if name.startswith("..") and not project.LITTER.fullmatch(Path(name).name))

    def _name_of(self, path: str) -> str:
        return os.path.relpath(path, self.folder.root)


def _is_package(scan: Scan, top: str) -> bool:
    return any(name.endswith(".py") and scan.listed.get(name) == top for name in scan.files)


def _modules_in_settings() -> frozenset[str]:
    backends = (("backend", "secrets"), ("secrets_backend", "workers"), ("xcom_backend", "core"))
    values = [value for name, value in os.environ.items() if name.startswith("AIRFLOW__")]
    values += (airflow_setting(*each) or "" for each in backends)
    return frozenset(word for value in values if _DOTTED_PATH.fullmatch(value) for word in value.split(".")[:-1])


@functools.lru_cache(CODE_FILES)
def _is_data_archive(path: str, *_stamp: int) -> bool:
    return project.is_data_archive(path)


def is_about_code(name: str) -> bool:
    """A scan hashes these too, and no version holds them."""
    return name.endswith((discovery.IGNORE_FILE, contract.SUFFIX))
