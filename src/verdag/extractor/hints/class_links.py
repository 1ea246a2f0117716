"""The members of a class, loaded or only read, and which of them run without being named."""

from __future__ import annotations

import ast
import dataclasses
import functools
import re
import sys
from collections import defaultdict

from . import signs
from .code_links import code_links
from .libraries import is_airflows
from .meanings import Definition, Scope
from .mentions import mentions_of
from .modules import globals_of
from .names import Names
from .signs import Links, Members, is_airflows_own, is_special, name_of
from .stand_ins import stand_in_name
from .syntax import dotted
from .top_level import DEFINING, Defining, top_level_of

# Methods that a library may call on any object that it is given, and those that Airflow calls by convention.
_CALLED_UNSEEN = {"read", "readline", "write", "close", "flush", "keys", "items", "get_conn", "execute_complete"}
# Bases that call no method of a subclass by a name that they do not have themselves.
_PLAIN_BASES = {"builtins", "abc", "typing", "enum", "collections"}
_IS_HEAP_TYPE = 1 << 9  # a class without this flag is written in C


class Classes:
    def __init__(self, names: Names) -> None:
        self._names = names
        self.is_read = functools.cache(self._is_read)

    def loaded(self, kind: type, *, left_out: set[str], is_task: bool) -> Links:
        if any(is_airflows_own(each, signs.SKIPS) for each in kind.__mro__):
            return Links(skips=[signs.UNPLACED_SKIP])
        read = [base for base in kind.__mro__ if self.is_read(base)]
        ends = (
            {signs.MAY_END_WELL} if any(is_airflows_own(each, signs.NOT_FAILURES) for each in kind.__mro__) else set()
        )
        ends.update(*(() if is_task else map(signs.of_skipping_others, kind.__mro__)))
        if not read and not is_task:
            return Links(words=ends)
        others = [base for base in kind.__mro__ if base not in read]
        by_name, overridden = defaultdict[str, list[object]](list), set[str]()
        for base in read:
            for name, value in vars(base).items():
                name = re.sub(rf"^_{re.escape(base.__name__.lstrip('_'))}(?=__)", "", name)
                is_hidden = name in overridden and not name.startswith("__")
                for key in {f"super.{name}", *([] if is_hidden else [name])} if name not in left_out else ():
                    by_name[key].append(value)
            overridden |= vars(base).keys()
        calls_any = any(stand_in_name(base) or not _is_plain(name_of(base)) for base in others)
        inherited = {name for base in others for name in vars(base)}
        links = _with_members({base.__name__ for base in read if not is_task}, by_name, inherited, calls_any)
        links.words |= ends
        links.targets += [type(kind), *(base for base in others if stand_in_name(base))]
        return links

    def written(self, target: Definition, node: ast.ClassDef) -> Links:
        lineage = self._names.lineage(target)
        if any(is_airflows_own(each, signs.SKIPS) for each in lineage):
            return Links(skips=[signs.UNPLACED_SKIP])
        methods = [each for each in node.body if isinstance(each, DEFINING) and not _is_validator(each)]
        rest = [*node.bases, *node.keywords, *node.decorator_list, *(each for each in node.body if each not in methods)]
        by_name = defaultdict[str, list[object]](list)
        for method in methods:
            for name in (method.name, f"super.{method.name}"):
                by_name[name].append(Definition(target.module, method))
        bases = [name_of(each) for each in lineage if type(each) is not Definition]
        calls_any = not all(name[-1:] == ("BaseHook",) or (_is_plain(name) and not is_airflows(name)) for name in bases)
        links = _with_members({node.name}, by_name, set(), calls_any)
        scope = Scope(target.module, mentions_of(rest))
        own = code_links(self._names, scope)
        own.words.update(use.path[0] for use in scope.mentions.uses)  # as in `run = _run`
        return dataclasses.replace(own, targets=own.targets + links.targets, pending=own.pending + links.pending)

    def registries(self, scope: Scope, node: Defining) -> list[object]:
        """Where a decorator or a base class of the project's may put it, for other code to find."""
        found: list[object] = []
        paths = (dotted(each.func if isinstance(each, ast.Call) else each) for each in node.decorator_list)
        for target, rest in (each for path in paths if path for each in self._names.resolve(scope, path)):
            if type(target) is Definition:
                inside = Scope(target.module, mentions_of([target.node]))
                found += [target] if rest or inside.mentions.keeps else []
                found += (
                    each.target for path in inside.mentions.keeps if path for each in self._names.resolve(inside, path)
                )
        lineage = self._names.lineage(Definition(scope.module, node)) if isinstance(node, ast.ClassDef) else []
        for base in lineage:
            if type(base) is Definition and isinstance(base.node, ast.ClassDef) and base.node is not node:
                is_told = base.node.keywords or "__init_subclass__" in top_level_of(base.node.body).bindings
                found += [base] if is_told else []
        return found

    def _is_read(self, kind: type) -> bool:
        """A class that was made by a call, such as `type(...)`, names a module that does not have it."""
        namespace, name = globals_of(sys.modules.get(kind.__module__)), name_of(kind)[:-1]
        if stand_in_name(kind) or not kind.__flags__ & _IS_HEAP_TYPE:
            return False
        if self._names.is_projects(namespace.get("__file__")) or kind.__qualname__.partition(".")[0] not in namespace:
            return True
        return self._names.libraries.has_to_be_read(name)


def _with_members(classes: set[str], by_name: dict[str, list[object]], inherited: set[str], calls_any: bool) -> Links:
    """A method counts at once if Python or a base class that is not read may call it."""
    called = [name for name in by_name if calls_any or is_special(name) or name in inherited or name in _CALLED_UNSEEN]
    return Links([each for name in called for each in by_name[name]], pending=[Members(classes, dict(by_name))])


def _is_plain(name: tuple[str, ...]) -> bool:
    return bool(name) and (name[0] in _PLAIN_BASES or is_airflows(name))


def _is_validator(method: Defining) -> bool:
    return any(dotted(each)[1:] in (("validator",), ("default",)) for each in method.decorator_list)
