from datetime import UTC, datetime

import pytest

from tests.rest_api.spec import Api
from tests.rest_api.world import populate
from tests.support.api import client_for
from tests.support.engine import Engine
from verdag.server.hooks import ServerHooks


@pytest.fixture
def engine(any_store):
    engine = Engine(any_store, hooks=ServerHooks(any_store))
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
