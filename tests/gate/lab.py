"""The lab's graphs, contracts and evidence, in few words."""

import json

from tests.support.cli import ROOT
from verdag import gate
from verdag.core.model.contract import parse_contract
from verdag.core.model.evidence import parse_evidence
from verdag.core.model.observation import Observation

LAB = ROOT / "examples" / "lab"
RECORDED_LAB = ROOT / "tests" / "gate" / "recorded_lab"  # as it was when Airflow's replies were recorded
FLAWED, REPAIRED = LAB / "lab_flawed.contract.json", RECORDED_LAB / "lab_repaired.contract.json"
STEPS = ["prepare", "transform", "publish", "cleanup"]
OWNERS = {"dag": "orders", "platform": "data-platform", "consumer": "finance", "release": "release-desk"}


def contract_document(tasks=STEPS, **members):
    plain = {"dag_id": "d", "graph_revision": "v1", "expected_run_state": "success"}
    return plain | {"task_inventory": list(tasks), "required_success": list(tasks)} | members


def evidence_document(states=None, **members):
    """`states` are by label, such as `load[2]`."""
    rows = []
    for name, state in (dict.fromkeys(STEPS, "success") if states is None else states).items():
        task_id, _, index = name.rstrip("]").partition("[")
        rows.append({"task_id": task_id, "state": state} | ({"map_index": int(index)} if index else {}))
    plain = {"dag_id": "d", "run_id": "r", "graph_revision": "v1", "run_state": "success", "complete": True}
    return plain | {"tasks": rows} | members


def as_contract(document):
    return parse_contract(json.dumps(document).encode(), "The contract")


def as_evidence(document):
    return parse_evidence(json.dumps(document).encode(), "The evidence")


def contract(*arguments, **members):
    return as_contract(contract_document(*arguments, **members))


def evidence(*arguments, **members):
    return as_evidence(evidence_document(*arguments, **members))


def judge(terms, seen, run_id, topology=None):
    return gate.judge(terms, Observation(evidence=seen, topology=topology), run_id)


def saved(path, document):
    path.write_text(json.dumps(document, indent=2))
    return path


def decided(done):
    """The decision and the reasons that `verdag gate` printed, once its exit status is seen to agree."""
    answer = json.loads(done.stdout)
    assert list(answer) == ["decision", "reasons", "warnings", "dag_id", "run_id", "logical_date"]
    assert done.returncode == (0 if answer["decision"] == "ACCEPT" else 2)
    return answer["decision"], " ".join(answer["reasons"])
