from datetime import UTC, datetime

import pytest
from argon2 import PasswordHasher, profiles

from tests.support.api import client_for
from tests.support.engine import Clock, Engine
from verdag.engine.api.auth import accounts


@pytest.fixture
def cheap_hashes(monkeypatch):
    monkeypatch.setattr(accounts, "hasher", PasswordHasher.from_parameters(profiles.CHEAPEST))


@pytest.fixture
def engine(any_store):
    return Engine(any_store, clock=Clock(datetime.now(UTC).replace(microsecond=0)))


@pytest.fixture
def client(any_store):
    return client_for(any_store)


@pytest.fixture
def you(logged_in, request):
    """The module's person at the UI. A test fails if anything went wrong in their browser."""
    yield logged_in
    logged_in.shoots(request.node.name)
    problems, logged_in.problems = logged_in.problems, []
    assert not problems, "\n".join(problems)
