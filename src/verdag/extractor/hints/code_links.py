"""What a function's own code shows, and what it leads to."""

from __future__ import annotations

import ast
import re

from ..airflow_names import AirflowSkipException, BaseOperator
from ..python_versions import qualified_name
from . import signs, switches
from .meanings import Definition, Loading, Outside, Scope, Unknown
from .mentions import Use
from .modules import Module
from .names import Names
from .scopes import Import
from .shell import EXIT_99
from .signs import GatedSkip, Links, Members, Sign, is_airflows_own, name_of
from .syntax import dotted
from .values_of import ValuesOf

_TASK_ID = re.compile(r"[\w.-]{1,250}")
_OPERATOR = re.compile(r"\w*(Operator|Sensor)")  # one that a task runs by itself may defer that task
_ANY_MEMBER = {"__dict__", "__getattribute__"}


def code_links(names: Names, scope: Scope) -> Links:
    """Of an installed library only the skips count: its errors and its dynamic calls are its own business."""
    code = _Code(names, scope)
    mentions, links = scope.mentions, code.links
    links.words |= mentions.attributes | set(map(signs.sets, mentions.stores))
    for use in mentions.uses:
        code.read(use)
    for name in mentions.shared & mentions.imports.keys():
        code.read(Use((name,), 1, True, None, ()))
    for keyword in mentions.keywords:
        if keyword.arg == "method_name" and isinstance(keyword.value, ast.Constant):  # where a deferral resumes
            links.words.add(str(keyword.value.value))
    if links.words & signs.SKIPS:  # taken from a module that is known only as a value
        links.skips.append(signs.UNPLACED_SKIP)
    if code.is_projects:
        code.read_statements()
    return links


