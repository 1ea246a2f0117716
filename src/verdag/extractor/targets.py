"""A name in Airflow that Verdag relies on, checked when it is declared so that a rename cannot go unnoticed."""

from __future__ import annotations

import inspect
import pkgutil
import re
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from importlib.metadata import PackageNotFoundError, version
from typing import Any

from .wrapping import around, replaced

_SDK = "apache-airflow-task-sdk", "Airflow 3.3 or 3.4, with Task SDK 1.3 or 1.4"
_PROVIDER = "apache-airflow-providers-standard", "a version of that provider from 1.15 to 1.22"
DECLARED: list[Target] = []


class MissingTarget(Exception):
    def __init__(self, name: str) -> None:
        package, supported = _PROVIDER if name.startswith("airflow.providers.") else _SDK
        with suppress(PackageNotFoundError):  # Airflow 2 has neither
            package = f"{package} {version(package)}"
        self.message = f"The installed Airflow ({package}) has no `{name}`."
        self.remedy = f"This release of Verdag needs it. Install {supported}, or upgrade Verdag."
        super().__init__(f"{self.message} {self.remedy}")


class Target:
    """`path` is `module:name` or `module:Class.name`.

    With `lazy`, only the tests check it, so that its module need not be imported.
    """

    def __init__(self, path: str, why: str, *, since_3_4: bool = False, lazy: bool = False) -> None:
        self.dotted, self.why = path.replace(":", "."), why
        self.expected = not (since_3_4 and re.match(r"2\.|3\.[0-3]\.", pkgutil.resolve_name("airflow:__version__")))
        module, _, inner = path.partition(":")
        outer, _, self.name = inner.rpartition(".")
        self._owner = f"{module}:{outer}"
        if self.expected and not lazy:
            self.owner()
        DECLARED.append(self)

    def owner(self) -> Any:
        """The module or class that has the name."""
        try:
            owner = pkgutil.resolve_name(self._owner)
        except (ImportError, AttributeError) as error:
            raise MissingTarget(self.dotted) from error
        if not (hasattr(owner, self.name) or _is_set_later(owner, self.name)):
            raise MissingTarget(self.dotted)
        return owner

    def get(self) -> Any:
        return getattr(self.owner(), self.name)

    def set(self, value: object) -> None:
        setattr(self.owner(), self.name, value)

    def wrap(self, wrapper: Callable[..., Any]) -> None:
        """From now on, a call goes to `wrapper`, with the original as its first argument."""
        around(self.owner(), self.name, wrapper)

    def replaced(self, value: object) -> AbstractContextManager[None]:
        return replaced(self.owner(), self.name, value)


def value_of(path: str, why: str) -> Any:
    return Target(path, why).get()


def name_of(path: str, why: str) -> str:
    """For an attribute of instances."""
    return Target(path, why).name


def _is_set_later(owner: object, name: str) -> bool:
    """Whether it is a variable that is only annotated so far, or an attribute that a constructor sets."""
    for each in getattr(owner, "__mro__", [owner]):
        constructor = getattr(inspect.unwrap(vars(each).get("__init__", len)), "__code__", None)
        if name in getattr(each, "__annotations__", ()) or (constructor and name in constructor.co_names):
            return True
    return False
