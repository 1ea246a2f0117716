"""Runs tests/conformance/listeners on the installed Airflow, with the OpenLineage provider and its file transport.

    python -m scripts.record_listeners             compare with the recording
    python -m scripts.record_listeners --record    write the recording

Run it with the Python of `make test-integrations`. It needs PostgreSQL's programs, and takes about a minute.
"""

import argparse
import json
import sys
import tempfile
import time
from pathlib import Path

from tests.support import listening
from tests.support.airflow import Airflow

QUIET_SECONDS = 10  # Airflow does not say when its listeners are done
SETTINGS = {"AIRFLOW__CORE__PARALLELISM": "4", "AIRFLOW__SCHEDULER__SCHEDULER_IDLE_SLEEP_TIME": "0.5"}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--record", action="store_true")
    record, found = parser.parse_args().record, {}
    for name, seen in observe().items():
        if record:
            write(listening.PROJECT / f"{name}.json", seen)
        found |= listening.differences(listening.recorded(name), seen, name)
    for place, (recorded, seen) in found.items():
        print(f"{place} is {seen!r}, not {recorded!r}")
    print(f"{len(found)} differences from the recording")
    sys.exit(bool(found))


def observe():
    with tempfile.TemporaryDirectory(prefix="verdag-recording-") as name:
        folder = Path(name).resolve()
        settings = SETTINGS | listening.set_up(folder, openlineage=True)
        airflow = Airflow(folder / "dags", settings=settings, without=("dag-processor", "triggerer"), durable=False)
        with airflow, airflow.client() as client:
            listening.drive(client, folder)
            airflow.run("dags", "reserialize")
            time.sleep(QUIET_SECONDS)
        return {"calls": listening.heard(folder), "lineage": listening.lineage(folder)}


def write(path, recording):
    """One call or event a line."""
    groups = (
        f" {json.dumps(name)}: [\n" + ",\n".join(f"  {json.dumps(each)}" for each in group) + "\n ]"
        for name, group in recording.items()
    )
    path.write_text("{\n" + ",\n".join(groups) + "\n}\n")


if __name__ == "__main__":
    main()
