"""Leads from a function, a class, a module or any other value to the code that it holds."""

import ast
import dataclasses
import functools
import gc
import logging
import re
import sys
from collections import defaultdict
from types import CodeType, FrameType, FunctionType, ModuleType
from typing import Any

from airflow.sdk import DAG, BaseOperator, TaskGroup
from airflow.sdk.definitions.mappedoperator import MappedOperator
from airflow.sdk.definitions.xcom_arg import PlainXComArg

from verdag.runtime.compiler.hints import signs
from verdag.runtime.compiler.hints.code_links import Loading, code_links
from verdag.runtime.compiler.hints.libraries import is_airflows, is_well_known
from verdag.runtime.compiler.hints.mentions import mentions_of
from verdag.runtime.compiler.hints.modules import Module, globals_of, module_of
from verdag.runtime.compiler.hints.names import Definition, Names, Outside, Scope, Unknown, missing
from verdag.runtime.compiler.hints.signs import Links, Members, Sign, is_airflows_own, name_of
from verdag.runtime.compiler.hints.stand_ins import MARK, given_to_stand_in, is_setting, stand_in_name
from verdag.runtime.compiler.hints.syntax import dotted
from verdag.runtime.compiler.hints.top_level import Defining, top_level_of

# These lead to everything in the process, and to nothing that the task runs.
_DEAD_ENDS = (DAG, TaskGroup, PlainXComArg, logging.Logger, logging.Handler, FrameType, CodeType, Outside)
_CONTAINERS = (dict, list, tuple, set, frozenset)
# Methods that a library may call on any object that it is given, and those that Airflow calls by convention.
_CALLED_UNSEEN = {"read", "readline", "write", "close", "flush", "keys", "items", "get_conn", "execute_complete"}
# Bases that call no method of a subclass by a name that they do not have themselves.
_PLAIN_BASES = {"builtins", "abc", "typing", "enum", "collections"}
_UNPLACED_SKIP = Sign(signs.UNPLACED, "its code can raise AirflowSkipException")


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
        self.is_read = functools.cache(self._is_read)

    def links(self, target: Any) -> Links:
        """Goes by `type`, because `isinstance` would wake a lazy proxy."""
        kind = type(target)
        if kind in _CONTAINERS:
            return Links(held_by(target))
        if kind is FunctionType:
            return self._function(target)
        if kind is Loading:
            return self._loading(target.module)
        if kind is Definition:
            if isinstance(target.node, ast.ClassDef):
                return self._written_class(target, target.node)
            return code_links(self._names, Scope(target.module, mentions_of([target.node])))
        if kind is Module:
            return self._written_module(target)
        if kind is AsTask:
            return self._class(target.kind, left_out={"__init__"} if target.is_built else set(), is_task=True)
        if kind is Words:
            return Links(words=set(target.names))
        if kind is Unknown:
            return Links(doubts=[Sign(signs.UNPLACED, f"it {target.why}")])
        if issubclass(kind, _DEAD_ENDS):
            return Links()
        if name := stand_in_name(target):
            return Links([*([] if is_setting(target) else [missing(name)]), given_to_stand_in(target)])
        if issubclass(kind, type):
            return self._class(target, left_out=set(), is_task=False)
        if issubclass(kind, ModuleType):
            return self._loaded_module(globals_of(target))
        if issubclass(kind, BaseOperator | MappedOperator):  # another task, whose code runs only if it is asked to
            code = [kind, vars(target).get("python_callable") if issubclass(kind, BaseOperator) else None]
            return Links(pending=[Members(set(), dict.fromkeys(("execute", "poke", "python_callable"), code))])
        return Links([kind, *held_by(target)])

    def _is_read(self, kind: type) -> bool:
        """A class that was made by a call, such as `type(...)`, names a module that does not have it."""
        namespace, name = globals_of(sys.modules.get(kind.__module__)), name_of(kind)[:-1]
        if stand_in_name(kind) or not kind.__flags__ & _IS_HEAP_TYPE:
            return False
        if self._names.is_projects(namespace.get("__file__")) or kind.__qualname__.partition(".")[0] not in namespace:
            return True
        return self._names.libraries.has_to_be_read(name)

    def _function(self, function: FunctionType) -> Links:
        code, held = function.__code__, held_by(function.__defaults__, function.__kwdefaults__, vars(function))
        module = module_of(function.__globals__, code.co_filename)
        if code.co_filename.endswith("decorators/condition.py") and is_airflows(module.name):
            return Links(skips=[Sign(signs.DECLARED, "it has run_if or skip_if")])
        if type(decorator := vars(function).get(MARK)) is str:  # it wraps a function for a missing decorator
            held.append(missing(decorator))
        if code.co_filename.startswith("<"):  # Python writes the special methods of a dataclass from a text
            is_read = not _is_special(function.__name__) and not self._is_installed(function.__globals__)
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

    def _class(self, kind: type, *, left_out: set[str], is_task: bool) -> Links:
        if any(is_airflows_own(each, signs.SKIPS) for each in kind.__mro__):
            return Links(skips=[_UNPLACED_SKIP])
        read = [base for base in kind.__mro__ if self.is_read(base)]
        if not read and not is_task:
            return Links()
        others = [base for base in kind.__mro__ if base not in read]
        by_name, overridden = defaultdict[str, list[object]](list), set[str]()
        for base in read:
            for name, value in vars(base).items():
                name = re.sub(rf"^_{re.escape(base.__name__.lstrip('_'))}(?=__)", "", name)
                is_hidden = name in overridden and not name.startswith("__")
                by_name[f"super.{name}" if is_hidden else name] += [] if name in left_out else [value]
            overridden |= vars(base).keys()
        calls_any = any(stand_in_name(base) or not _is_plain(name_of(base)) for base in others)
        inherited = {name for base in others for name in vars(base)}
        links = _with_members({base.__name__ for base in read if not is_task}, by_name, inherited, calls_any)
        links.targets += [type(kind), *(base for base in others if stand_in_name(base))]
        return links

    def _written_class(self, target: Definition, node: ast.ClassDef) -> Links:
        lineage = self._names.lineage(target)
        if any(is_airflows_own(each, signs.SKIPS) for each in lineage):
            return Links(skips=[_UNPLACED_SKIP])
        methods = [each for each in node.body if isinstance(each, Defining) and not _is_validator(each)]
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

    def _loaded_module(self, namespace: dict[str, Any]) -> Links:
        if self._is_installed(namespace):
            name = module_of(namespace, "").name
            return Links([*self._names.modules.along(name)[-1:]] if self._names.libraries.has_to_be_read(name) else [])
        by_name = {name: [value] for name, value in namespace.items() if not _is_special(name)}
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
        links.targets += (Definition(module, each) for each in top.definitions if self._is_registered(scope, each))
        return links

    def _is_registered(self, scope: Scope, node: Defining) -> bool:
        """Whether a decorator or a base class of the project's may put it where other code finds it."""
        paths = (dotted(each.func if isinstance(each, ast.Call) else each) for each in node.decorator_list)
        for target, rest in (each for path in paths if path for each in self._names.resolve(scope, path)):
            if type(target) is Definition and (rest or mentions_of([target.node]).keeps):
                return True
        lineage = self._names.lineage(Definition(scope.module, node)) if isinstance(node, ast.ClassDef) else []
        bases = [each.node for each in lineage if type(each) is Definition and isinstance(each.node, ast.ClassDef)]
        return any(
            base is not node and (base.keywords or "__init_subclass__" in top_level_of(base.body).bindings)
            for base in bases
        )


_IS_HEAP_TYPE = 1 << 9


def held_by(*values: object) -> list[object]:
    """What these values hold, but for numbers, texts and containers of those, which the collector does not track."""
    return list(filter(gc.is_tracked, gc.get_referents(*values)))


def _with_members(classes: set[str], by_name: dict[str, list[object]], inherited: set[str], calls_any: bool) -> Links:
    """A method counts at once if Python or a base class that is not read may call it."""
    called = [name for name in by_name if calls_any or _is_special(name) or name in inherited or name in _CALLED_UNSEEN]
    return Links([each for name in called for each in by_name.pop(name)], pending=[Members(classes, dict(by_name))])


def _is_special(name: str) -> bool:
    return name.startswith("__") and name.endswith("__")


def _is_plain(name: tuple[str, ...]) -> bool:
    return bool(name) and (name[0] in _PLAIN_BASES or is_airflows(name))


def _is_validator(method: Defining) -> bool:
    return any(dotted(each)[1:] in (("validator",), ("default",)) for each in method.decorator_list)
