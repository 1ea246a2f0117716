"""Records what the installed Airflow's commands print. `dags show` needs the Python package graphviz.

python -m scripts.record_commands
"""

import json
import os
import subprocess
import sys
import tempfile

from tests.support.commands import COMMANDS, RECORDING, SETTINGS, comparable


def main() -> None:
    with tempfile.TemporaryDirectory(prefix="verdag-airflow-") as home:
        environment = {name: value for name, value in os.environ.items() if not name.startswith("AIRFLOW")}
        environment |= SETTINGS | {"AIRFLOW_HOME": home, "AIRFLOW__CORE__LOAD_EXAMPLES": "False"}

        def airflow(command: str, *, check: bool = False) -> subprocess.CompletedProcess[str]:
            arguments = [sys.executable, "-m", "airflow", *command.split()]
            return subprocess.run(arguments, env=environment, cwd=home, capture_output=True, text=True, check=check)

        airflow("db migrate", check=True)
        airflow("dags reserialize", check=True)
        answers = {}
        for command in COMMANDS:
            done = airflow(command)
            answers[command] = {"status": done.returncode, "lines": comparable(command, done.stdout)}
        recording = {"airflow": airflow("version").stdout.split()[-1], "commands": answers}
    RECORDING.write_text(json.dumps(recording, indent=1, ensure_ascii=False) + "\n")


if __name__ == "__main__":
    main()
