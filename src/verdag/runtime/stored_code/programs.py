"""What can be done for the programs that a task starts, which read the real folder whatever Python does."""

import multiprocessing.util
import os
import re
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any

import structlog

from verdag.core.model.wording import first_of
from verdag.dagfiles import project
from verdag.extractor.wrapping import around
from verdag.runtime.stored_code.files import StoredFiles, stamp_of

log = structlog.get_logger(logger_name="task")

_NAMED = 10


class Programs:
    def __init__(self, files: StoredFiles) -> None:
        self._files = files
        self._before: dict[str, object] | None = None  # the files that a program may be writing
        self._stand_ins: set[Path] = set()
        self._has_warned = False
        around(subprocess.Popen, "__init__", self._popen)
        around(os, "system", lambda original, command: original(self._prepared(command)))
        around(
            multiprocessing.util,
            "spawnv_passfds",
            lambda start, path, args, *more: start(path, self._prepared(args), *more),
        )

    def end_attempt(self) -> None:
        """Settings or a query that changed while a program ran are taken for its output, as a database's dump is."""
        changed = (path for path, before in (self._before or {}).items() if stamp_of(path) != before)
        self._files.written.update(map(self._files.names.of, changed))
        self._before, self._has_warned = None, False
        while self._stand_ins:
            self._stand_ins.pop().unlink(missing_ok=True)

    def _popen(self, original: Callable[..., None], popen: Any, args: Any, *more: Any, **options: Any) -> None:
        original(popen, self._prepared(args, options.get("cwd")), *more, **options)

    def _prepared(self, command: Any, cwd: Any = None) -> Any:
        files = self._files
        is_script = {path: project.is_script(path, files.stored(path).stat().st_mode) for path in files.paths()}
        if self._before is None:
            others = (path for path in is_script if not is_script[path] and files.names.of(path) not in files.templates)
            self._before = {path: stamp_of(path) for path in others}
        changed = sorted(filter(files.has_changed, is_script))
        for path in filter(is_script.get, changed):
            command = self._with_stand_in(command, path, cwd)
        if changed and not self._has_warned:
            self._has_warned = True
            names = first_of(list(map(files.names.of, changed)), _NAMED)
            log.warning(
                f"Since the run began, {names} changed. A program that the task starts gets the run's version"
                " of a script that its command names, and other files as they are now."
            )
        return command

    def _with_stand_in(self, command: Any, path: str, cwd: Any) -> Any:
        """The stored script is put beside the real one, so that its neighbours are the real ones."""
        spellings = {path, os.path.realpath(path), os.path.relpath(path, cwd or ".")}
        named = re.compile(rf"(?<![\w./-])((?:\./)?)({'|'.join(map(re.escape, spellings))})(?![\w./-])")
        stand_in = Path(path).with_name(f".verdag-{os.getpid()}-{Path(path).name}")

        def swapped(argument: Any) -> Any:
            if not isinstance(argument, str | Path) or not named.search(str(argument)):
                return argument
            try:
                if stand_in not in self._stand_ins:
                    shutil.copy(self._files.stored(path), stand_in)
                    self._stand_ins.add(stand_in)
            except OSError:  # the folder is read-only or gone, so the script can write nothing beside itself
                return named.sub(lambda _: str(self._files.stored(path)), str(argument))
            return named.sub(lambda found: found[0].removesuffix(Path(found[2]).name) + stand_in.name, str(argument))

        return list(map(swapped, command)) if isinstance(command, list | tuple) else swapped(command)
