"""Which files of a checkout are DAG files, and what each needs around it to be imported."""

import ast
import functools
import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from verdag.core.model.compiled import Surroundings
from verdag.core.model.runs import Code
from verdag.dagfiles import discovery
from verdag.dagfiles.checkout.makers import OF_AIRFLOW, Makes, is_factory_name, what_it_makes
from verdag.dagfiles.checkout.modules import Checkout, Modules, is_installed
from verdag.dagfiles.checkout.root import TESTS, is_generated, is_project, top_of
from verdag.dagfiles.checkout.source import Import, Source

_TOOLS = re.compile(r"(\w+_)?(scripts?|migrations?)|bin|tools|alembic|docs?|notebooks?|plugins|include")
_TEST_FILE = re.compile(r"(test_.*|.*_tests?|tests?|conftest)\.py")


class Survey:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._checkout = Checkout(top_of(root))
        self._modules = functools.cache(lambda beside: Modules(self._checkout, root, beside))
        self._reach = functools.cache(self._sources_reached)
        self._makes = functools.cache(self._what_it_makes)
        self._helpers: set[Path] = set()

    def dag_files(self, folder: Path, codes: Sequence[Code]) -> list[Code]:
        """`codes` are those that Airflow would import, if all of `folder` were its DAG folder."""
        listed = {self._root / code.file for code in codes}
        others = {path for path in discovery.python_files(self._root) if path.is_relative_to(folder)} - listed
        others = {path for path in others if _mentions_dag(path)}
        paths = [path for path in sorted(listed | others) if not self._is_set_apart(path, folder)]
        chosen = {path for path in paths if path.suffix.lower() != ".py"}
        paths = [path for path in paths if path not in chosen]
        self._helpers = {each.path for path in paths for each in self._reach(path) if each.path != path}
        chosen |= {path for path in paths if self._makes(path) is Makes.DAGS}
        has_dags_folder = any("dags" in path.relative_to(self._checkout.top).parts for path in chosen)
        chosen |= {
            path
            for path in listed.intersection(paths) - chosen - self._helpers
            if not any(map(_TOOLS.fullmatch, path.relative_to(folder).parts[:-1]))
            and self._may_define_dags(path, chosen, has_dags_folder=has_dags_folder)
        }
        return [Code(str(self._root), path.relative_to(self._root).as_posix()) for path in sorted(chosen)]

    def _is_set_apart(self, path: Path, folder: Path) -> bool:
        """Tests and generated copies define DAGs too, but none that is deployed."""
        parents = [each for each in reversed(path.parents) if each.is_relative_to(folder) and each != folder]
        outside_dags = parents if self._root.name != "dags" and is_project(folder) else []
        for parent in outside_dags:
            if parent.name == "dags":
                break
            if parent.name in TESTS or parent.name.startswith("."):
                return True
        if any(map(is_generated, parents)):
            return True
        if path.suffix.lower() != ".py" or not (_TEST_FILE.fullmatch(path.name) or TESTS & {p.name for p in parents}):
            return False
        source = self._checkout.source(path)
        return any(map(_is_test, source.at_top)) or any(each.top in ("pytest", "unittest") for each in source.imports)

    def _may_define_dags(self, path: Path, chosen: set[Path], *, has_dags_folder: bool) -> bool:
        """For a file that has Airflow's two words, that nothing imports, and that shows no sign of making a DAG."""
        source = self._checkout.source(path)
        if any(_brings_dags(each) for each in source.imports_at_top):
            return True
        imported = [each.path for each in self._reach(path, at_top=True) if each.path != path]
        if any(self._makes(each, path.parent) is Makes.DAGS for each in imported if each not in chosen):
            return True
        if "dags" in path.relative_to(self._checkout.top.parent).parts:
            return self._makes(path) is Makes.UNKNOWN
        # Where the words stand only in a comment, they may be there to have the file found.
        in_code = re.search(r"(?im)^\s*(from|import) .*airflow|\w*airflow\w*(\.\w|\(|\})", source.text)
        is_marked = not (has_dags_folder or in_code or "__main__" in source.text)
        return not source.parsed or (is_marked and self._makes(path) is Makes.UNKNOWN)

    def _what_it_makes(self, path: Path, beside: Path | None = None) -> Makes:
        try:
            return what_it_makes(self._checkout.source(path), self._modules(beside or path.parent))
        except RecursionError:
            return Makes.DAGS

    def _sources_reached(self, path: Path, *, at_top: bool = False) -> list[Source]:
        """The file, and the project's modules that it imports, directly or not."""
        modules = self._modules(path.parent)
        found = {path: self._checkout.source(path)}
        waiting = [found[path]]
        while waiting:
            source = waiting.pop()
            for place in self._imported_by(source, modules, at_top=at_top):
                if (each := self._checkout.source_of(place)).path not in found:
                    found[each.path] = each
                    waiting.append(each)
        return list(found.values())

    def _imported_by(self, source: Source, modules: Modules, *, at_top: bool) -> Iterator[Path]:
        for each in source.imports_at_top if at_top else source.imports:
            if place := modules.place_of(each, source):
                yield from self._checkout.descend(place, each.parts if each.level else each.parts[1:])[0]

    def libraries(self, code: Code) -> set[str]:
        """What importing the file takes from installed packages, each as `module:name`."""
        sources = self._reach(self._root / code.file, at_top=True)
        imports = (each for source in sources for each in source.imports_at_top if each.top)
        wanted = (each for each in imports if is_installed(each.top) and each.top not in sys.stdlib_module_names)
        return {f"{each.module}:{each.name or ''}" for each in wanted}

    def _expects_dags(self, path: Path) -> bool:
        if path in self._helpers or path.suffix != ".py":
            return False
        is_never_called = "@dag" in self._checkout.source(path).text and self._makes(path) is not Makes.DAGS
        return (not is_never_called and self._makes(path) is not Makes.NOTHING) or self._only_imports_dags(path)

    def _only_imports_dags(self, path: Path) -> bool:
        source, modules = self._checkout.source(path), self._modules(path.parent)
        foreign = (
            each for each in source.imports_at_top if each.top != "airflow" and not modules.place_of(each, source)
        )
        return any(map(_brings_dags, foreign))

    def surroundings(self, code: Code) -> Surroundings:
        path = self._root / code.file
        imports = [each for source in self._reach(path) for each in source.imports]
        modules = self._modules(path.parent)
        return Surroundings(
            top=str(self._checkout.top),
            folders=tuple(str(each) for each in path.parents if each.is_relative_to(self._checkout.top)),
            modules={name: str(place) for name, place in modules.own().items()},
            missing=frozenset(modules.missing()),
            misspelt=modules.misspelt(),
            expects_dags=self._expects_dags(path),
            needs_plugins=any(each.top == "airflow" and "macros" in each.parts for each in imports),
        )


def _mentions_dag(path: Path) -> bool:
    try:
        return b"dag" in path.read_bytes().lower()
    except OSError:
        return False


def _is_test(node: ast.AST) -> bool:
    """A task may be called `test_connection` too, but it has a decorator or is given to an operator."""
    if not (isinstance(node, ast.FunctionDef) and node.name.startswith("test")) or node.decorator_list:
        return False
    return any(isinstance(each, ast.Assert) for each in ast.walk(node))


def _brings_dags(wanted: Import) -> bool:
    """`from airflow import DAG` is the usual way to have a file found. A package's DAG may just be imported."""
    if wanted.top == "airflow":
        return wanted.name in OF_AIRFLOW
    return not wanted.level and is_factory_name(wanted.parts[-1])
