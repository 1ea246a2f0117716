"""Which files of a checkout are DAG files, and what each needs around it to be imported."""

import functools
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from verdag.core.model.runs import Code
from verdag.dagfiles import discovery
from verdag.dagfiles.checkout.choice import Choice, is_test_or_copy, looks_like_a_script
from verdag.dagfiles.checkout.makers import OF_AIRFLOW, Makes, what_it_makes
from verdag.dagfiles.checkout.modules import Checkout, Modules
from verdag.dagfiles.checkout.root import is_project, top_of
from verdag.dagfiles.checkout.source import Source
from verdag.extractor.factories import is_factory_name
from verdag.extractor.installed import Installed, installed_here
from verdag.extractor.records import Surroundings
from verdag.extractor.syntax import Import


class Survey:
    def __init__(self, root: Path, installed: Installed | None = None, ignore_syntax: str = "glob") -> None:
        self._root, self._installed = root, installed or installed_here()
        self._checkout = Checkout(top_of(root), self._installed)
        self._modules = functools.cache(lambda path: Modules(self._checkout, root, path.parent))
        self._reach = functools.cache(self._sources_reached)
        self._makes = functools.cache(self._what_it_makes)
        self._python_files = functools.cache(lambda folder: discovery.python_files(folder, ignore_syntax))
        self._lacks_packages = functools.cache(self._imports_what_is_missing)
        self._helpers: set[Path] = set()

    def choose(self, folder: Path, codes: Sequence[Code]) -> Choice:
        """`codes` are those that Airflow would import, if all of `folder` were its DAG folder."""
        paths = {code: self._root / code.file for code in codes}
        is_repository = self._root.name != "dags" and is_project(folder)
        guessed = [code for code in codes if is_repository and self._is_set_apart(paths[code], folder)]
        paths = {code: path for code, path in paths.items() if code not in guessed and not self._is_inert(path)}
        self._helpers = self._imported(paths.values(), at_top=False)
        at_top = self._imported(paths.values(), at_top=True)
        outside = {path for path in paths.values() if "dags" not in path.relative_to(folder).parts}
        unlikely = at_top | outside if is_repository and len(outside) < len(paths) else at_top
        helpers = [code for code, path in paths.items() if path in unlikely and not self._reaches_dags(path)]
        return Choice([code for code in paths if code not in helpers], helpers, guessed)

    def _imported(self, paths: Iterable[Path], *, at_top: bool) -> set[Path]:
        return {each.path for path in paths for each in self._reach(path, at_top=at_top) if each.path != path}

    def _is_set_apart(self, path: Path, repository: Path) -> bool:
        source = self._checkout.source(path)
        if is_test_or_copy(source, repository):
            return True
        return looks_like_a_script(source, repository) and not self._reaches_dags(path)

    def _is_inert(self, path: Path) -> bool:
        """Airflow imports a DAG file outside of any package, so one with a relative import gives it nothing."""
        source = self._checkout.source(path)
        is_relative = any(each.level and each not in source.tried for each in source.imports_at_top)
        return is_relative and not self._reaches_dags(path)

    def _reaches_dags(self, path: Path) -> bool:
        return path.suffix.lower() != ".py" or self._makes(path) is Makes.DAGS

    def _what_it_makes(self, path: Path) -> Makes:
        try:
            return what_it_makes(self._checkout.source(path), self._modules(path))
        except RecursionError:
            return Makes.DAGS

    def _sources_reached(
        self, path: Path, *, at_top: bool = False, with_plugins: bool = False, certain: bool = False
    ) -> list[Source]:
        """The file, and the project's modules that it imports, directly or not."""
        modules = self._modules(path)
        plugins = self._python_files(modules.plugins) if with_plugins and modules.plugins else []
        found = {each: self._checkout.source(each) for each in (*plugins, path)}
        waiting = list(found.values())
        while waiting:
            source = waiting.pop()
            imports = source.certain if certain else source.imports_at_top if at_top else source.imports
            for place in self._imported_by(source, imports, modules):
                if (each := self._checkout.source_of(place)).path not in found:
                    found[each.path] = each
                    waiting.append(each)
        return list(found.values())

    def _imported_by(self, source: Source, imports: Iterable[Import], modules: Modules) -> Iterator[Path]:
        for each in imports:
            if place := modules.place_of(each, source):
                yield from self._checkout.descend(place, each.parts if each.level else each.parts[1:])[0]

    def libraries(self, code: Code) -> set[str]:
        """What importing the file takes from installed packages, each as `module:name`."""
        sources = self._reach(self._root / code.file, at_top=True, with_plugins=True)
        imports = (each for source in sources for each in source.imports_at_top if each.top)
        return _as_libraries(each for each in imports if self._is_library(each.top))

    def _is_library(self, name: str) -> bool:
        return self._installed.has(name) or self._installed.is_namespace(name)

    def certain_libraries(self, code: Code) -> set[str]:
        """Those that it takes whatever its conditions say, and of which the project has no namesake."""
        path = self._root / code.file
        imports = (each for source in self._reach(path, certain=True) for each in source.certain if each.top)
        own = self._modules(path).own()
        return _as_libraries(each for each in imports if self._installed.has(each.top) and each.top not in own)

    def _expects_dags(self, path: Path) -> bool:
        if path in self._helpers or path.suffix != ".py":
            return False
        if self._reaches_dags(path) or self._only_imports_dags(path):
            return True
        is_among_dags = "dags" in path.relative_to(self._checkout.top.parent).parts[-2:]
        return is_among_dags and self._makes(path) is Makes.UNKNOWN and "@dag" not in self._checkout.source(path).text

    def may_have_dags(self, code: Code) -> bool:
        """Whether it is worth telling that the file gave none."""
        path = self._root / code.file
        return self._reaches_dags(path) or ("@dag" in self._checkout.source(path).text and path not in self._helpers)

    def _only_imports_dags(self, path: Path) -> bool:
        source, modules = self._checkout.source(path), self._modules(path)
        foreign = (
            each for each in source.imports_at_top if each.top != "airflow" and not modules.place_of(each, source)
        )
        return any(map(_brings_dags, foreign))

    def _imports_what_is_missing(self, plugins: Path) -> bool:
        return any(
            not (self._modules(path).place_of(each, source) or self._is_library(each.top))
            for path in self._python_files(plugins)
            for source in self._reach(path, at_top=True)
            for each in source.imports_at_top
            if each not in source.tried
        )

    def surroundings(self, code: Code) -> Surroundings:
        path = self._root / code.file
        self._reach(path, with_plugins=True)  # it leaves what it has found in `modules`
        modules = self._modules(path)
        return Surroundings(
            top=str(self._checkout.top),
            folders=tuple(str(each) for each in path.parents if each.is_relative_to(self._checkout.top)),
            modules={name: str(place) for name, place in modules.own().items()},
            guessed=frozenset(modules.guessed),
            tied={name: tuple(map(str, places)) for name, places in modules.tied.items()},
            missing=frozenset(modules.missing()),
            misspelt=modules.misspelt(),
            expects_dags=self._expects_dags(path),
            has_plugins=bool(modules.plugins),
            plugins_lack_packages=bool(modules.plugins and self._lacks_packages(modules.plugins)),
        )


def _brings_dags(wanted: Import) -> bool:
    """`from airflow import DAG` is the usual way to have a file found. A package's DAG may just be imported."""
    if wanted.top == "airflow":
        return wanted.name in OF_AIRFLOW
    return not wanted.level and is_factory_name(wanted.parts[-1])


def _as_libraries(imports: Iterable[Import]) -> set[str]:
    """A module is listed by itself too, since files that take different names from it still share it."""
    return {f"{each.module}:{name or ''}" for each in imports for name in (None, each.name)}
