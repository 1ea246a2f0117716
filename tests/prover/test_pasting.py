"""Each kind of repair, pasted into a real file, compiles to the spec that was proved."""

import textwrap

from msgspec.structs import replace

from verdag.core.model.spec_format import spec_hash
from verdag.prover import prove

HEAD = """
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG, TriggerRule, dag, task

def step(name, *arguments, **options):
    return task(task_id=name, **options)(lambda *given: 1)(*arguments)

@task.branch
def pick(params):
    return "a" if params else "b"
"""
BODIES = {
    "cleanup": 'EmptyOperator(task_id="go") >> [step("a"), step("b")] >> step("z", trigger_rule=TriggerRule.ALL_DONE)',
    "join": 'pick() >> [step("a"), step("b")] >> step("join")',
    "starved": 'step("use", step("a"), trigger_rule="all_done") >> step("after")',
    "hasty": 'step("a") >> step("b")',
}
FORMS = {"with": "with DAG({}):\n{}\n", "function": "@dag({})\ndef make():\n{}\nmake()\n"}


def source(dag_id, name, form, pasted=""):
    body = textwrap.indent(f"{BODIES[name]}\n{pasted}", "    ")
    return HEAD + FORMS[form].format(f"{dag_id!r}, fail_fast={name == 'hasty'}", body)


def test_pasted_repairs(compiled, tmp_path):
    for folder in ("before", "after"):
        (tmp_path / folder).mkdir()
    for name in BODIES:
        (tmp_path / "before" / f"{name}.py").write_text(source(name, name, "with"))
    expected = {}
    for name, spec in compiled(tmp_path / "before").items():
        for number, repair in enumerate(repair for cause in prove(spec).causes for repair in cause.repairs):
            for form in FORMS:
                dag_id = f"{name}_{number}_{form}"
                (tmp_path / "after" / f"{dag_id}.py").write_text(source(dag_id, name, form, repair.code))
                expected[dag_id] = repair
    summaries = " ".join(repair.summary for repair in expected.values())
    assert all(words in summaries for words in ("verdict leaf", "a teardown", "the rule", "fail_fast off"))
    pasted = compiled(tmp_path / "after")
    for dag_id, repair in expected.items():
        assert spec_hash(replace(pasted[dag_id], dag_id=repair.spec.dag_id)) == spec_hash(repair.spec), repair.summary
