"""The `code` of each kind of repair, pasted into a real file, compiles to the spec that was proved."""

import json
import textwrap

import pytest
from msgspec.structs import replace

from tests.prover.patching.project import read, repair_of, with_repairs
from tests.prover.patching.styles import HEAD, HELPERS, RULE, leaf
from verdag.prover.edits import NewLeaf, NoFailFast
from verdag.prover.simulation.scenario import Scenario
from verdag.prover.spec_fields import modelled_part

# Each uses `EmptyOperator` and `add_verdict_leaf` before the place of the paste, where they must not become local.
TASKS = 'EmptyOperator(task_id="a") >> step(add_verdict_leaf) >> step("join")'
CASES = {
    "leaves": (TASKS, (*leaf("a", "b"), NewLeaf("verdict_2", ("join",)))),
    "rule_through_a_leaf": (TASKS, (*RULE, *leaf("a"))),
    "rule_through_an_operator": (f'{TASKS}\nlast = EmptyOperator(task_id="last")', RULE),
    "fail_fast_through_a_result": (f"{TASKS}\nlast = shared()", (NoFailFast(), *leaf("a"))),
    "rule_without_a_name": (TASKS, RULE),
}
FORMS = {"with": "with DAG({}):\n{}\n", "function": "@dag({})\ndef make():\n{}\nmake()\n"}


def source(name, form, pasted=""):
    arguments = f"'{name}_{form}', fail_fast={'fail_fast' in name}, default_args={{'on_success_callback': print}}"
    body = textwrap.indent(f"{CASES[name][0]}\n{pasted}", "    ")
    return f'{HEAD}add_verdict_leaf = "b"\n{FORMS[form].format(arguments, body)}'


def test_pasted_repairs(tmp_path, monkeypatch):
    monkeypatch.setenv("VERDAG_HOME", str(tmp_path / "home"))
    (tmp_path / "helpers.py").write_text(HELPERS)
    files = {f"{name}_{form}": (name, form) for name in CASES for form in FORMS}
    for dag_id, (name, form) in files.items():
        (tmp_path / f"{dag_id}.py").write_text(source(name, form))
    before, expected = read(tmp_path), {}
    for dag_id, (name, form) in files.items():
        proved = with_repairs(before[dag_id], [CASES[name][1]])
        code, expected[dag_id] = proved.code(repair_of(proved)), repair_of(proved).spec
        assert "_internal" not in code
        assert " as " not in code
        if name == "rule_without_a_name":
            assert code.startswith('# Pass `trigger_rule="none_failed"` to the task `join`')
            expected[dag_id] = proved.proof.spec
        (tmp_path / f"{dag_id}.py").write_text(source(name, form, code))
    for dag_id, pasted in read(tmp_path).items():
        assert modelled_part(pasted.spec) == modelled_part(expected[dag_id]), dag_id


@pytest.fixture
def hand_written(tmp_path):
    tasks = [{"task_id": "a", "type": "bash", "command": "true"}]
    (tmp_path / "dag.json").write_text(json.dumps({"schema_version": "1.0", "dag_id": "d", "tasks": tasks}))
    return with_repairs(read(tmp_path)["d"], [leaf("a")])


def test_a_hand_written_spec_gets_json_and_words(hand_written):
    repair = repair_of(hand_written)
    task = {"task_id": "verdict", "type": "empty", "depends_on": ["a"], "trigger_rule": "none_failed"}
    assert json.loads(hand_written.code(repair)) == task
    assert hand_written.in_words(repair).endswith("Its `depends_on` lists `a`.")
    assert hand_written.diff(repair) is None


def test_the_command_replays_with_the_same_stand_ins(hand_written):
    command = hand_written.command(Scenario())
    assert replace(hand_written, stub_missing=True).command(Scenario()) == f"{command} --stub-missing"


@pytest.mark.parametrize(
    ("version", "module", "argument"),
    [("2.9.3", "airflow.operators.empty", "fail_stop"), ("3.0.6", "airflow.providers.standard.", "fail_fast")],
)
def test_a_dag_without_a_file_gets_the_names_of_its_airflow(hand_written, version, module, argument):
    spec = hand_written.proof.spec
    proof = replace(hand_written.proof, spec=replace(spec, about=replace(spec.about, airflow_version=version)))
    deployed = replace(hand_written, proof=proof, file="orders.py", reads_sources=False)
    repair = replace(repair_of(deployed), edits=(NoFailFast(), *leaf("a")))
    assert f"from {module}" in deployed.code(repair)
    assert f"`{argument}=False`" in deployed.in_words(repair)
