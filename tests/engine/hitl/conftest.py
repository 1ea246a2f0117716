from datetime import UTC, datetime

import pytest

from tests.support.engine import Clock
from tests.support.hitl import Asking


@pytest.fixture
def engine(any_store):
    engine = Asking(any_store, clock=Clock(datetime.now(UTC).replace(microsecond=0)))
    yield engine
    engine.lease.close()
