"""`verdag watch` beside a real Airflow."""

import pytest

from tests.support.watching import follow_one_run

pytestmark = pytest.mark.service


def test_a_false_green_is_told_once_and_followed_through_a_restart_a_repair_and_a_mark(real, logged_in, tmp_path):
    with real.client() as api:
        follow_one_run(api, logged_in, tmp_path)
