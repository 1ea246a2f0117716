"""Which file of a checkout an import means, although the folders that a deployment puts on the path are unknown."""

import difflib
import functools
import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from verdag.dagfiles.checkout.root import importable_under
from verdag.dagfiles.checkout.source import Source, read_source
from verdag.extractor.installed import Installed
from verdag.extractor.sources import holds_packages
from verdag.extractor.syntax import Import

_ALIKE = 0.8  # two letters of five swapped
_ALWAYS_OWN = ("dags", "plugins", "include", "src")


class Checkout:
    def __init__(self, top: Path, installed: Installed) -> None:
        self.top, self.installed = top, installed
        self.source = functools.cache(read_source)
        self.entries = functools.cache(_entries)
        self.holds_code = functools.cache(_holds_code)

    @functools.cached_property
    def by_name(self) -> dict[str, list[Path]]:
        found: dict[str, list[Path]] = {}
        for path in importable_under(self.top):
            found.setdefault(path.name.removesuffix(".py"), []).append(path)
        return found

    def descend(self, place: Path, parts: Sequence[str]) -> tuple[list[Path], Sequence[str]]:
        """The modules and packages from `place` along a dotted name, and the rest of the name."""
        passed = [place]
        while parts and (below := self.entries(passed[-1]).get(parts[0])):
            passed.append(below)
            parts = parts[1:]
        return passed, parts

    def source_of(self, place: Path) -> Source:
        return self.source(place if place.suffix == ".py" else place / "__init__.py")

    def has(self, place: Path, wanted: Import, *, nearly: bool = False) -> bool:
        """Whether the import would find what it names, if its first word meant `place`."""
        passed, rest = self.descend(place, wanted.parts[1:])
        if not rest:
            return len(passed) > 1 and self.holds_code(passed[-1])
        source = self.source_of(passed[-1])
        names = set(self.entries(passed[-1])) if nearly else set()
        if wanted.name and len(rest) == 1:
            names |= source.defined.keys()
            names |= {name for name, each in source.imported.items() if each[0].top != wanted.top}
        return rest[0] in names or (nearly and bool(difflib.get_close_matches(rest[0], names, cutoff=_ALIKE)))


