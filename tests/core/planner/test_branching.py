import pytest

from tests.core.planner.play import NOW, begin, end, states
from tests.support.specs import dag, task
from verdag.core.model.instances import Instance
from verdag.core.model.reasons import Why
from verdag.core.model.skip_decisions import Follow, Proceed, Skip, Stop
from verdag.core.model.spec import Branch, Fixed, Mapping, ShortCircuit, Skipper, TriggerRule
from verdag.core.model.states import TaskState
from verdag.core.planner import Graph, Planner

EACH = Mapping(Fixed(2), "each")


@pytest.mark.parametrize("rule", TriggerRule)
def test_the_decision_comes_before_every_rule(rule):
    decided = Instance(task_id="pick", state=TaskState.SUCCESS, skip_decision=Follow(()))
    planner = Planner(Graph(dag(task("pick", branch=Branch()), task("child", "pick", rule=rule))), [decided])
    planner.plan(NOW)
    assert (planner.instance("child").state, planner.instance("child").reason.why) == ("skipped", Why.BRANCH)


def test_a_task_that_has_left_none_is_not_filtered():
    planner = begin(dag(task("pick", branch=Branch()), task("eager", "pick", rule="always")))
    end(planner, "pick", skip_decision=Follow(()))
    assert states(planner)["eager"] == "scheduled"


def test_a_child_below_a_chosen_task_is_kept():
    join = task("join", "pick", "far", rule="none_failed")
    planner = begin(
        dag(task("pick", branch=Branch()), task("near", "pick"), task("far", "near"), task("other", "pick"), join)
    )
    end(planner, "pick", skip_decision=Follow(("near",)))
    assert states(planner) == {
        "pick": "success",
        "near": "scheduled",
        "far": "none",
        "other": "skipped",
        "join": "none",
    }


@pytest.mark.parametrize(("ignores_rules", "grandchild"), [(True, "skipped"), (False, "scheduled")])
def test_how_far_a_short_circuit_reaches(ignores_rules, grandchild):
    planner = begin(
        dag(
            task("gate", branch=ShortCircuit(ignores_rules)),
            task("child", "gate", rule="all_done"),
            task("grandchild", "child", rule="all_done"),
            task("release", "gate", rule="all_done_setup_success", role="teardown"),
        )
    )
    end(planner, "gate", skip_decision=Stop())
    assert states(planner) == {"gate": "success", "child": "skipped", "grandchild": grandchild, "release": "scheduled"}
    assert planner.instance("child").reason.why == Why.SHORT_CIRCUIT


def test_a_skipper_skips_exactly_what_it_names():
    planner = begin(dag(task("s", branch=Skipper()), task("a", "s"), task("b", "a"), task("c", "s")))
    end(planner, "s", skip_decision=Skip(("b",)))
    assert states(planner) == {"s": "success", "a": "scheduled", "b": "skipped", "c": "scheduled"}


@pytest.mark.parametrize(("second", "outside"), [(Stop(), "skipped"), (Proceed(), "none")])
def test_in_a_mapped_group_a_decision_acts_on_its_own_index(second, outside):
    planner = begin(
        dag(
            task("gate", branch=ShortCircuit(), mapping=EACH),
            task("work", "gate", rule="all_done", mapping=EACH),
            task("reduce", "work", rule="all_done"),
        )
    )
    end(planner, "gate", index=0, skip_decision=Stop())
    assert [states(planner)[name] for name in ("work[0]", "work[1]", "reduce")] == ["skipped", "none", "none"]
    end(planner, "gate", index=1, skip_decision=second)
    assert states(planner)["reduce"] == outside


def test_an_unmapped_child_runs_if_any_instance_of_a_mapped_branch_chose_it():
    children = [task(name, "pick") for name in "abc"]
    planner = begin(dag(task("pick", branch=Branch(), mapping=Mapping(Fixed(2))), *children))
    end(planner, "pick", index=0, skip_decision=Follow(("a",)))
    end(planner, "pick", index=1, skip_decision=Follow(("b",)))
    assert [states(planner)[name] for name in "abc"] == ["scheduled", "scheduled", "skipped"]
