from datetime import UTC, datetime

import pytest

from tests.engine.api.v2.spec import Api
from tests.engine.api.v2.world import populate
from tests.support.api import client_for
from tests.support.engine import Engine
from verdag.engine.server.scheduler_extension import ServerExtension


@pytest.fixture
def engine(any_store):
    engine = Engine(any_store, extension=ServerExtension(any_store))
    populate(engine)
    yield engine
    engine.lease.close()


@pytest.fixture
def api(engine):
    with client_for(engine.store) as client:
        yield Api(client)


@pytest.fixture
def settle(engine):
    """Lets the scheduler see what the API did, which happened at the real time."""

    def now():
        engine.clock.now = max(engine.clock.now, datetime.now(UTC))
        engine.settle()

    return now
