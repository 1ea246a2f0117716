import pytest

from tests.support.engine import Engine


@pytest.fixture
def engine(any_store):
    return Engine(any_store)
