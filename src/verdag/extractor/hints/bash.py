"""How a Bash command can end, with the project's scripts that it runs. Other programs are taken not to exit with 99."""

from __future__ import annotations

import functools
import os
import re
from dataclasses import dataclass, replace
from pathlib import Path

from ..places import Places
from . import signs
from .commands import FALSE, exit_code, is_condition, is_pattern, without_prefix
from .libraries import is_well_known
from .meanings import Loading
from .modules import SCRIPT, Module
from .names import Names
from .programs import Programs
from .reach import Reach
from .shell import COMPUTED, EXIT_99, Command, commands_in, is_computed
from .syntax import content

_SHELLS = {"bash", "sh", "zsh", "dash", "ksh", "source", "."}
_INTERPRETER = re.compile(r"python[\d.]*|node|ruby|perl|Rscript|php")
_SCRIPT = re.compile(r".*\.(sh|bash|py|js|rb|pl|R|php)")
_IN_BIN = re.compile(r"(^|/)s?bin/[^/]+$")
_FILE_TOOLS = {"rm", "cp", "mv", "ls", "cat", "echo", "printf", "chmod", "touch", "git", "grep", "sed", "tar", "zip"}
_ENVIRONMENT = re.compile(r"(.*/)?(activate|\.\w*rc|\.?\w*profile|[\w.]*\.env|conda\.sh)")
_OF_THE_SYSTEM = re.compile(r"(/usr(/local)?)?/s?bin/[^/]+")
_CHECKS = {"test", "[", "[[", *FALSE}
_LARGEST = 1_000_000  # bytes


@dataclass
class Endings:
    skip: str | None = None
    doubt: str | None = None
    can_fail: bool = False
    always_fails: bool = False
    programs: frozenset[str] = frozenset()  # those that it starts by a name, or by a path that is not here
    sets_path: bool = False

    def add(self, other: Endings) -> None:
        self.skip, self.doubt = self.skip or other.skip, self.doubt or other.doubt
        self.can_fail |= other.can_fail
        self.programs |= other.programs
        self.sets_path |= other.sets_path


