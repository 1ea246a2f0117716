"""Logs the warnings that concern no one DAG, such as those about a setting, which every file's import repeats."""

import logging
import threading
from collections import Counter
from collections.abc import Hashable, Iterable
from weakref import WeakKeyDictionary

from verdag.core.model.compiled import Problem
from verdag.engine.store.database import Store

log = logging.getLogger(__name__)


class GeneralWarnings:
    """Each is logged when the first file gives it, and again only if it has gone from every file in between."""

    def __init__(self) -> None:
        self._of_file: dict[tuple[str, str], set[Hashable]] = {}
        self._files: Counter[Hashable] = Counter()
        self._lock = threading.Lock()  # each bundle is published in a thread of its own

    def note(self, bundle: str, file: str, warnings: Iterable[Problem]) -> None:
        general = {each.identity: each for each in warnings if each.dag_id is None}
        with self._lock:
            new = [each for identity, each in general.items() if not self._files[identity]]
            self._files.subtract(self._of_file.get((bundle, file), ()))
            self._files.update(general.keys())
            self._of_file[bundle, file] = set(general)
        for warning in new:
            log.warning("%s: %s %s", warning.place, warning.message, warning.remedy)


_of_store: WeakKeyDictionary[Store, GeneralWarnings] = WeakKeyDictionary()


def general_warnings(store: Store) -> GeneralWarnings:
    """One for all the bundles of a server or a command."""
    return _of_store.setdefault(store, GeneralWarnings())
