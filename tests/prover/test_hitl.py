"""What the prover knows of the operators that ask a person."""

import json

import pytest
from msgspec.structs import replace

from verdag.core.model.errors import InvalidInput
from verdag.core.model.spec_format import graph_revision
from verdag.core.planner import Graph
from verdag.prover.simulation.scenario import known_choices, skip_decision_for

DAGS = """
from datetime import timedelta
from airflow.providers.standard.operators.hitl import ApprovalOperator, HITLBranchOperator, HITLOperator
from airflow.sdk import DAG, task

def work(name, **options):
    return task(task_id=name, **options)(lambda: None)()

for name, options in {"lenient": {}, "strict": {"fail_on_reject": True}}.items():
    with DAG(name):
        ApprovalOperator(task_id="ask", subject="?", **options) >> work("deploy")

with DAG("timeout"):
    ask = HITLOperator(task_id="ask", subject="?", options=["a"], response_timeout=timedelta(1))
    ask >> work("tidy", trigger_rule="all_done")

class Own(HITLBranchOperator):
    def execute_complete(self, context, event):
        return self.do_branch(context, context["params"]["way"])

def steer(context):
    context["task"].options_mapping = {"a": "c"}

with DAG("branches"):
    sides, two = [work(name) for name in "abc"], {"subject": "?", "options": ["a", "b"]}
    HITLBranchOperator(task_id="one", **two) >> sides
    HITLBranchOperator(task_id="renamed", **two, options_mapping={"b": "c"}) >> sides
    HITLBranchOperator(task_id="several", **two, multiple=True) >> sides
    HITLBranchOperator(task_id="or_none", **two, defaults=[], response_timeout=timedelta(1)) >> sides
    HITLBranchOperator(task_id="steered", **two, on_execute_callback=steer) >> sides
    Own(task_id="own", **two) >> sides
    HITLBranchOperator.partial(task_id="by_subject", options=["a"]).expand(subject=["1", "2"]) >> sides
    HITLBranchOperator.partial(task_id="by_options", subject="?").expand(options=[["a"], ["c"]]) >> sides
    ApprovalOperator.partial(task_id="either", subject="?").expand(fail_on_reject=[True, False]) >> sides

with DAG("not_offered"):
    HITLBranchOperator(task_id="ask", subject="?", options=["a"]) >> [work("a"), work("b")]
"""


@pytest.fixture(scope="module")
def specs(compiled, tmp_path_factory):
    (path := tmp_path_factory.mktemp("hitl") / "asking.py").write_text(DAGS)
    return compiled(path)


def test_a_branch_can_follow_only_what_its_options_name(specs):
    choices = {name: about.choices for name, about in specs["branches"].about.tasks.items() if name not in "abc"}
    assert choices == {
        "one": (("a",), ("b",)),
        "renamed": (("a",), ("c",)),
        "several": (("a",), ("a", "b"), ("b",)),
        "or_none": ((), ("a",), ("b",)),
        "by_subject": (("a",),),
        "either": (("Approve",), ("Reject",)),
        **dict.fromkeys(["steered", "own", "by_options"]),
    }


def test_a_rejection_skips_or_fails(cli, specs, saved):
    told = cli("simulate", saved(specs["lenient"]), "--choose", "ask=Reject").stdout
    assert "`ask` asked to skip it: its request was rejected" in told and "false" not in told
    strict = Graph(specs["strict"])
    assert known_choices(strict, "ask") == (("Approve",),)
    with pytest.raises(InvalidInput, match="--outcome ask=fail"):
        skip_decision_for(strict, "ask", ("Reject",))


def test_an_approval_whose_code_is_unknown_keeps_its_words(specs):
    """As in the spec of a DAG that was read from a server."""
    spec = specs["lenient"]
    about = replace(spec.about, tasks={"ask": replace(spec.about_task("ask"), choices=None)})
    graph = Graph(replace(spec, about=about))
    assert known_choices(graph, "ask") == (("Approve",), ("Reject",))
    with pytest.raises(InvalidInput, match="ask=Approve"):
        skip_decision_for(graph, "ask", ("perhaps",))


def test_only_a_rejection_that_skips_leaves_the_run_green(cli, specs, saved, tmp_path):
    def findings(spec):
        members = {"graph_revision": graph_revision(spec), "task_inventory": ["ask", "deploy"]}
        contract = tmp_path / "contract.json"
        contract.write_text(json.dumps({"dag_id": spec.dag_id, "required_success": ["deploy"], **members}))
        return cli("prove", saved(spec), "--contract", contract).stdout

    assert "If `ask` chooses `Reject`, the run ends green with `deploy` skipped" in findings(specs["lenient"])
    strict = findings(specs["strict"])
    assert "If `deploy` skips itself" in strict and "If `ask`" not in strict


def test_a_timeout_can_be_hidden_and_a_child_that_is_no_option_never_runs(cli, specs, saved):
    assert "If `ask` fails" in cli("prove", saved(specs["timeout"])).stdout
    assert "`b` (all_success) runs in no outcome" in cli("prove", saved(specs["not_offered"])).stdout
