import pytest

from tests.core.planner.play import NOW, states
from tests.support.recordings import rule_rows
from tests.support.specs import dag, task
from verdag.core.model.instances import Instance
from verdag.core.model.spec import TriggerRule
from verdag.core.model.states import TaskState
from verdag.core.planner import Graph, Planner

COLUMNS = {"success": "success", "failed": "failed", "upstream_failed": "upstream_failed", "skipped": "skipped"}
COLUMNS["active"] = "running"
WORDS = {"scheduled": "run", "none": "wait"}

RECORDED = rule_rows()


def decision(rule, parent_states, setups=0):
    names = [f"parent_{index}" for index in range(len(parent_states))]
    parents = [task(name, role="setup" if index < setups else None) for index, name in enumerate(names)]
    rows = [Instance(task_id=name, state=TaskState(state)) for name, state in zip(names, parent_states, strict=True)]
    planner = Planner(Graph(dag(*parents, task("child", *names, rule=rule))), rows)
    planner.plan(NOW)
    state = states(planner)["child"]
    return WORDS.get(state, state)


@pytest.mark.parametrize("rule", TriggerRule)
def test_every_recorded_row(rule):
    rows = [row for row in RECORDED if row["rule"] == rule]
    assert len(rows) == 252
    for row in rows:
        parents = [state for column, state in COLUMNS.items() for _ in range(int(row[column]))]
        assert decision(rule, parents) == row["decision"], row


@pytest.mark.parametrize(
    ("setups", "work", "expected"),
    [
        (["success"], ["failed"], "run"),
        (["success", "failed"], ["upstream_failed"], "run"),
        (["skipped", "skipped"], ["success"], "skipped"),
        (["skipped", "failed"], ["skipped"], "upstream_failed"),
        (["failed"], ["running"], "wait"),
    ],
)
def test_setup_parents(setups, work, expected):
    assert decision("all_done_setup_success", setups + work, setups=len(setups)) == expected


@pytest.mark.parametrize(
    ("rule", "parents", "expected"),
    [
        ("all_success", ["removed", "success"], "run"),
        ("all_failed", ["removed", "failed"], "run"),
        ("none_failed", ["removed"], "run"),
        ("one_success", ["removed", "skipped"], "upstream_failed"),
        ("none_failed_min_one_success", ["removed", "skipped"], "upstream_failed"),
        ("all_success", ["up_for_retry"], "wait"),
        ("one_failed", ["up_for_retry"], "wait"),
    ],
)
def test_removed_and_retrying_parents(rule, parents, expected):
    assert decision(rule, parents) == expected
