"""Finds the project's modules that lie outside the folders which Airflow puts on the import path."""

from __future__ import annotations

import importlib.util
import sys
from collections.abc import Mapping, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path


class OwnModules:
    def __init__(self, places: Mapping[str, str]) -> None:
        self._places = places
        self.given: set[str] = set()  # the names that Python would not have found by itself

    def find_spec(self, name: str, path: Sequence[str] | None = None, _target: object = None) -> ModuleSpec | None:
        if path is not None or name not in self._places:
            return None
        place, usual = Path(self._places[name]), PathFinder.find_spec(name)
        # What Airflow would find comes first, unless that is only a folder of the same name.
        folders = list(usual.submodule_search_locations or ()) if usual else []
        if usual and (usual.origin or str(place) in folders):
            return usual
        self.given.add(name)
        if place.suffix == ".py":
            return importlib.util.spec_from_file_location(name, place)
        if (place / "__init__.py").is_file():
            return importlib.util.spec_from_file_location(name, place / "__init__.py")
        spec = ModuleSpec(name, None, is_package=True)
        spec.submodule_search_locations = [str(place), *folders]
        return spec


def install(places: Mapping[str, str]) -> OwnModules:
    sys.meta_path.insert(sys.meta_path.index(PathFinder), finder := OwnModules(places))
    return finder