class _Code:
    def __init__(self, names: Names, scope: Scope) -> None:
        self._names, self._scope, self.links = names, scope, Links()
        self.is_projects = names.is_projects(scope.module.file)

    def read(self, use: Use) -> None:
        meanings = self._names.resolve(self._scope, use.path, is_local=use.is_local)
        if not meanings:
            self.links.words.update(use.path[1:])
        for target, rest in meanings:
            self.links.words.update(rest, signs.of_skipping_others(target))
            if rest == ("task_id",) and issubclass(type(target), BaseOperator):
                continue  # none of that task's code runs
            if type(target) is Outside and signs.of_skipping_others(target):
                self.links.words.update(target.name[-1:])  # as in `SkipMixin.skip`
            if type(target) is Unknown:
                if self.is_projects or "cannot be read" in target.why:
                    self._doubt(target.why, use.line)
            elif type(target) is Outside or not self._is_skip(target):
                self._read_special(target, use)
            else:
                self._skip(use)

    def read_statements(self) -> None:
        mentions, links = self._scope.mentions, self.links
        for target in mentions.loads:
            self._load(target)
        links.words.update(signs.says(text) for text in mentions.texts if _TASK_ID.fullmatch(text))
        if any(map(EXIT_99.search, mentions.texts)):
            links.words.add(signs.SAYS_EXIT_99)
        if any(map(self._is_failure, mentions.raises)):
            links.words.add(signs.RAISES)
        if links.words & _ANY_MEMBER:
            links.words |= {signs.ANY_MEMBER, signs.SETS_ANYTHING}
        if links.words & signs.ENDING_METHODS:
            links.words.add(signs.MAY_END_WELL)
        if "__subclasses__" in links.words:
            self._doubt("lists the subclasses of a class", min((use.line for use in mentions.uses), default=1))
        function = self._scope.function
        for keyword in mentions.keywords:
            if switches.is_switched_on(keyword, passes_on=bool(function and function.__code__.co_name == "__init__")):
                self._add_skip(f"its code gives an operator {keyword.arg}", keyword.lineno)
            elif keyword.arg == "bash_command" and "execute" in links.words:
                self._doubt("runs a BashOperator of its own", keyword.lineno)
        for origin in mentions.called:
            if isinstance(origin, ast.Call) and getattr(origin.func, "attr", "") == "xcom_pull":
                self._doubt("calls what another task returned", origin.lineno)

    def _read_special(self, target: object, use: Use) -> None:
        links, path = self.links, name_of(target)
        name, called = ".".join(path), use.call in self._scope.mentions.called
        if is_airflows_own(target, signs.SKIPS):
            self._skip(use)
        elif path[:1] == ("airflow",) and path[-1] == "exceptions":  # the module as a value
            links.pending.append(Members(set(), {AirflowSkipException.__name__: [AirflowSkipException]}))
        elif not self.is_projects:
            links.targets.append(target)
        elif is_airflows_own(target, signs.NOT_FAILURES) or any(map(_OPERATOR.fullmatch, path[1:])):
            links.words.add(signs.MAY_END_WELL)
            links.targets.append(target)
        elif name in signs.EXITS or name.startswith(signs.HARD_EXITS):
            self._exit(use, is_hard=name not in signs.EXITS)
        elif name in signs.IMPORTS or is_airflows_own(target, {"import_string"}):
            self._import(use)
        elif signs.loads_code(name):
            self._doubt(f"uses `{'.'.join(use.path)}`", use.line)
        elif name in signs.LOOKS_UP:
            self._look_up(use, signs.LOOKS_UP[name], called)
        elif name in signs.LISTS_MEMBERS:
            links.words.add(signs.ANY_MEMBER)
        elif name == "builtins.setattr":
            named = self._argument(use, 1)
            links.words.update([signs.sets(str(each)) for each in named] if named else [signs.SETS_ANYTHING])
        elif path and path[0] in signs.UNPICKLERS and path[-1] in ("load", "loads"):
            links.words.add(signs.TAKES_OBJECTS)
            if called:
                self._doubt("calls what it unpickles", use.line)
        else:
            links.targets.append(target)

    def _argument(self, use: Use, position: int) -> set[object] | None:
        given = use.call.args[position : position + 1] if use.call else []
        return ValuesOf(self._names, self._scope).exactly(given[0]) if given else None

    def _exit(self, use: Use, *, is_hard: bool) -> None:
        """The Task SDK fails a task for any `SystemExit`, but a virtualenv's process may end well by it."""
        codes = self._argument(use, 0) if use.call and use.call.args else {0}
        numbers = {int(each) % 256 if isinstance(each, int) else int(each is not None) for each in codes or ()}
        flags = {
            signs.RAISES: codes is None or numbers - {0, 99},
            signs.MAY_END_WELL: codes is None or is_hard or 0 in numbers,
            signs.EXITS_99: 99 in numbers,
            signs.EXITS_UNKNOWN: codes is None,
        }
        self.links.words.update(flag for flag, holds in flags.items() if holds)

    def _import(self, use: Use) -> None:
        named = self._argument(use, 0)
        if not named or not all(isinstance(each, str) and each[:1].isidentifier() for each in named):
            self._doubt("imports a module whose name is computed", use.line)
            return
        for each in named:
            target = Import(0, tuple(re.split("[.:]", str(each))))
            self._load(target)
            for found, rest in self._names.imported(self._scope, target):
                self.links.words.update((*target.path, *rest))
                if type(found) is Unknown:
                    self._doubt(found.why, use.line)
                elif is_airflows_own(found, {*signs.SKIPS, "exceptions"}):
                    self._doubt("imports Airflow's exceptions by name", use.line)
                else:
                    self.links.targets.append(found)
            self.links.targets += self._own_modules(target)[:1] if use.path == ("__import__",) else []

    def _look_up(self, use: Use, position: int, called: bool) -> None:
        owner = dotted(use.call.args[0]) if use.call and use.call.args and position else ()
        if named := self._argument(use, position):
            for each in named:
                self.links.words.update(str(each).split("."))
                if owner:
                    is_local = any(other.is_local for other in self._scope.mentions.uses if other.path == owner)
                    self.read(Use((*owner, str(each)), use.line, is_local, None, use.conditions))
            return
        owners = [each.target for each in self._names.resolve(self._scope, owner)] if owner else []
        is_outside = owners and all(type(each) is Outside for each in owners)
        if is_outside and not any(name_of(each)[0] in ("airflow", "builtins", "sys", "os") for each in owners):
            return  # such as `getattr(requests, method)`
        self.links.words.add(signs.ANY_MEMBER)
        if called or is_outside:
            self._doubt("calls an attribute whose name is computed", use.line)

    def _own_modules(self, target: Import) -> list[Module]:
        along = self._names.modules.along(self._scope.module.absolute(target), self._scope.module.beside)
        return [each for each in along if self._names.is_projects(each.file)]

    def _load(self, target: Import) -> None:
        self.links.targets += map(Loading, self._own_modules(target))

    def _is_skip(self, target: object) -> bool:
        is_class = type(target) is Definition or issubclass(type(target), type)
        return is_class and any(is_airflows_own(each, signs.SKIPS) for each in self._names.lineage(target))

    def _is_failure(self, raised: tuple[str, ...]) -> bool:
        """An abstract method's `NotImplementedError` is not meant to be reached, and an exit goes by its code."""
        meanings = self._names.resolve(self._scope, raised) if raised else []
        lineage = [each for meaning in meanings for each in self._names.lineage(meaning.target)]
        is_other = any(is_airflows_own(each, signs.SKIPS | signs.NOT_FAILURES) for each in lineage)
        return not is_other and {"NotImplementedError", "SystemExit", *signs.SKIPS}.isdisjoint(raised[-1:])

    def _skip(self, use: Use) -> None:
        function = self._scope.function
        qualified = qualified_name(function).split(".") if function else [""]
        owner = function.__globals__.get(qualified[0]) if function else None
        is_operators = issubclass(type(owner), type) and BaseOperator in getattr(owner, "__mro__", ())
        if is_operators and not self.is_projects and switches.is_behind_a_switch(use.conditions, qualified[-1]):
            return
        needs = switches.attributes_needed(use.conditions)
        self._add_skip("its code can raise AirflowSkipException", use.line)
        if needs and len(qualified) > 1:
            self.links.pending.append(GatedSkip(self.links.skips.pop(), qualified[-2], needs))

    def _add_skip(self, what: str, line: int) -> None:
        rank = signs.IN_PROJECT if self.is_projects else signs.IN_LIBRARY
        self.links.skips.append(Sign(rank, f"{what}, in {self._names.place(self._scope.module.file, line)}"))

    def _doubt(self, what: str, line: int) -> None:
        place = self._names.place(self._scope.module.file, line)
        self.links.doubts.append(Sign(signs.IN_PROJECT, f"its code {what}, in {place}"))
