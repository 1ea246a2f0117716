"""A diff names a task by its id only if every environment has that task."""

from pathlib import Path

import pytest

from tests.prover.patching.project import read, repair_of, with_repairs
from tests.prover.patching.styles import HEAD, HELPERS, leaf
from verdag.prover.patching.rewrite import rewritten
from verdag.prover.patching.source_file import CannotPatch

SETTINGS = """
import os
from airflow.sdk import task
from helpers import step

STAGE = os.environ.get("STAGE", "a")
TABLES = {"a": STAGE, "b": 2}

def clean(suffix="", **options):
    name = "a"
    if suffix:
        name += suffix
    return step(name, **options)

@task(task_id=STAGE)
def staged(): ...

loose = [step("loose")]
"""
IMPORTS = "import settings\nfrom settings import STAGE, TABLES, clean, staged\nIS_DEV = STAGE == 'a'\n"

# The body of a DAG, and its task that is to be a parent.
WRITTEN = {
    "range": ('[step(f"a{n + 1:02}") for n in range(3) if n != 1]', "a03"),
    "constants": ('for n, name in enumerate(settings.TABLES):\n  step("{}_{}".format(name.upper(), n))', "B_1"),
    "helper": ('clean("_x", pool=STAGE)', "a_x"),
    "made_outside_the_dag": ('step("a") >> settings.loose', "loose"),
    "after_a_doubt": ('if IS_DEV:\n  step("b")\nstep("a")', "a"),
    "known_condition": ('for n in "ab":\n  if n == "b":\n    step(n)', "b"),
    "groups": ('@task_group\ndef g():\n  with TaskGroup("h"):\n    shared()\ng()\ng()', "g__1.h.shared"),
    "group_without_prefix": ('with TaskGroup(STAGE + "_", prefix_group_id=False):\n  step("a")', "a"),
}
COMPUTED = {
    "environment": ('step(f"load_{STAGE}")', "load_a"),
    "also_written_elsewhere": ('print("a")\nstep(STAGE)', "a"),
    "item_of_a_constant": ('step(TABLES["a"])', "a"),
    "argument_of_a_helper": ("clean(STAGE)", "aa"),
    "empty_here": ("clean(STAGE[1:])", "a"),
    "imported_decorator": ("staged()", "a"),
    "group": ('with TaskGroup(STAGE):\n  step("b")', "a.b"),
    "chosen": ('name = "b"\nif not IS_DEV:\n  name = "c"\nstep(name)', "b"),
    "condition_in_a_loop": ('for n in "ab":\n  if n == STAGE:\n    step(n)', "a"),
    "filter": ('[step(n) for n in "ab" if n in [STAGE]]', "a"),
    "continue": ('for n in "ab":\n  if not IS_DEV:\n    continue\n  step(n)', "a"),
    "break": ('for n in "ab":\n  step(n)\n  if not IS_DEV:\n    break', "b"),
    "return": ('def add():\n  if not IS_DEV:\n    return\n  step("a")\nadd()', "a"),
    "expression": ('IS_DEV and step("a")', "a"),
    "joins_under_a_condition": ('if IS_DEV:\n  step("a") >> settings.loose', "loose"),
    "numbered": ("for _ in STAGE:\n  shared()\nshared()", "shared__1"),
    "changed_list": ('names = ["a"]\nsame = names\nif not IS_DEV:\n  same.pop()\n[step(n) for n in names]', "a"),
    "changed_dict": ('c = {"n": "a"}\nc["n"] = STAGE\nstep(c["n"])', "a"),
    "changed_module": ("settings.TABLES = [STAGE]\n[step(n) for n in settings.TABLES]", "a"),
    "options": ('clean(**({} if IS_DEV else {"suffix": "x"}))', "a"),
    "list_that_grows": ("loads = [EmptyOperator(task_id=n) for n in STAGE]\nloads.append(step('b'))", "a"),
    "child_with_other_parents": ('[step(STAGE), step("b")] >> step("tidy")', "a"),
    "child_that_is_computed": ('step(STAGE) >> step(f"tidy_{STAGE}")', "a"),
}
# The body, and how the diff names `a`. With STAGE=xy, the leaf must be below `x` and `y`.
FOLLOWED = {
    "list": ("loads = [EmptyOperator(task_id=n) for n in STAGE]\nloads >> shared()", "loads >> Empty"),
    "above_a_variable": ('end = EmptyOperator(task_id="end")\nfor n in STAGE:\n  step(n) >> end', "end.upstream_list"),
    "above_a_result": ("end = shared()\n[step(n) for n in STAGE] >> end", "end.operator.upstream_list"),
    "above_an_id": ('[step(n) for n in STAGE] >> step("end")', 'get_task("end").upstream_list'),
}
OTHERS = {
    "mixed": 'b = EmptyOperator(task_id="b")\nloads = [EmptyOperator(task_id=n) for n in STAGE]',
    "wired_later": 'end = EmptyOperator(task_id="end")\nloads = list(map(step, STAGE))',
}


