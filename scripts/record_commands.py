"""Records what the installed Airflow's commands print. `dags show` needs the Python package graphviz.

python -m scripts.record_commands
"""

import importlib
import json
import multiprocessing
import os
import sys
import tempfile
from pathlib import Path

from tests.support.commands import COMMANDS, RECORDING, SETTINGS, comparable


def main() -> None:
    with tempfile.TemporaryDirectory(prefix="verdag-airflow-") as home:
        for name in [name for name in os.environ if name.startswith("AIRFLOW")]:
            del os.environ[name]
        os.environ.update(SETTINGS, AIRFLOW_HOME=home, AIRFLOW__CORE__LOAD_EXAMPLES="False")
        # Imported once, which saves each command some seconds.
        for module in ("__main__", "cli.commands.dag_command", "cli.commands.task_command"):
            importlib.import_module(f"airflow.{module}")
        for command in ("db migrate", "dags reserialize"):
            status, printed = _airflow(command, Path(home))
            assert status == 0, printed
        answers = {}
        for command in COMMANDS:
            status, printed = _airflow(command, Path(home))
            answers[command] = {"status": status, "lines": comparable(command, printed)}
    recording = {"airflow": sys.modules["airflow"].__version__, "commands": answers}
    RECORDING.write_text(json.dumps(recording, indent=1, ensure_ascii=False) + "\n")


def _airflow(command: str, home: Path) -> tuple[int | None, str]:
    """Its exit status and its standard output."""

    def run() -> None:
        os.chdir(home)
        os.dup2(os.open("stdout", os.O_WRONLY | os.O_CREAT | os.O_TRUNC), 1)
        sys.argv = ["airflow", *command.split()]
        sys.modules["airflow.__main__"].main()

    process = multiprocessing.get_context("fork").Process(target=run)
    process.start()
    process.join()
    return process.exitcode, (home / "stdout").read_text()


if __name__ == "__main__":
    main()