class Modules:
    """As one DAG file sees them. What other files import must not change its graph."""

    def __init__(self, checkout: Checkout, root: Path, beside: Path) -> None:
        self.checkout = checkout
        self._around = [each for each in (beside, *beside.parents) if each.is_relative_to(checkout.top)]
        dags = [each for each in self._around if each.name == "dags"]
        homes = [*(each.parent for each in dags), root]
        self.plugins = next((home / "plugins" for home in homes if (home / "plugins").is_dir()), None)
        pythonpath = [Path(each).absolute() for each in os.environ.get("PYTHONPATH", "").split(os.pathsep) if each]
        self._usual = [
            *(each for each in pythonpath if not holds_packages(str(each))),
            *(home / "plugins" for home in homes),
            *(*dags, beside, *homes[:-1], checkout.top, checkout.top / "src"),
        ]
        self._folders = [*self._usual, *(folder for each in self._around for folder in (each, each / "src"))]
        self._own: dict[str, Path] = {}
        self._missing: dict[str, list[Import]] = {}
        self.guessed: set[str] = set()  # the names that were found only in another part of the checkout
        self.tied: dict[str, list[Path]] = {}  # those for which several such places are equally near

    def place_of(self, wanted: Import, importer: Source) -> Path | None:
        """Where the first word of an absolute import leads, or the dots of a relative one. None outside the project."""
        if wanted.level:
            return next(iter(importer.path.parents[wanted.level - 1 :]), None)
        name = wanted.top
        if name in self._own or self.checkout.installed.has(name):
            return self._own.get(name)
        alike = [each for each in importer.imports if each.top == name]
        place = self._on_a_path(name, alike)
        if self.checkout.installed.is_namespace(
            name
        ):  # as `google` is, or a `tools` that a package has left among the installed ones
            if place and any(self.checkout.has(place, each) for each in _with_names_used(alike, importer)):
                self._own[name] = place
        elif place := place or self._elsewhere(name, _with_names_used(alike, importer), set(alike) <= importer.tried):
            self._own[name] = place
        else:
            self._missing.setdefault(name, []).extend(alike)
        return self._own.get(name)

    def _on_a_path(self, name: str, imports: list[Import]) -> Path | None:
        entries = self.checkout.entries
        usual = [place for folder in self._usual if (place := entries(folder).get(name))]
        usual += [self.checkout.top] * (self.checkout.top.name == name)
        between = [place for folder in self._folders if (place := entries(folder).get(name))]
        places = [each for each in dict.fromkeys([*usual, *between]) if not self._imports_its_namesake(each, name)]
        # A folder such as `docker` or `workflows/elasticsearch` is not that package unless the imports say so.
        fitting = [each for each in places if any(self.checkout.has(each, one, nearly=True) for one in imports)]
        sure = [each for each in places if each in usual and (self._is_regular(each) or name in _ALWAYS_OWN)]
        sure += [each for each in places if each == self.checkout.top]
        modules = [each for each in places if each.suffix == ".py" and not any(one.name for one in imports)]
        return next(iter([*fitting, *sure, *modules]), None)

    def _elsewhere(self, name: str, imports: list[Import], is_optional: bool) -> Path | None:
        """The checkout itself under the name that it is deployed as or, as a guess, a namesake in another part."""
        # `from kubernetes import config` says too little to take a folder with a config.py for that package.
        telling = [each for each in imports if each.name and "." in each.module]
        namesakes = [
            each
            for each in self.checkout.by_name.get(name, ())
            if not self._imports_its_namesake(each, name) and self._fits(each, imports)
        ]
        if not namesakes:
            return next((each for each in self._around if self._fits(each, telling)), None)
        for folder in () if is_optional else self._around:
            match [each for each in namesakes if each.is_relative_to(folder)]:
                case [nearest]:
                    self.guessed.add(name)
                    return nearest
                case [_, *_] as tied:
                    self.tied[name] = tied
                    break
        return None

    def _fits(self, place: Path, imports: list[Import]) -> bool:
        return 2 * sum(self.checkout.has(place, each) for each in imports) > len(imports)

    def _is_regular(self, place: Path) -> bool:
        return place.suffix == ".py" or "__init__" in self.checkout.entries(place)

    def _imports_its_namesake(self, place: Path, name: str) -> bool:
        """As a `slack.py` does that wraps the package `slack`."""
        return place.suffix == ".py" and any(each.top == name for each in self.checkout.source(place).imports)

    def own(self) -> dict[str, Path]:
        """By the name that imports them. It has more than was asked for, since code may also compute a name."""
        listed = (each for folder in reversed(self._folders) for each in self.checkout.entries(folder).items())
        regular = {name: place for name, place in listed if self._is_regular(place) and name not in self._missing}
        return {
            name: place for name, place in regular.items() if not self.checkout.installed.is_namespace(name)
        } | self._own

    def missing(self) -> set[str]:
        return self._missing.keys() - self.own().keys()

    def misspelt(self) -> dict[str, str]:
        """For each missing name that is nearly one of the project's, that one."""
        own = {name: place for folder in self._folders for name, place in self.checkout.entries(folder).items()}
        own |= self.own()
        return {
            name: meant
            for name in self.missing()
            for meant in difflib.get_close_matches(name, own.keys() - {name}, cutoff=_ALIKE)
            if self._would_do(own[meant], self._missing[name])
        }

    def _would_do(self, place: Path, imports: Iterable[Import]) -> bool:
        return any(self.checkout.has(place, each) if each.parts[1:] else self._is_helper(place) for each in imports)

    def _is_helper(self, place: Path) -> bool:
        """A DAG file `panda.py` that imports pandas is no reason to suspect a slip."""
        imports = self.checkout.source_of(place).imports
        return self._is_regular(place) and not any(each.top in self._missing for each in imports)


def _with_names_used(imports: list[Import], importer: Source) -> list[Import]:
    """`import helper` with `helper.run()` says as much as `from helper import run`."""
    bare = [each for each in imports if each.parts == [each.top]]
    aliases = [alias for alias, bound in importer.imported.items() if set(bound) & set(bare)]
    used = {name for alias in aliases for name in re.findall(rf"\b{alias}\.(\w+)", importer.text)}
    return [each for each in imports if each not in bare] + [Import(bare[0].top, name) for name in sorted(used)]


def _holds_code(place: Path) -> bool:
    return place.suffix == ".py" or any(place.glob("*.py")) or any(place.glob("*/*.py"))


def _entries(folder: Path) -> dict[str, Path]:
    """What could be imported from a folder. A package hides a module, and a module hides a plain folder."""
    try:
        paths = sorted(folder.iterdir())
        found = {each.name: each for each in paths if each.name.isidentifier() and each.is_dir()}
    except OSError:
        return {}
    for path in paths:
        if path.suffix == ".py" and not os.path.exists(folder / path.stem / "__init__.py"):  # noqa: PTH110
            found[path.stem] = path
    return found
