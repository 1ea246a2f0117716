"""Every way of skipping others arrives as a decision."""

import pytest

from verdag.core.model.skip_decisions import Follow, Proceed, Skip, Stop

ABOVE = """
from airflow.providers.standard.utils.skipmixin import SkipMixin as ProviderMixin
from airflow.sdk import BaseBranchOperator, SkipMixin, TaskGroup
from airflow.sdk.exceptions import DownstreamTasksSkipped

class Chooses(BaseBranchOperator):
    def choose_branch(self, context):
        return f"{self.task_id}_a"

class SkipsOne(BaseOperator, SkipMixin):
    def execute(self, context):
        self.skip(context["ti"], [self.dag.get_task(f"{self.task_id}_b")])

class KeepsOne(BaseOperator, ProviderMixin):
    def execute(self, context):
        self.skip_all_except(context["ti"], f"{self.task_id}_a")

class SkipsNothing(BaseOperator, SkipMixin):
    def execute(self, context):
        pass

def raises(name=None):
    if name:
        raise DownstreamTasksSkipped(tasks=[name])

def by_mixin(ti, task):
    SkipMixin().skip(ti, [task.dag.get_task("by_mixin_a")])

def fork(first):
    name = getattr(first, "operator", first).task_id
    a, b, below = (EmptyOperator(task_id=f"{name}_{end}") for end in ("a", "b", "below"))
    first >> [a, b]
    a >> below

def branch(name, choose):
    fork(task.branch(task_id=name)(choose)())
"""

BODY = """
branch("one", lambda: "one_a")
branch("nothing", lambda: None)
branch("generator", lambda: (name for name in ["generator_a", "generator_a"]))
branch("keys", lambda: {"keys_a": 1, "keys_b": 2}.keys())
branch("distant", lambda: "distant_below")
branch("unknown", lambda: "no_such_task")
branch("number", lambda: 7)
branch("falsy", lambda: False)
branch("nested", lambda: [["nested_a"]])
fork(task.short_circuit(task_id="stops")(lambda: 0)())
fork(task.short_circuit(task_id="goes_on")(lambda: "yes")())
for kind in (Chooses, SkipsOne, KeepsOne, SkipsNothing):
    fork(kind(task_id=kind.__name__))
fork(task(raises)("raises_a"))
fork(task(raises, task_id="refrains")())
fork(task(by_mixin)())
with TaskGroup("group") as group:
    EmptyOperator(task_id="first") >> EmptyOperator(task_id="second")
task.branch(task_id="to_group")(lambda: "group")() >> [group, EmptyOperator(task_id="other")]
task.branch(task_id="childless")(lambda: None)()
"""


@pytest.fixture(scope="module")
def ended(world):
    return world.run(BODY, ABOVE)


@pytest.mark.parametrize(
    ("task_id", "decision", "result", "shown"),
    [
        ("one", Follow(("one_a",)), "one_a", {"followed": ["one_a"]}),
        ("nothing", Follow(()), None, {"followed": []}),
        ("generator", Follow(("generator_a",)), ["generator_a"] * 2, {"followed": ["generator_a"]}),
        ("distant", Follow(("distant_below",)), "distant_below", {"followed": []}),
        ("to_group", Follow(("group.first",)), "group", {"followed": ["group.first"]}),
        ("childless", Follow(()), None, None),
        ("Chooses", Follow(("Chooses_a",)), "Chooses_a", {"followed": ["Chooses_a"]}),
        ("goes_on", Proceed(), "yes", None),
        ("SkipsOne", Skip(("SkipsOne_b",)), None, {"skipped": ["SkipsOne_b"]}),
        ("KeepsOne", Skip(("KeepsOne_b",)), "KeepsOne_a", {"followed": ["KeepsOne_a"]}),
        ("SkipsNothing", Proceed(), None, None),
    ],
)
def test_the_decision_and_what_is_shown(ended, task_id, decision, result, shown):
    assert ended.result(task_id) == result
    assert ended[task_id].skip_decision == decision
    assert ended.xcom(task_id, "skipmixin_key") == shown


@pytest.mark.parametrize(
    ("task_id", "state"), [("raises", "skipped"), ("by_mixin", "skipped"), ("refrains", "success")]
)
def test_an_ordinary_task_can_skip_others(ended, task_id, state):
    assert [ended[task_id + end].state for end in ("", "_a", "_b")] == ["success", state, "success"]


def test_any_iterable_will_do(ended):
    assert ended.result("keys") == ["keys_a", "keys_b"]


def test_a_false_short_circuit_keeps_its_result(ended):
    assert (ended["stops"].skip_decision, ended.result("stops"), ended["stops_below"].state) == (Stop(), 0, "skipped")


@pytest.mark.parametrize(
    ("task_id", "named"), [("unknown", "no_such_task"), ("number", "7"), ("falsy", "False"), ("nested", "nested_a")]
)
def test_anything_else_fails_the_try(ended, task_id, named):
    assert (ended[task_id].state, ended[task_id].skip_decision) == ("failed", None)
    assert named in ended[task_id].reason.detail


def test_only_a_task_that_is_not_a_child_is_warned_of(ended):
    assert "not a direct child" in ended.log("distant")
    assert "not a direct child" not in ended.log("one") + ended.log("to_group")
