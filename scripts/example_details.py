"""What some of Airflow's example DAGs need from outside, and what is compared of them besides their states."""

import re
from pathlib import Path

from benchmarks.driving import instances

MONDAY = "2026-03-09T12:00:00+00:00"
FLAGS = ("test", "region-flags/us.flag", "region-flags/eu.flag")


def plant_flags(dags):
    """The watchers' example looks for files in /tmp, where two runs of this script would take each other's."""
    if (example := dags / "example_asset_with_watchers.py").exists():
        example.write_text(example.read_text().replace('"/tmp/', f'"{dags.parent}/'))
        for flag in (Path(dags.parent, name) for name in FLAGS):
            flag.parent.mkdir(exist_ok=True)
            flag.touch()


def answer_requests(client, run):
    """Chooses the first option, or the first two. The task that is meant to time out gets no answer."""
    for request in _get(client, f"{run}/hitlDetails", response_received=False)["hitl_details"]:
        instance = request["task_instance"]
        if instance["state"] == "awaiting_input" and instance["task_id"] != "wait_for_default_option":
            chosen = request["options"][: 1 + request["multiple"]]
            body = {"chosen_options": chosen, "params_input": dict.fromkeys(request["params"], "some text")}
            client.patch(f"{run}/taskInstances/{instance['task_id']}/-1/hitlDetails", json=body).raise_for_status()


def _answers(client, run):
    for each in _get(client, f"{run}/hitlDetails")["hitl_details"]:
        who = (each["responded_by_user"] or {}).get("name")
        body = " ".join((each["body"] or "").split())
        yield f"{each['task_instance']['task_id']}: {who} gave {each['chosen_options']} {each['params_input']} {body}"


def _weights(client, run):
    return (f"{each['task_id']} weighs {each['priority_weight']}" for each in instances(client, run))


def _dates(client, run):
    found = _get(client, run)
    yield f"a manual run covers {found['data_interval_start']} to {found['data_interval_end']}"
    body = {"dag_id": found["dag_id"], "from_date": "2026-03-05T00:00:00Z", "to_date": "2026-03-10T00:00:00Z"}
    for each in client.post("/backfills/dry_run", json=body).raise_for_status().json()["backfills"]:
        yield f"a backfill has {each['logical_date']}"


def _events(client, run):
    for each in _get(client, f"{run}/upstreamAssetEvents")["asset_events"]:
        extra = re.sub(r"/[^']*verdag-examples-\w+", "", str(sorted(each["extra"].items())))
        yield f"{each['name']} was updated with {extra}"


def _deadlines(client, run):
    for each in _get(client, str(client.base_url.copy_with(path=f"/ui{run}/deadlines")))["deadlines"]:
        yield f"the deadline {each['alert_name']} was {'missed' if each['missed'] else 'met'}"


def _get(client, path, **query):
    return client.get(path, params=query).raise_for_status().json()


DETAILS = {
    "example_asset_with_watchers": _events,
    "example_custom_weight": _weights,
    "example_deadline_alert": _deadlines,
    "example_hitl_operator": _answers,
    "example_workday_timetable": _dates,
}
