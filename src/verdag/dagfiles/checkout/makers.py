"""Whether importing a file can make a DAG. Every name that it reads is followed through the project's modules."""

import ast
import re
from collections.abc import Iterator, Sequence
from enum import IntEnum
from pathlib import Path

from verdag.dagfiles.checkout.modules import Modules
from verdag.dagfiles.checkout.source import Source, references
from verdag.extractor.factories import DAG_ARGUMENTS, is_factory_name, words_of
from verdag.extractor.syntax import Import, dotted, evaluated

OF_AIRFLOW = frozenset({"DAG", "dag", "asset"})
_DYNAMIC = re.compile(r"(exec|eval|__import__|importlib|runpy|pickle)(\.|$)")


class Makes(IntEnum):
    NOTHING = 0
    UNKNOWN = 1  # it runs code that cannot be seen
    DAGS = 2  # it reaches Airflow's DAG, or what looks like a factory


def what_it_makes(source: Source, modules: Modules) -> Makes:
    return _Search(modules).of_file(source)


class _Search:
    def __init__(self, modules: Modules) -> None:
        self._modules = modules
        self._seen: set[tuple[Path, str]] = set()

    def of_file(self, source: Source) -> Makes:
        if not source.parsed:
            return Makes.DAGS if re.search(r"\bDAG\(|@(dag|asset)\b", source.text) else Makes.UNKNOWN
        # `@dag` makes nothing until its function is called.
        decorators = [each for node in source.at_top for each in getattr(node, "decorator_list", ())]
        idle = {node for each in decorators if _is_dag_decorator(each) for node in ast.walk(each)}
        nodes = [node for node in source.at_top if node not in idle]
        if not (decorators or any(isinstance(node, ast.Call) for node in nodes)):
            return Makes.NOTHING
        return self._of_nodes(source, nodes)

    def _of_nodes(self, source: Source, nodes: Sequence[ast.AST]) -> Makes:
        most = Makes.NOTHING
        for name in sorted(references(nodes)):
            if (most := max(most, self._of_name(source, name.split(".")))) is Makes.DAGS:
                break
        return Makes.DAGS if most and any(map(_treats_as_dag, nodes)) else most

    def _of_name(self, source: Source, parts: Sequence[str]) -> Makes:
        first, name = parts[0], ".".join(parts)
        key = source.path, name if first in source.imported or first not in source.defined else first
        if key in self._seen:
            return Makes.NOTHING
        self._seen.add(key)
        return max(self._meanings(source, parts), default=Makes.NOTHING)

    def _meanings(self, source: Source, parts: Sequence[str]) -> Iterator[Makes]:
        first, *rest = parts
        for node in source.defined.get(first, ()):
            yield self._of_nodes(source, list(evaluated(node, into_functions=True)))
        for each in source.imported.get(first, ()):
            yield self._of_import(source, each, rest)
        if first not in source.defined and first not in source.imported:
            yield Makes.UNKNOWN if _DYNAMIC.match(first) else Makes.NOTHING
            for each in source.imported.get("*", ()):
                yield self._of_import(source, each, parts)

    def _of_import(self, source: Source, wanted: Import, rest: Sequence[str]) -> Makes:
        parts = [*wanted.parts, *rest]
        if place := self._modules.place_of(wanted, source):
            passed, inside = self._modules.checkout.descend(place, parts if wanted.level else parts[1:])
            module = self._modules.checkout.source_of(passed[-1])
            if inside and module.parsed and {inside[0], "*"} & {*module.defined, *module.imported}:
                return self._of_name(module, inside)
            if not inside:  # the module itself is handed around
                return max((self._of_name(module, [name]) for name in module.defined), default=Makes.NOTHING)
        elif wanted.top == "airflow" and parts[1:2] != ["providers"]:
            return Makes.DAGS if parts[-1] in OF_AIRFLOW or parts[-2:] == ["asset", "multi"] else Makes.NOTHING
        elif wanted.top in self._modules.checkout.installed.stdlib:
            return Makes.UNKNOWN if _DYNAMIC.match(wanted.top) else Makes.NOTHING
        return Makes.DAGS if any(map(is_factory_name, parts[-1 - len(rest) :])) else Makes.UNKNOWN


def _is_dag_decorator(decorator: ast.AST) -> bool:
    return dotted(getattr(decorator, "func", decorator)).rpartition(".")[2] == "dag"


def _treats_as_dag(node: ast.AST) -> bool:
    """Whether the result of unknown code is given a DAG's arguments, a DAG's name, or a place among the globals."""
    match node:
        case ast.withitem(context_expr=ast.Call(keywords=keywords)):
            return any(each.arg == "dag_id" for each in keywords)
        case ast.Call():
            return dotted(node.func) == "globals" or any(each.arg in DAG_ARGUMENTS for each in node.keywords)
        case ast.Assign(targets=[ast.Name(id=name)], value=ast.Call()):
            return words_of(name)[-1:] == ["dag"]
    return False