class Bash:
    def __init__(self, names: Names, reach: Reach, places: Places) -> None:
        self._names, self._reach, self._root = names, reach, places.root
        self._named = functools.cache(Programs(places).named)
        self._open: list[str] = []  # the scripts that are being read, since one may run itself
        self._scripts = functools.cache(self._script)
        self._of_text = functools.cache(self._endings)

    def endings(self, text: str, folder: str | None, *, sets_path: bool) -> Endings:
        """A program that may be installed may also be the project's script of that name."""
        found, before = Endings(sets_path=sets_path), None
        found.add(self._of_text(text, folder))
        while before != found:
            before = replace(found)
            for program in sorted(found.programs):
                for path in self._named(program.rpartition("/")[2], anywhere=found.sets_path or "/" in program):
                    found.add(self._scripts(path, folder, None))
        return found

    def _endings(self, text: str, folder: str | None, what: str = "its command") -> Endings:
        """`folder` is where it runs, if that is known."""
        found = Endings(sets_path=bool(re.search(r"\bPATH\+?=", text)))
        if EXIT_99.search(re.sub(r"(?m)^\s*#.*", "", text)):
            found.skip = f"{what} can exit with 99"
        if (commands := commands_in(text)) is None:
            found.doubt = f"{what} cannot be parsed"
        for index, command in enumerate(commands or ()):
            words = without_prefix(command.words)
            after = (commands or [])[index + 1 : index + 2]
            if words[:1] == ["cd"]:
                folder = self._path(words[-1], folder, must_exist=False)
            elif words[:1] == ["exit"]:
                found.add(_exit(words[1:], text, what))
            elif words and words[0] in _CHECKS:
                is_excused = any(each.before == "||" for each in after) or is_condition(commands or [], index)
                found.can_fail |= not is_excused
            elif words and not is_pattern(command, after):
                found.add(self._run(command._replace(words=words), folder, what))
        return found

    def _run(self, command: Command, folder: str | None, what: str) -> Endings:
        program, *given = command.words
        name = program.rpartition("/")[2]
        if is_computed(name) or name == "eval":
            return Endings(doubt=f"{what} is computed when it runs")
        if name not in _SHELLS and not _INTERPRETER.fullmatch(name):
            is_installed = _IN_BIN.search(program) and not self._path(program, folder)
            is_script = _SCRIPT.fullmatch(name) or ("/" in program and not is_installed)
            if is_script:
                return self._file(program, folder, None, what)
            # Another program, such as `flock` or `spark-submit`, may run a script that it is given.
            given = given if name not in _FILE_TOOLS else []
            found = Endings(programs=frozenset([program, *filter(_IN_BIN.search, given)]))
            for word in given:
                if _SCRIPT.fullmatch(word) and self._path(word, folder):
                    found.add(self._file(word, folder, None, what))
            return found
        for index, word in enumerate(given):
            value = given[index + 1] if index + 1 < len(given) else COMPUTED
            if re.fullmatch(r"-[a-z]*c", word) or (word == "-e" and name not in _SHELLS):
                return self._inline(name, value, folder, what)
            if word == "-m" and name.startswith("python"):
                return self._module(value, folder, what)
            if not word.startswith(("-", "+")) and not (index and re.fullmatch(r"-[a-z]*o|-[WX]", given[index - 1])):
                is_environment = _ENVIRONMENT.fullmatch(word) and not self._path(word, folder)
                return Endings() if is_environment and name in _SHELLS else self._file(word, folder, name, what)
        if command.heredoc:
            return self._inline(name, command.heredoc[0], folder, what)
        is_question = given and all(each in ("--version", "-V", "--help") for each in given)
        return Endings(doubt=None if is_question else f"{what} runs what `{name}` is given to read")

    def _inline(self, interpreter: str, code: str, folder: str | None, what: str) -> Endings:
        if interpreter in _SHELLS:
            return self._of_text(code, folder, what)
        imported = re.findall(r"(?:^|[;\n])\s*(?:from|import)\s+(\w+)", code)
        is_plain = all(is_well_known((name,)) for name in imported) and not is_computed(code[:1])
        if not is_plain or re.search(r"[Ee]xit\((?!\d*\))", code):
            return Endings(doubt=f"{what} gives `{interpreter}` code that is not followed")
        return Endings(can_fail=bool(re.search(r"\b(raise|assert)\b|[Ee]xit\((?!99)[1-9]", code)))

    def _module(self, name: str, folder: str | None, what: str) -> Endings:
        parts = tuple(name.split("."))
        along = self._names.modules.along((*parts, "__main__"), folder) if not is_computed(name) else []
        if len(along) >= len(parts) and self._names.is_projects(along[-1].file):
            return self._python(Module((*along[-1].name[:-1], *SCRIPT), along[-1].file, (), folder))
        is_known = is_well_known(parts) or len(along) >= len(parts)
        return Endings(doubt=None if is_known else f"{what} runs the module `{_shown(name)}`, which cannot be found")

    def _file(self, word: str, folder: str | None, interpreter: str | None, what: str) -> Endings:
        if not (path := self._path(word, folder)):
            return Endings(doubt=f"{what} runs `{_shown(word)}`, which cannot be read")
        if path in self._open:
            return Endings(doubt=None if path == self._open[-1] else f"{what} runs a script that runs it in turn")
        return self._scripts(path, folder, interpreter)

    def _script(self, path: str, folder: str | None, interpreter: str | None) -> Endings:
        what = f"the script {self._names.file_name(path)}"
        source = content(path) if Path(path).stat().st_size < _LARGEST else None
        if source is None or b"\0" in source or len(self._open) > 50:
            return Endings(doubt=f"{what} cannot be read")
        text = source.decode("utf-8-sig", "replace").replace("\r\n", "\n")
        if interpreter is None:
            named = _INTERPRETER.search(text.partition("\n")[0]) if text.startswith("#!") else None
            interpreter = named[0] if named else "python" if path.endswith(".py") else "sh"
        if interpreter.startswith("python"):
            found = self._python(Module(SCRIPT, path, (), str(Path(path).parent)))
            is_written = re.search(r"[Ee]xit\((\w+ ?= ?)?99\b", text)  # as in `typer.Exit(99)`
            found.add(Endings(skip=f"{what} can exit with 99" if is_written else None))
            return found
        if interpreter not in _SHELLS:
            return Endings(f"{what} can exit with 99" if EXIT_99.search(text) else None, f"{what} is not followed")
        self._open.append(path)
        try:
            return self._endings(text, folder, what)
        finally:
            self._open.pop()

    def _python(self, script: Module) -> Endings:
        """The skip exception does not leave a process, so only the exit code counts."""
        found, what = self._reach.of([Loading(script)]), f"the script {self._names.file_name(script.file)}"
        every = self._reach.with_every_member(found) if self._reach.has(found, signs.ANY_MEMBER) else found
        is_unknown = self._reach.has(every, signs.EXITS_UNKNOWN) or (
            every != found and self._reach.has(every, signs.EXITS_99)
        )
        doubt = f"{what} exits with a code that is computed" if is_unknown else None
        return Endings(
            f"{what} can exit with 99" if self._reach.has(found, signs.EXITS_99) else None,
            doubt or (f"{what} is not followed: {found.doubt.reason}" if found.doubt else None),
            self._reach.has(found, signs.RAISES),
        )

    def _path(self, word: str, folder: str | None, *, must_exist: bool = True) -> str | None:
        """A path into some deployment's `dags` folder is taken to mean the same file of this project."""
        _, dags, inside = f"{folder or ''}/{word}/".rpartition("/dags/")
        paths = [os.path.join(folder or "", word)]  # noqa: PTH118
        paths += [f"{base}/{inside}" for base in (self._root, self._root / "dags")] if dags else []
        for path in (os.path.normpath(each) for each in paths if each.startswith("/") and not is_computed(each)):
            is_projects = self._names.is_projects(path) and not _OF_THE_SYSTEM.fullmatch(path)
            if is_projects and (os.path.isfile if must_exist else os.path.isdir)(path):
                return path
        return None if must_exist else paths[0]


def _exit(given: list[str], text: str, what: str) -> Endings:
    """A variable is followed to what the same text assigns to it."""
    values = given[:1] or ["$?"]
    if variable := re.fullmatch(r"\$\{?(\w+)\}?", values[0]):
        values = re.findall(rf"\b{variable[1]}=[\"']?([^\s;\"']*)", text) or values
    codes = [exit_code(each) for each in values if each != "$?"]
    skip = f"{what} can exit with 99" if 99 in codes else None
    doubt = f"{what} exits with a code that is computed" if None in codes else None
    return Endings(skip, doubt, any(code not in (0, 99) for code in codes) or (bool(given) and "$?" in values))


def _shown(word: str) -> str:
    """Only the last part of a path, which is the same on every machine."""
    return re.sub("[\ue000-\ue002]", "…", word.rpartition("/")[2])
