"""A DAG file for any Airflow. It builds the specs in `cases.json` beside it, whose tasks act out their scenarios."""

import json
import time
from datetime import UTC, datetime
from pathlib import Path

from airflow import __version__
from airflow.exceptions import AirflowSkipException

if __version__.startswith("2."):
    from airflow import DAG
    from airflow.decorators import task, task_group
    from airflow.operators.empty import EmptyOperator
else:
    from airflow.providers.standard.operators.empty import EmptyOperator
    from airflow.sdk import DAG, task, task_group

HERE = Path(__file__).parent
PATIENCE = 240
SETTLING = 20  # seconds for the scheduler to act on the ending before


class Empty(EmptyOperator):
    def __init__(self, item=None, **arguments):
        super().__init__(**arguments)


def acting(scenario):
    def act(item=None, ti=None):
        def said(part, usual):
            return scenario[part].get(f"{ti.task_id}[{ti.map_index}]", scenario[part].get(ti.task_id, usual))

        order = [name for [name] in scenario["order"]]
        if ti.task_id in order[1:]:
            before, deadline = HERE / f"{ti.dag_id}.{order[order.index(ti.task_id) - 1]}", time.time() + PATIENCE
            while not before.exists() and time.time() < deadline:
                time.sleep(1)
            time.sleep(SETTLING)
        (HERE / f"{ti.dag_id}.{ti.task_id}").touch()
        if (outcome := said("outcomes", "success")) != "success":
            raise AirflowSkipException if outcome == "skip" else RuntimeError("deliberate failure")
        chosen = said("choices", list(range(said("expand", 1))))
        return chosen != ["false"] and chosen

    return act


def build(spec, scenario):
    made = {}

    def items(mapping):
        length = mapping["length"]
        return list(range(length["length"])) if length["kind"] == "fixed" else made[length["task_id"]]

    def add(each):
        arguments = {"task_id": each["task_id"], "trigger_rule": each.get("trigger_rule", "all_success")}
        if "start_date" in each:
            arguments["start_date"] = datetime.fromisoformat(each["start_date"].replace("Z", "+00:00"))
        expands = "mapping" in each and "group" not in each["mapping"]
        if each["type"] == "empty":
            new = Empty.partial(**arguments).expand(item=items(each["mapping"])) if expands else Empty(**arguments)
        else:
            decorated = (getattr(task, each["branch"]["kind"]) if "branch" in each else task)(**arguments)
            call = decorated(acting(scenario))
            new = call.expand(item=items(each["mapping"])) if expands else call()
        made[each["task_id"]] = getattr(new, f"as_{each['role']}")() if "role" in each else new
        link(each)

    def link(each):
        for parent in each.get("depends_on", ()):
            made[parent] >> made[each["task_id"]]

    @task_group(prefix_group_id=False)
    def group(item):
        for member in members:
            add(member)

    members = [each for each in spec["tasks"] if "group" in each.get("mapping", ())]
    stops = {"fail_stop" if __version__.startswith("2.") else "fail_fast": spec.get("fail_fast", False)}
    with DAG(spec["dag_id"], schedule=None, start_date=datetime(2024, 1, 1, tzinfo=UTC), **stops) as dag:
        pending = list(spec["tasks"])
        while pending:
            for each in list(pending):
                batch = members if each in members else [each]
                needed = {parent for one in batch for parent in one.get("depends_on", ())}
                if each in pending and needed <= {*made, *(one["task_id"] for one in batch)}:
                    group.expand(item=items(each["mapping"])) if each in members else add(each)
                    pending = [one for one in pending if one not in batch]
    return dag


globals().update({name: build(*case) for name, case in json.loads((HERE / "cases.json").read_text()).items()})
