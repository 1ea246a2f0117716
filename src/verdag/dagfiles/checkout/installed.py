"""Whether a name is that of an installed package, without importing it."""

import functools
import sys
from importlib.machinery import ModuleSpec, PathFinder

from verdag.extractor.sources import holds_packages

_holds_packages = functools.cache(holds_packages)


def is_installed(name: str) -> bool:
    """As a module or a regular package, which hides the project's namesakes."""
    if name in sys.stdlib_module_names or name in ("airflow", "verdag"):
        return True
    return bool((spec := _installed_spec(name)) and spec.origin)


def is_namespace(name: str) -> bool:
    return not is_installed(name) and bool(_installed_spec(name))


@functools.cache
def _installed_spec(name: str) -> ModuleSpec | None:
    return PathFinder.find_spec(name, [each for each in sys.path if each and _holds_packages(each)])
