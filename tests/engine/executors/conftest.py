import pytest

from tests.support import kubernetes
from tests.support.services import require


@pytest.fixture(scope="module")
def api():
    require(kubernetes.installed(), "Kubernetes (see .ci/install-kubernetes)")
    with kubernetes.ApiServer() as server:
        yield server
