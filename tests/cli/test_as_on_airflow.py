"""Airflow's commands print here what a real Airflow printed. `python -m scripts.record_commands` records that."""

import json

import pytest

from tests.support.commands import COMMANDS, DAGS, RECORDING, SETTINGS, comparable

pytestmark = pytest.mark.slow


def test_each_command_prints_and_exits_as_recorded(cli, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    for name, value in SETTINGS.items():
        monkeypatch.setenv(name, value)
    assert cli("dags", "reserialize", "--dags", DAGS).returncode == 0
    recorded = json.loads(RECORDING.read_text())["commands"]
    assert list(recorded) == COMMANDS
    ours = {}
    for command in COMMANDS:
        done = cli(*command.split())
        ours[command] = {"status": done.returncode, "lines": comparable(command, done.stdout)}
    for command in COMMANDS:
        assert ours[command] == recorded[command], command

    # Airflow goes on past the end date, with runs that it would never make.
    ending = cli("dags", "next-execution", "brief", "-n", 4).stdout.split()
    assert ending == ["2026-01-01T00:00:00+00:00", "2026-01-01T12:00:00+00:00", "None"]
