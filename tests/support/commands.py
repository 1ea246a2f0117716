"""The commands that were recorded on a real Airflow, and what of their output must be the same on Verdag."""

import json
import re
from pathlib import Path

DAGS = Path(__file__).parents[1] / "cli" / "dags"
RECORDING = DAGS.with_name("airflow_commands.json")
SETTINGS = {"AIRFLOW__CORE__DAGS_FOLDER": str(DAGS), "AIRFLOW__CORE__MAX_ACTIVE_TASKS_PER_DAG": "10"}
FORMATS = ("table", "plain", "json", "yaml")
# In this order, on one database, after `dags reserialize`.
COMMANDS = [
    *(f"dags details shop -o {each}" for each in FORMATS),
    "dags details report -o json",
    "dags details nowhere",
    "dags next-execution shop",
    "dags next-execution shop -n 4 --field data_interval.end",
    "dags next-execution shop --num-executions 3 --table",
    "dags next-execution shop --field partition_key",
    "dags next-execution shop --table --field run_after",
    "dags next-execution once -n 3",
    "dags next-execution report",
    "dags next-execution report --table",
    "dags next-execution nowhere",
    "dags show shop",
    "dags show shop --save graph.dot --imgcat",
    *(f"assets list -o {each}" for each in FORMATS),
    "assets list --alias -o json",
    "assets list --columns uri,name -o plain",
    *(f"assets details --name orders -o {each}" for each in FORMATS),
    "assets details --uri s3://shop/report.csv -o json",
    "assets details --alias --name latest",
    "assets details --alias --uri s3://shop/report.csv",
    "assets details --name orders --uri s3://shop/report.csv",
    "assets details",
    "assets materialize --name report -o json",
    "assets materialize --name nowhere",
    "tasks render shop extract 2026-04-01",
    "tasks render shop greet 2026-04-01 --map-index 1 -B dags-folder",
    "dags trigger shop -r one -l 2026-04-01",
    "tasks failed-deps shop done one",
    "tasks failed-deps shop greet 2026-04-01 --map-index 1",
    "tasks failed-deps shop done two",
    "jobs check",
    "jobs check --allow-multiple",
]

_LOG_LINE = re.compile(r"\d{4}-\S+Z \[\w+ *\]")
_OF_THE_CLOCK = re.compile(r"\d{4}-\d\d-\d\d([T ])\d\d:\d\d:\d\d\.\d{6}")
# The values that differ on purpose, or from one database to the next.
_OWN_VALUES = ("last_parse_duration", "bundle_version", "file_token", "dag_versions", "triggering_user_name")


def comparable(command, stdout):
    """Without Airflow's log, the clock, this machine's paths and the widths of columns."""
    if command.startswith("dags trigger"):  # it only makes a run for those after it
        return []
    lines = [line for line in stdout.splitlines() if line.strip() and not _LOG_LINE.match(line)]
    lines = [_OF_THE_CLOCK.sub(r"DATE\1TIME", line.replace(str(DAGS), "DAGS")) for line in lines]
    if lines and command.endswith("-o json"):
        rows = json.loads("".join(lines))
        return [json.dumps(row | {name: "…" for name in _OWN_VALUES if name in row}) for row in rows]
    if command.startswith("tasks failed-deps"):  # the checks have Airflow's names, and sentences of our own
        return sorted(line.partition(":")[0] for line in lines)
    if command.startswith(("tasks render", "dags show")):
        return lines
    lines = [re.sub(rf"({'|'.join(_OWN_VALUES)}).*", r"\1", re.sub("=+", "=", line)) for line in lines]
    return (
        sorted(line.removeprefix("- ").strip() for line in lines)
        if command.endswith("-o yaml")
        else [" ".join(line.split()) for line in lines]
    )
