import pytest

from tests.support.served import Served


@pytest.fixture
def served(any_store):
    return Served(any_store)
