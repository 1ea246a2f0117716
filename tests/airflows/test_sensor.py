import pytest

from tests.sensors.scenario import check_every_mode

pytestmark = pytest.mark.service


def test_the_sensor_in_every_mode(real):
    with real.client() as api:
        check_every_mode(api, real.url, real.username, real.password)
