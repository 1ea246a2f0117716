import shutil
from pathlib import Path

import pytest

from tests.sensors.scenario import check_every_mode
from tests.support.project import client_of
from tests.support.server import Server

pytestmark = pytest.mark.slow

DAGS = Path(__file__).parents[1] / "airflows" / "dags" / "sensor.py"


def test_every_mode_on_the_engine_against_its_own_server(tmp_path):
    (tmp_path / "dags").mkdir()
    shutil.copy(DAGS, tmp_path / "dags")
    with Server(tmp_path / "dags", env={"NO_PROXY": "127.0.0.1"}) as server, client_of(server) as api:
        server.wait_for_dags("sensing", "sensed_sound", "sensed_false_green")
        check_every_mode(api, server.url, "admin", server.password)


def test_the_prover_follows_the_sensor(cli):
    done = cli("prove", DAGS, "--dag", "sensing")
    assert done.returncode == 0
    assert "sensing  proved  " in done.stdout
