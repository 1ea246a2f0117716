"""Small DAGs at the places where Airflow's releases differ, each with one scenario.

`python -m scripts.record_versions` plays them on a real Airflow, and writes how they ended to `ends.json`.
"""

from datetime import UTC, datetime

from tests.support.specs import dag, task
from verdag.core.model.spec import Branch, Fixed, Mapping, Output, ShortCircuit
from verdag.prover.simulation.scenario import GO_ON, STOP, Scenario

LITERAL, DYNAMIC = Mapping(Fixed(2)), Mapping(Output("items"))
LITERAL_GROUP, DYNAMIC_GROUP = Mapping(Fixed(2), "each"), Mapping(Output("items"), "each")
TWO_ITEMS = {"items": 2}
LOGICAL_DATE, LATER = datetime(2025, 1, 1, tzinfo=UTC), datetime(2025, 6, 1, tzinfo=UTC)
JOIN = "none_failed_min_one_success"
RULES = "all_success", "all_done", "all_failed", "none_failed", JOIN, "one_success", "one_failed", "one_done"


def empty(task_id, *parents, **fields):
    return task(task_id, *parents, type="empty", **fields)


def teardown(task_id, *parents):
    return task(task_id, *parents, role="teardown", rule="all_done_setup_success")


def branch_in(group, *above):
    return [
        task("route", *above, branch=Branch(), mapping=group),
        empty("even", "route", mapping=group),
        empty("odd", "route", mapping=group),
        empty("join", "even", "odd", rule="none_failed", mapping=group),
        empty("outside", "route"),
        empty("mapped_outside", "route", mapping=LITERAL),
    ]


def below_a_short_circuit(mapping):
    return [
        task("gate", branch=ShortCircuit(), mapping=mapping),
        empty("child", "gate", mapping=mapping),
        empty("grandchild", "child", rule="none_failed", mapping=mapping),
        empty("outside", "gate"),
    ]


def each_rule_in(group, *above):
    return [task("work", *above, mapping=group), *(empty(rule, "work", rule=rule, mapping=group) for rule in RULES)]


