"""What a task of another user must be able to read. What lies in Verdag's home is copied, so that stays closed."""

import os
import stat
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from verdag.core.model import impersonation
from verdag.core.model.runs import Code
from verdag.dagfiles.project import layout_of, path_of
from verdag.dagfiles.snapshots import WRITE_MARKS, mark_name, project_name
from verdag.extractor.records import LOCAL_SETTINGS
from verdag.settings import Settings


def outside_home(code: Code) -> Code:
    """A bundle's checkout is in the home, so the user works in a copy of it, as in a worker's scratch folder."""
    if code.scratch or not (code.bundle and code.bundle.snapshot):
        return code
    root = Path(code.root)
    checkout = next((each for each in (root, *root.parents) if each.name == code.bundle.snapshot), None)
    return replace(code, scratch=str(checkout)) if checkout else code


def needed_paths(code: Code, settings: Settings) -> list[str]:
    """Without these, the task would run with other code or settings than its DAG was compiled with."""
    layout = layout_of(settings.airflow_home)
    config = os.environ.get("AIRFLOW_CONFIG") or settings.airflow_home / "airflow.cfg"
    paths = [config, layout.plugins, layout.config, *(f"{each}/{LOCAL_SETTINGS}.py" for each in layout.pythonpath)]
    if not code.scratch:
        homes = ("", "../") if Path(code.root).name == "dags" else ("",)
        beside = (path_of(code.root, f"{home}{name}") for home in homes for name in ("plugins", "config"))
        paths = [code.root, Path(code.root, code.file), *paths, *beside]
    return [str(path) for path in paths if path and os.path.exists(path)]  # noqa: PTH110 (it raises nothing)


def stored_paths(code: Code) -> dict[str, str]:
    """Where each file of the stored version is in the real project, if this machine has that."""
    names = _files_in(Path(code.copy)) if code.copy and not code.scratch else ()
    return {name: path_of(code.root, project_name(name)) for name in names}


def copies(code: Code, withheld: set[str]) -> dict[str, dict[str, impersonation.CopiedFile]]:
    """What the user may not read in the project is not handed over as stored code either."""
    folders = {each: _read(Path(each), lambda name: name not in withheld) for each in (code.copy, code.scratch) if each}
    if code.copy and not code.scratch:
        marks = {mark_name(code.root, project_name(name)) for name in folders[code.copy]}
        folder = Path(code.copy).with_name(WRITE_MARKS)
        folders[str(folder)] = _read(folder, marks.__contains__)
    return folders


def _files_in(folder: Path) -> Iterator[str]:
    for parent, _, names in os.walk(folder):
        yield from (os.path.relpath(f"{parent}/{name}", folder) for name in names)


def _read(folder: Path, is_wanted: Callable[[str], bool]) -> dict[str, impersonation.CopiedFile]:
    files = {}
    for name in filter(is_wanted, _files_in(folder)):
        with suppress(FileNotFoundError):  # a task has just removed it from the scratch folder
            if stat.S_ISREG((status := (folder / name).lstat()).st_mode) and "__pycache__" not in name:
                content = (folder / name).read_bytes()
                files[name] = impersonation.CopiedFile(content, status.st_mode & 0o777, status.st_mtime_ns)
    return files
