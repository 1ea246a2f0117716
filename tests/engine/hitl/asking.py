"""The answers to `dags/asking.py`, and how Airflow 3.3 ends it with them."""

from pathlib import Path

from verdag.core.model.reasons import label

DAGS = Path(__file__).parent / "dags"
ANSWERS = {
    "entry": (["OK"], {"size": 5}),
    "bad_entry": (["OK"], {"size": 50}),
    "approved": (["Approve"], {}),
    **dict.fromkeys(["rejected", "rejected_far", "refused"], (["Reject"], {})),
    "branch": (["East"], {}),
    "each[0]": (["a", "b"], {}),
    "each[1]": (["b"], {}),
    "by_trigger": (["a"], {}),
}
DEFAULTS = ["by_default", "triggers_default"]
_ENDS = {
    "success": """entry reads approved goes rejected tidies rejected_far branch east each[0] each[1] by_default
        by_trigger triggers_default""",
    "skipped": "stays stays_too never_tidies west",
    "failed": "bad_entry refused unanswered",
    "upstream_failed": "blocked",
}
STATES = {name: state for state, names in _ENDS.items() for name in names.split()}


def waiting(api, run):
    """The instances that wait for one of `ANSWERS`, by label. `api` is an httpx client below /api/v2."""
    query = {"response_received": False, "state": ["deferred", "awaiting_input"]}
    details = api.get(f"{run}/hitlDetails", params=query).raise_for_status().json()["hitl_details"]
    instances = (each["task_instance"] for each in details)
    return {name: each for each in instances if (name := label(each["task_id"], each["map_index"])) in ANSWERS}


def answer_all(api, run):
    for name, instance in waiting(api, run).items():
        body = dict(zip(("chosen_options", "params_input"), ANSWERS[name], strict=True))
        path = f"{run}/taskInstances/{instance['task_id']}/{instance['map_index']}/hitlDetails"
        api.patch(path, json=body).raise_for_status()


def check_evidence(evidence):
    assert {row.label: row.state for row in evidence.tasks} == STATES
    given = {
        row.label: (list(each.chosen_options), each.params_input, each.responded_by and each.responded_by.id)
        for row in evidence.tasks
        for each in row.answers or ()
    }
    by_admin = {name: (*answer, "admin") for name, answer in ANSWERS.items()}
    assert given == by_admin | dict.fromkeys(DEFAULTS, (["b"], {}, None))
