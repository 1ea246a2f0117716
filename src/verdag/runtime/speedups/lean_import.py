"""Imports the SDK without the libraries that it loads for work which a task rarely or never does.

Each is stood in for by the names that the SDK takes from it, or hidden, and can be imported as usual afterwards.
"""

import runpy
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from types import SimpleNamespace
from typing import Any

from verdag.extractor.targets import Target

_POSTPONED: dict[str, tuple[str, ...] | None] = {
    "libcst": ("CSTTransformer",),
    "airflow.dag_processing.bundles.manager": ("DagBundlesManager",),
    "rich": None,
}
_DECORATORS = "airflow.sdk.definitions._internal.decorators"


class Failed(Exception):
    """Airflow is left half imported, so only a new interpreter can go on without this speed-up."""


@contextmanager
def postponing() -> Iterator[None]:
    stand_ins: dict[str, Any] = {
        module: names and SimpleNamespace(__spec__=None, **{name: type(name, (Exception,), {}) for name in names})
        for module, names in _POSTPONED.items()
        if module not in sys.modules
    }
    sys.modules.update(stand_ins)
    try:
        yield
        for module in stand_ins:
            del sys.modules[module]
        for module in (_DECORATORS, "airflow.sdk.bases.decorator"):
            target = Target(
                f"{module}:remove_task_decorator", "It needs libcst, which its module was imported without."
            )
            target.set(partial(_from_complete_copy, target.name))
    except Exception as error:
        raise Failed(error) from error


def _from_complete_copy(name: str, *args: Any, **kwargs: Any) -> Any:
    return runpy.run_path(str(sys.modules[_DECORATORS].__file__))[name](*args, **kwargs)
