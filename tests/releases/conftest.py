import pytest

from tests.releases import stored


@pytest.fixture(params=stored.RELEASES, ids=lambda folder: folder.name)
def release(request):
    return request.param


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=pytest.mark.service)])
def recording(request, release):
    return release / request.param


@pytest.fixture
def database_url(request, recording):
    """Of an empty database. None stands for SQLite."""
    return request.getfixturevalue("postgres").new_database() if recording.name == "postgresql" else None