_EACH_ITS_OWN = {"route[0]": ("even",), "route[1]": ("odd",)}
_FIRST_STOPS = {"gate[0]": STOP, "gate[1]": GO_ON}
_CASES = {
    "branch_in_literal_group": (branch_in(LITERAL_GROUP), Scenario(choices=_EACH_ITS_OWN)),
    "branch_in_dynamic_group": (
        [task("items"), *branch_in(DYNAMIC_GROUP, "items")],
        Scenario(choices=_EACH_ITS_OWN, expand=TWO_ITEMS),
    ),
    "mapped_branch": (branch_in(LITERAL), Scenario(choices=_EACH_ITS_OWN)),
    "short_circuit_in_group": (below_a_short_circuit(LITERAL_GROUP), Scenario(choices=_FIRST_STOPS)),
    "mapped_short_circuit": (below_a_short_circuit(LITERAL), Scenario(choices=_FIRST_STOPS)),
    "short_circuit_before_mapped": (
        [
            task("items"),
            task("gate", "items", branch=ShortCircuit()),
            empty("literal_child", "gate", mapping=LITERAL),
            empty("between", "gate"),
            empty("literal", "between", rule="none_failed", mapping=LITERAL),
            empty("dynamic", "between", "items", rule="none_failed", mapping=DYNAMIC),
            empty("last", "literal", rule="none_failed"),
        ],
        Scenario(choices={"gate": STOP}, expand=TWO_ITEMS),
    ),
    "branch_before_mapped": (
        [
            task("items"),
            task("route", "items", branch=Branch()),
            empty("chosen", "route"),
            empty("literal", "route", mapping=LITERAL),
            empty("in_group", "route", mapping=LITERAL_GROUP),
            empty("dynamic", "route", "items", mapping=DYNAMIC),
        ],
        Scenario(choices={"route": ("chosen",)}, expand=TWO_ITEMS),
    ),
    "rules_in_literal_group": (each_rule_in(LITERAL_GROUP), Scenario({"work[0]": "fail"})),
    "rules_in_dynamic_group": (
        [task("items"), *each_rule_in(DYNAMIC_GROUP, "items")],
        Scenario({"work[0]": "fail"}, expand=TWO_ITEMS),
    ),
    "unexpanded_task_misses_a_failure": (
        [
            task("items"),
            task("late"),
            task("work", "items", mapping=DYNAMIC_GROUP),
            empty("load", "work", "late", mapping=DYNAMIC_GROUP),
        ],
        Scenario({"work": "fail", "late": "skip"}, expand={"items": 1}, order=(("work",), ("late",))),
    ),
    "late_branch": (
        [
            task("work"),
            task("route", "work", rule="all_done", branch=Branch()),
            empty("leaf", "work", "route"),
            empty("literal", "work", "route", mapping=LITERAL),
            empty("middle", "work", "route"),
            empty("end", "middle"),
        ],
        Scenario({"work": "fail"}, {"route": ()}, order=(("work",), ("route",))),
    ),
    "late_short_circuit": (
        [
            task("work"),
            task("gate", branch=ShortCircuit()),
            empty("load", "work", "gate"),
            empty("literal", "load", mapping=LITERAL),
            task("alert", "load", rule="one_failed"),
            empty("cleanup", "load", rule="all_done"),
        ],
        Scenario({"work": "fail", "alert": "fail"}, {"gate": STOP}, order=(("work",), ("alert",), ("gate",))),
    ),
    "teardown_before_its_scope_ends": (
        [
            task("setup", role="setup"),
            task("quick", "setup"),
            task("slow", "setup"),
            empty("load", "quick", "slow"),
            teardown("teardown", "setup", "load"),
            empty("end", "teardown", "slow"),
        ],
        Scenario({"quick": "fail", "teardown": "skip", "slow": "fail"}, order=(("quick",), ("teardown",), ("slow",))),
    ),
    "setup_fails": (
        [
            task("setup", role="setup"),
            empty("work", "setup"),
            empty("report", "work", rule="all_done"),
            teardown("teardown", "setup", "report"),
        ],
        Scenario({"setup": "fail"}),
    ),
    "fail_fast": ([task("work"), empty("load", "work"), empty("end", "load")], Scenario({"work": "fail"})),
    "producer_fails": (
        [task("items"), empty("each", "items", rule="all_done", mapping=DYNAMIC), empty("end", "each")],
        Scenario({"items": "fail"}),
    ),
    "empty_list": (
        [task("items"), empty("first", "items", mapping=DYNAMIC_GROUP), empty("end", "first", rule="none_failed")],
        Scenario(expand={"items": 0}),
    ),
    "expands_before_its_list": (
        [task("items"), empty("start"), empty("each", "items", "start", rule="one_success", mapping=DYNAMIC)],
        Scenario(expand=TWO_ITEMS),
    ),
    "leaf_outside_its_dates": (
        [task("work"), empty("new", "work", start_date=LATER)],
        Scenario({"work": "fail"}, logical_date=LOGICAL_DATE),
    ),
    "parent_outside_its_dates": (
        [empty("new", start_date=LATER), empty("end", "new", rule="none_failed")],
        Scenario(logical_date=LOGICAL_DATE),
    ),
    "mini_scheduler": (
        [
            task("skips"),
            task("side"),
            task("slow"),
            empty("join", "skips", "slow", rule=JOIN),
            empty("end", "skips", "side", "join", rule="all_done"),
        ],
        Scenario({"skips": "skip"}, order=(("skips",), ("side",), ("slow",))),
    ),
}
CASES = {
    name: (dag(*tasks, dag_id=name, fail_fast=name == "fail_fast"), scenario)
    for name, (tasks, scenario) in _CASES.items()
}
