"""Leads from a function, a class, a module or any other value to the code that it holds."""

from __future__ import annotations

import ast
import dataclasses
import gc
import logging
from collections import defaultdict
from types import BuiltinFunctionType, CodeType, FrameType, FunctionType, ModuleType
from typing import Any

from ..airflow_names import DAG, BaseOperator, MappedOperator, PlainXComArg, TaskGroup
from . import signs
from .class_links import Classes
from .code_links import code_links
from .libraries import is_airflows, is_well_known
from .meanings import Definition, Loading, Outside, Scope, Unknown
from .mentions import mentions_of
from .modules import Module, globals_of, module_of
from .names import Names
from .signs import Links, Members, Sign, is_special, name_of
from .stand_ins import MARK, given_to_stand_in, is_setting, is_value, stand_in_name

# These lead to everything in the process, and to nothing that the task runs.
_DEAD_ENDS = (DAG, TaskGroup, PlainXComArg, logging.Logger, logging.Handler, FrameType, CodeType, Outside)
_CONTAINERS = frozenset({dict, list, tuple, set, frozenset})
_WIDE = 100  # items


@dataclasses.dataclass(frozen=True)
class AsTask:
    """An operator's class as a task runs it. The constructor of a task that is not mapped has already run."""

    kind: type
    is_built: bool


@dataclasses.dataclass(frozen=True)
class Words:
    """Names that are mentioned outside Python code, in a template."""

    names: frozenset[str]


KEYED_BY_VALUE = (Words, Definition, Loading, Module, AsTask, Unknown)


