"""A database that lasts as long as one command needs it."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from msgspec.structs import replace

from verdag.engine.store.database import Store
from verdag.settings import Settings


@contextmanager
def scratch_store(settings: Settings) -> Iterator[Store]:
    with (
        tempfile.TemporaryDirectory(prefix="verdag-") as home,
        Store.open(replace(settings, home=Path(home), database_url=None)) as store,
    ):
        yield store
