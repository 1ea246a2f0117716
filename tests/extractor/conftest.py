import pytest

_OTHERS = [pytest.param(version, marks=pytest.mark.service) for version in ("2.9", "2.11", "3.1")]


def pytest_generate_tests(metafunc):
    """`version` is None for this Python's Airflow. `--airflow 3.0` tries another one."""
    if "version" in metafunc.fixturenames:
        chosen = metafunc.config.getoption("--airflow")
        metafunc.parametrize("version", [chosen] if chosen else [None, *_OTHERS], scope="module")