class Linker:
    def __init__(self, names: Names) -> None:
        self._names = names
        self._classes = Classes(names)

    def links(self, target: Any) -> Links:
        """Goes by `type`, because `isinstance` would wake a lazy proxy."""
        kind = type(target)
        if kind in _CONTAINERS:
            return Links(_inside(target))
        if kind in (FunctionType, BuiltinFunctionType) and (held := _held_as_a_value(".".join(name_of(target)))):
            return held
        if kind is FunctionType:
            return self._function(target)
        if kind is Loading:
            return self._loading(target.module)
        if kind is Definition:
            if isinstance(target.node, ast.ClassDef):
                links = self._classes.written(target, target.node)
            else:
                links = code_links(self._names, Scope(target.module, mentions_of([target.node])))
            links.words.add(signs.reaches(target))
            return links
        if kind is Module:
            return self._written_module(target)
        if kind is AsTask:
            return self._classes.loaded(target.kind, left_out={"__init__"} if target.is_built else set(), is_task=True)
        if kind is Words:
            return Links(words=set(target.names))
        if kind is Unknown:
            return Links(doubts=[Sign(signs.UNPLACED, f"its code {target.why}")])
        if issubclass(kind, _DEAD_ENDS):
            return Links()
        if name := stand_in_name(target):
            # The name of a value goes on with the arguments that made it, which may be secret.
            named = tuple(name.split("."))[: 2 if is_value(target) and not name.startswith("airflow.") else None]
            return Links([*([] if is_setting(target) else [self._names.missing(named)]), given_to_stand_in(target)])
        if issubclass(kind, type):
            return self._classes.loaded(target, left_out=set(), is_task=False)
        if issubclass(kind, ModuleType):
            return self._loaded_module(globals_of(target))
        if issubclass(kind, (BaseOperator, MappedOperator)):  # another task, whose code runs only if it is asked to
            code = [kind, vars(target).get("python_callable") if issubclass(kind, BaseOperator) else None]
            return Links(pending=[Members(set(), dict.fromkeys(("execute", "poke", "python_callable"), code))])
        return Links([kind, *held_by(target)])

    def _function(self, function: FunctionType) -> Links:
        code, held = function.__code__, held_by(function.__defaults__, function.__kwdefaults__, vars(function))
        module = module_of(function.__globals__, code.co_filename)
        if code.co_filename.endswith("decorators/condition.py") and is_airflows(module.name):
            return Links(skips=[Sign(signs.DECLARED, "it has run_if or skip_if")])
        if type(decorator := vars(function).get(MARK)) is str:  # it wraps a function for a missing decorator
            held.append(self._names.missing(tuple(decorator.split("."))))
        if code.co_filename.startswith("<"):  # Python writes the special methods of a dataclass from a text
            is_read = not is_special(function.__name__) and not self._is_installed(function.__globals__)
        else:
            is_read = self._names.is_projects(code.co_filename) or self._names.libraries.has_to_be_read(module.name)
        if not is_read:
            return Links(held + held_by(*function.__closure__ or ()))
        if not (nodes := self._names.syntax.definitions(code)):
            return Links(held, doubts=[Sign(signs.IN_PROJECT, f"the source of `{code.co_name}` cannot be read")])
        mentions = self._names.mentions(nodes[0]) if len(nodes) == 1 else mentions_of(nodes, is_loaded=True)
        links = code_links(self._names, Scope(module, mentions, function))
        links.targets += held
        return links

    def _is_installed(self, namespace: dict[str, Any]) -> bool:
        file = namespace.get("__file__")
        return not self._names.is_projects(file) if file else is_well_known(module_of(namespace, "").name)

    def _loaded_module(self, namespace: dict[str, Any]) -> Links:
        if self._is_installed(namespace):
            name = module_of(namespace, "").name
            return Links([*self._names.modules.along(name)[-1:]] if self._names.libraries.has_to_be_read(name) else [])
        by_name = {name: [value] for name, value in namespace.items() if not is_special(name)}
        return Links([namespace.get("__getattr__")], pending=[Members(set(), by_name)])

    def _written_module(self, module: Module) -> Links:
        if (top := self._names.top_level(module)) is None:
            return Links([Unknown(f"uses `{'.'.join(module.name)}`, whose source cannot be read")])
        scope, by_name = Scope(module, mentions_of([])), {}
        for name in [*top.bindings, *self._names.modules.children(module)]:
            by_name[name] = [each.target for each in self._names.resolve(scope, (name,))]
        stars = [each.target for star in top.stars for each in self._names.imported(scope, star)]
        return Links([*by_name.get("__getattr__", ()), *stars], pending=[Members(set(), by_name)])

    def _loading(self, module: Module) -> Links:
        if (top := self._names.top_level(module)) is None:
            return Links([module])
        scope = Scope(module, mentions_of(top.runs))
        links = code_links(self._names, scope)
        registered = defaultdict[str, list[object]](list)
        for node in top.definitions:
            if registries := self._classes.registries(scope, node):
                words = (signs.reaches(each) for each in registries if type(each) is Definition)
                for word in {signs.ANY_REGISTRY, *words}:
                    registered[word].append(Definition(module, node))
        links.pending += [Members(set(), dict(registered))] if registered else []
        return links


def held_by(*values: object) -> list[object]:
    """What these values hold, but for numbers, texts and containers of those, which the collector does not track."""
    return list(filter(gc.is_tracked, gc.get_referents(*values)))


def _inside(container: object) -> list[object]:
    """A wide container is mostly data, so those inside it are opened here, and get no result of their own."""
    level = held_by(container)
    if len(level) < _WIDE:
        return level
    found, seen = [], {id(container)}
    while level:
        found += [each for each in level if type(each) not in _CONTAINERS]
        inner = {id(each): each for each in level if type(each) in _CONTAINERS and id(each) not in seen}
        seen.update(inner)
        level = held_by(*inner.values())
    return found


def _held_as_a_value(name: str) -> Links | None:
    """As in `partial(import_module, name)`, where it cannot be seen what the function is called with."""
    if name in signs.IMPORTS or signs.loads_code(name) or name.endswith(".import_string"):
        return Links([Unknown(f"uses `{name}`")])
    if name in signs.EXITS or name.startswith(signs.HARD_EXITS):
        return Links(words={signs.RAISES, signs.MAY_END_WELL, signs.EXITS_UNKNOWN})
    return None