@pytest.fixture(scope="module")
def dags(tmp_path_factory):
    root = tmp_path_factory.mktemp("ids") / "dags"
    root.mkdir()
    (root / "helpers.py").write_text(HELPERS)
    (root / "settings.py").write_text(SETTINGS)
    for name, body in ({name: case[0] for name, case in (WRITTEN | COMPUTED | FOLLOWED).items()} | OTHERS).items():
        block = "".join(f"  {line}\n" for line in body.splitlines()) + "loads >> end\n" * (name == "wired_later")
        (root / f"with_{name}.py").write_text(f'{HEAD}{IMPORTS}with DAG("{name}"):\n{block}')
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("VERDAG_HOME", str(root.parent / "home"))
        patch.delenv("STAGE", raising=False)
        yield read(root)


def repaired(dag, *parents):
    root, file = Path(dag.code.root), dag.code.file
    return rewritten((root / file).read_bytes(), root, file, dag.spec, leaf(*parents)).decode()


@pytest.mark.parametrize("name", WRITTEN)
def test_an_id_that_follows_from_the_source_is_written(dags, name):
    parent = WRITTEN[name][1]
    assert f'get_task("{parent}") >> verdict' in repaired(dags[name], parent)


@pytest.mark.parametrize("name", COMPUTED)
def test_any_other_id_is_in_no_code(dags, name):
    parent = COMPUTED[name][1]
    with pytest.raises(CannotPatch, match=f"the id `{parent}` is computed"):
        repaired(dags[name], parent)
    proved = with_repairs(dags[name], [leaf(parent)])
    assert f"the id `{parent}` is computed" in proved.in_words(repair_of(proved))
    assert all(line.startswith("# ") for line in proved.code(repair_of(proved)).splitlines())


def test_parents_are_not_taken_from_a_task_that_gets_them_later(dags):
    with pytest.raises(CannotPatch, match="is computed"):
        repaired(dags["wired_later"], "a")


def test_the_leaf_follows_the_source_into_another_environment(dags, tmp_path, monkeypatch):
    (tmp_path / "helpers.py").write_text(HELPERS)
    (tmp_path / "settings.py").write_text(SETTINGS)
    (tmp_path / "with_mixed.py").write_text(repaired(dags["mixed"], "a", "b"))
    for name, (_, expression) in FOLLOWED.items():
        text = repaired(dags[name], "a")
        assert expression in text
        (tmp_path / f"with_{name}.py").write_text(text)
    monkeypatch.setenv("STAGE", "xy")
    specs = {name: dag.spec for name, dag in read(tmp_path).items()}
    parents = {name: set(t.depends_on) for name, spec in specs.items() for t in spec.tasks if t.task_id == "verdict"}
    assert parents == {name: {"x", "y"} for name in FOLLOWED} | {"mixed": {"b", "x", "y"}}
