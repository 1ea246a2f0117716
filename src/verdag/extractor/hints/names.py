"""What a name stands for: a loaded value, a definition in a module that is only read, or code that is not read."""

from __future__ import annotations

import ast
import builtins
import functools
import re
import sys
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from types import BuiltinFunctionType, FunctionType, ModuleType

from .. import sources
from ..lock_files import unrelated_packages
from ..places import Places
from .libraries import Libraries, is_well_known
from .meanings import Definition, Meaning, Outside, Scope, Unknown
from .mentions import Mentions, mentions_of
from .modules import SCRIPT, Module, Modules, globals_of, module_of
from .scopes import Import
from .stand_ins import is_setting, is_value, stand_in_name
from .syntax import Dotted, Syntax, content, dotted
from .top_level import TopLevel, top_level_of


class Names:
    def __init__(self, places: Places, unrelated: Collection[str] = ()) -> None:
        self._places = places
        self.syntax, self.modules = Syntax(), Modules()
        self.libraries = Libraries(self.modules)
        self.top_level = functools.cache(self._top_level)
        self.is_projects = functools.cache(self._is_projects)
        self.mentions = functools.cache(lambda function: mentions_of([function], is_loaded=True))
        self._locked = functools.cache(lambda: unrelated or unrelated_packages(places.root))
        self._rebound = functools.cache(self._rebound_in)
        self._inside = functools.cache(self._search)

    def file_name(self, file: str | None) -> str:
        """The same on every machine."""
        _, packages, inside = (file or "").rpartition("-packages/")
        return self._places.name_of(file or "") or (inside if packages else inside.rpartition("/")[2])

    def place(self, file: str | None, line: int) -> str:
        return f"{self.file_name(file)}:{line}"

    def resolve(self, scope: Scope, path: Dotted, *, is_local: bool = False) -> list[Meaning]:
        name, rest = path[0], path[1:]
        found = [each for target in scope.mentions.imports.get(name, ()) for each in self.imported(scope, target, rest)]
        if is_local:
            return found
        if scope.function is None:
            # A module's `__getattr__` answers for its attributes, and not for the names in its own code.
            found += (each for each in self._inside(scope.module, path) if each.rest != path)
        else:
            found += self._loaded(scope, scope.function, path)
        return found or ([Meaning(Outside(("builtins", *path)), ())] if hasattr(builtins, name) else [])

    def imported(self, scope: Scope, target: Import, rest: Dotted = ()) -> list[Meaning]:
        path = (*scope.module.absolute(target), *rest)
        start = self._start(scope.module, target, rest)
        if not isinstance(start.target, Module):
            return [start]
        return self._inside(start.target, start.rest) or [Meaning(_not_found(path), ())]

    def lineage(self, target: object) -> list[object]:
        """A class and all its bases, through aliases, in no order."""
        found, waiting = {}, [target]
        while waiting:
            each = waiting.pop()
            if (key := each if type(each) is Definition else id(each)) in found:
                continue
            found[key] = each
            if issubclass(type(each), type):
                waiting += type.__dict__["__mro__"].__get__(each)
            elif type(each) is Definition:
                bases = each.node.bases if isinstance(each.node, ast.ClassDef) else [each.node]
                paths = (dotted(base.value if isinstance(base, ast.Subscript) else base) for base in bases)
                scope = Scope(each.module, Mentions())
                waiting += (meaning.target for path in paths if path for meaning in self.resolve(scope, path))
        return list(found.values())

    def missing(self, name: Dotted) -> Outside | Unknown:
        """For a package that is not installed."""
        is_unrelated = is_well_known(name) or "".join(name[:1]).lower() in self._locked()
        return Outside(name) if is_unrelated else _not_found(name)

    def is_rebound(self, scope: Scope, path: Dotted, target: object) -> bool:
        """Whether some function may give the name another value while the task runs."""
        files = {scope.module.file, target.module.file if type(target) is Definition else None}
        files.add(target.__code__.co_filename if type(target) is FunctionType else None)
        return path[-1] in scope.mentions.stores or any(path[-1] in self._rebound(file) for file in files if file)

    def _rebound_in(self, file: str) -> set[str]:
        lines = re.findall(rb"\b(?:global|nonlocal)[ \t]([\w, \t]+)", content(file) or b"")
        return set(re.findall(r"\w+", b" ".join(lines).decode()))

    def _is_projects(self, file: str | None) -> bool:
        return bool(file and (self._places.name_of(file) or sources.is_users(file)))

    def _top_level(self, module: Module) -> TopLevel | None:
        """None if it has no source that can be parsed."""
        if module.file is None:
            return TopLevel()
        tree = None if module.file.endswith((".so", ".pyd", ".pyc")) else self.syntax.tree(module.file)
        return top_level_of(tree.body, is_script=module.name[-1:] == SCRIPT) if tree else None

    def _start(self, importer: Module, target: Import, rest: Dotted, *, is_star: bool = False) -> Meaning:
        """The module that an import statement names, and the names that are then looked up in it."""
        named = importer.absolute(target)
        path, is_builtin = (*named, *rest), not named or named[0] in sys.builtin_module_names
        module = None if is_builtin else self.modules.top(path[0], importer.beside)
        # A folder that has no code, such as `docker/`, hides no package.
        is_projects = module and (self.is_projects(module.file) or (not module.file and self._holds(module, path)))
        if is_well_known(path) and not is_projects:
            return Meaning(Outside(path), ())
        if not module:
            return Meaning(self.missing(path), ())
        along = self.modules.along(named if is_star else named[:-1] or named, importer.beside)
        return Meaning(along[-1], path[len(along) :])

    def _holds(self, package: Module, path: Dotted) -> bool:
        return any(self.is_projects(each.file) for each in self.modules.along(path, package.beside))

    def _search(self, start: Module, path: Dotted) -> list[Meaning]:
        """Follows re-exports. The flag of an entry says whether it is a fault for the name to be absent."""
        found: list[Meaning] = []
        seen, waiting = set[tuple[Module, Dotted]](), [(start, path, False)]
        while waiting:
            module, path, must_exist = waiting.pop()
            if (module, path) in seen or len(path) > 50:  # a module may import itself by a longer name
                continue
            seen.add((module, path))
            child = self.modules.child(module, path[0]) if path and module.folders else None
            waiting += [(child, path[1:], must_exist)] if child else []
            is_library = module.file and not self.is_projects(module.file)
            if is_library and not self.libraries.may_skip(module):
                found += [] if child else [Meaning(Outside((*module.name, *path)), ())]
            elif not path:
                found.append(Meaning(module, ()))
            elif (top := self.top_level(module)) is None:
                found.append(Meaning(Unknown(f"uses `{'.'.join(module.name)}`, whose source cannot be read"), ()))
            else:
                given = top.bindings.get(path[0], [])
                is_bound = bool(given or child) or (not must_exist and hasattr(builtins, path[0]))
                stars = top.stars
                for binding, rest in [*((each, path[1:]) for each in given), *((each, path) for each in stars)]:
                    if not isinstance(binding, Import):
                        found.append(Meaning(Definition(module, binding), rest))
                        continue
                    target, inner = self._start(module, binding, rest, is_star=rest is path)
                    if isinstance(target, Module):
                        waiting.append((target, inner, rest is not path))
                    elif rest is not path or not is_bound:
                        found.append(Meaning(target, inner))
                if not is_bound and (lazy := top.bindings.get("__getattr__")):
                    found += (Meaning(Definition(module, each), path) for each in lazy if isinstance(each, ast.AST))
                elif not is_bound and not stars and must_exist:
                    found.append(Meaning(_not_found((*module.name, *path)), ()))
                found += self._changed(module, path, given)
        return found

    def _changed(self, module: Module, path: Dotted, given: list[Import | ast.AST]) -> Iterator[Meaning]:
        """What the DAG file has put into a module since it was loaded, as into a registry, is not in its source."""
        loaded = globals_of(sys.modules.get(".".join(module.name)))
        if loaded.get("__file__") != module.file or path[0] not in loaded or not self.is_projects(module.file):
            return
        value = loaded[path[0]]
        if type(value) is FunctionType:
            is_as_written = value.__code__.co_name == path[0] and bool(given)
        else:
            is_as_written = issubclass(type(value), (type, ModuleType, str, int, BuiltinFunctionType))
        if not is_as_written and not stand_in_name(value):
            yield Meaning(value, path[1:])

    def _loaded(self, scope: Scope, function: FunctionType, path: Dotted) -> Iterable[Meaning]:
        namespace, free = function.__globals__, function.__code__.co_freevars
        module: Module | None = scope.module
        if path[0] in free:
            namespace, module = {}, None
            with suppress(ValueError):  # not assigned yet
                namespace = {path[0]: (function.__closure__ or ())[free.index(path[0])].cell_contents}
        if path[0] not in namespace:
            return ()
        while True:
            value = namespace[path[0]]
            if name := stand_in_name(value):
                # It may be a function of the project's, under a decorator that is missing.
                written = self._inside(module, path[:1]) if module and not is_setting(value) else []
                whole = Meaning(self.missing((*name.split("."), *path[1:])), ()) if not is_value(value) else None
                return [
                    whole or Meaning(value, path[1:]),
                    *(each for each in written if type(each.target) is Definition),
                ]
            if not issubclass(type(value), ModuleType):
                return [Meaning(value, path[1:])]
            namespace, path = globals_of(value), path[1:]
            module = module_of(namespace, namespace.get("__file__") or "")
            is_namespace = not module.file and module.folders
            if module.name and (is_namespace or module.file) and not self.is_projects(module.file):
                return self.imported(scope, Import(0, module.name), path)
            if is_well_known(module.name) and not module.file:
                return [Meaning(Outside((*module.name, *path)), ())]
            if not path:
                return [Meaning(value, ())]
            if path[0] not in namespace:
                return self._inside(module, path) or [Meaning(_not_found((*module.name, *path)), ())]


def _not_found(name: Dotted) -> Unknown:
    return Unknown(f"uses `{'.'.join(name)}`, which cannot be found")
