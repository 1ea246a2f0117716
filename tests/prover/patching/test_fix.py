"""`fix` keeps a change only if the file then compiles to what was proved, and otherwise leaves every byte as it was."""

import asyncio
import json
import signal
import zipfile
from contextlib import asynccontextmanager
from pathlib import Path

import pytest
from msgspec.structs import replace

from tests.prover.patching.project import read, with_repairs
from tests.prover.patching.styles import CASES, HEAD, HELPERS, RULE, leaf
from verdag.core.model.contract import source_hash
from verdag.core.model.spec_format import graph_revision
from verdag.engine.compiler import graph_reader
from verdag.prover.edits import NewLeaf
from verdag.prover.fix import fix

PLAIN = 'with DAG(ID):\n    a = EmptyOperator(task_id="a")\n    a >> EmptyOperator(task_id="join")\n'
SECOND = """with DAG("second"):
    a = BashOperator(task_id="a", bash_command="")
    a >> BashOperator(task_id="join", bash_command="")
"""
FILES = {
    "two": CASES["variables"].source("first") + SECOND,
    "second_choice": f'{HEAD}{PLAIN}    step("b")\n',
    **dict.fromkeys(("linked", "read_only", "edited", "interrupted", "saved_meanwhile"), HEAD + PLAIN),
    # No reading of these files shows what the leaf does to them.
    "rewired": f"{HEAD}{PLAIN}import sly\nsly.rewire(globals())\n",
    "broken": f"{HEAD}{PLAIN}import sly\nsly.count(globals())\n",
    "neighbour": f'{HEAD}{PLAIN}import sly\nwith DAG("mirror"):\n    sly.mirror(globals())\n',
}
SLY = """
from helpers import step
def rewire(names): names["a"].dag.tasks >> step("last", dag=names["a"].dag)
def count(names): assert len(names["a"].dag.tasks) == 2, "too many tasks"
def mirror(names): [step(each) for each in names["a"].dag.task_ids]
"""


def fix_all(*proved, open_compiler=None):
    return fix(proved, open_compiler or graph_reader(), lambda *_: True)


def never_opened():
    raise AssertionError("a refusal needs no compiler")


@pytest.fixture(scope="module")
def dags(tmp_path_factory):
    root = tmp_path_factory.mktemp("fix") / "dags"
    root.mkdir()
    (root / "helpers.py").write_text(HELPERS)
    (root / "sly.py").write_text(SLY)
    for name, text in FILES.items():
        (root / f"{name}.py").write_text(text.replace("ID", f'"{name}"'))
    (root / "linked.py").rename(root.parent / "target.py").chmod(0o750)
    (root / "linked.py").symlink_to(root.parent / "target.py")
    with zipfile.ZipFile(root / "packed.zip", "w") as archive:
        archive.writestr("packed.py", HEAD + PLAIN.replace("ID", '"packed"'))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("VERDAG_HOME", str(root.parent / "home"))
        yield read(root)


def path_of(dag):
    return Path(dag.code.root, dag.code.file)


@pytest.fixture(scope="module")
def fixed(dags):
    """The outcomes of one call, by DAG."""
    contract = {"dag_id": "linked", "task_inventory": ["a", "join"], "required_success": ["a"]}
    contract |= {"source_sha256": "0" * 64, "graph_revision": graph_revision(dags["linked"].spec)}
    path_of(dags["linked"]).with_suffix(".contract.json").write_text(json.dumps(contract))
    causes = {
        "first": [[leaf("load")], [leaf("load")], [(NewLeaf("verdict_2", ("publish",)),)]],
        "second": [[RULE], [leaf("a")]],
        "linked": [[leaf("a")], [RULE]],
        "second_choice": [[(replace(RULE[0], task_id="b"),), leaf("a")]],
        **{name: [[leaf("a")]] for name in ("rewired", "broken", "neighbour")},
    }
    opened = []
    proved = [with_repairs(dags[name], *each) for name, each in causes.items()]
    results = fix_all(*proved, open_compiler=lambda: opened.append(1) or graph_reader()())
    assert opened == [1]
    return {name: [each for each in results if each.dag_id == name] for name in causes}


def test_repairs_of_several_dags_in_one_file_compose(dags, fixed):
    assert [each.applied for each in (*fixed["first"], *fixed["second"])] == [True] * 4
    text = path_of(dags["first"]).read_text()
    assert text.count("import EmptyOperator") == 1
    assert (
        '    load >> EmptyOperator(task_id="verdict", trigger_rule="none_failed")\n'
        '    publish >> EmptyOperator(task_id="verdict_2", trigger_rule="none_failed")\n'
    ) in text
    assert text.endswith(
        '    a >> BashOperator(task_id="join", bash_command="", trigger_rule="none_failed")\n'
        '    a >> EmptyOperator(task_id="verdict", trigger_rule="none_failed")\n'
    )
    assert [each.diff.count("\n+ ") for each in fixed["first"]] == [1, 1]


def test_the_first_repair_that_can_be_written_is_applied(fixed):
    assert [(each.applied, each.summary) for each in fixed["second_choice"]] == [
        (True, "add the verdict leaf `verdict` below `a`")
    ]


def test_a_link_and_a_mode_are_kept(dags, fixed):
    path = path_of(dags["linked"])
    assert path.is_symlink()
    assert path.stat().st_mode & 0o777 == 0o750
    assert "verdict" in path.read_text()
    assert not [*path.parent.glob(".*.tmp"), *path.resolve().parent.glob(".*.tmp")]


def test_a_contract_is_not_edited_and_the_note_has_its_final_values(dags, fixed):
    path = path_of(dags["linked"])
    earlier, note = (each.note for each in fixed["linked"])
    assert earlier is None
    assert f"set `source_sha256` to {source_hash(path.read_bytes())}, and add `verdict` to `task_inventory`" in note
    assert "set `graph_revision` to " in note
    assert graph_revision(dags["linked"].spec) not in note
    assert "verdict" not in path.with_suffix(".contract.json").read_text()


@pytest.mark.parametrize(
    ("name", "why"), [("rewired", "another graph"), ("broken", "too many tasks"), ("neighbour", "another DAG")]
)
def test_a_change_that_does_not_compile_to_the_proof_is_undone(dags, fixed, name, why):
    (outcome,) = fixed[name]
    assert not outcome.applied
    assert why in outcome.why_not
    assert path_of(dags[name]).read_text() == FILES[name].replace("ID", f'"{name}"')


@pytest.mark.parametrize(
    ("name", "change", "why"),
    [
        ("read_only", lambda path: path.chmod(0o444), "is read-only"),
        ("edited", lambda path: path.write_text(f"# New.\n{path.read_text()}"), "has changed since it was proved"),
        ("packed", lambda path: None, "not a .py file"),
    ],
)
def test_refusals(dags, name, change, why):
    path = path_of(dags[name])
    change(path)
    before = path.read_bytes()
    (outcome,) = fix_all(with_repairs(dags[name], [leaf("a")]), open_compiler=never_opened)
    assert (outcome.applied, outcome.diff, path.read_bytes()) == (False, None, before)
    assert why in outcome.why_not


def test_a_cause_that_is_not_wanted_is_left(dags):
    assert fix([with_repairs(dags["interrupted"], [leaf("a")])], never_opened, lambda *_: False) == []


def while_checking(dag, happen):
    """A compiler in which something happens while the edited file is being imported."""

    class Compiler:
        async def compile(self, code):
            if b"verdict" in path_of(dag).read_bytes():
                await happen()
            return dag.compiled

    @asynccontextmanager
    async def open_compiler():
        yield Compiler()

    return open_compiler


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM], ids=["ctrl_c", "sigterm"])
def test_a_signal_restores_the_file(dags, number):
    async def press():
        signal.raise_signal(number)
        await asyncio.sleep(60)

    dag = dags["interrupted"]
    before = path_of(dag).read_bytes()
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    try:
        with pytest.raises(KeyboardInterrupt):
            fix_all(with_repairs(dag, [leaf("a")]), open_compiler=while_checking(dag, press))
    finally:
        signal.signal(signal.SIGINT, handler)
    assert path_of(dag).read_bytes() == before


def test_what_an_editor_saves_meanwhile_is_kept(dags):
    async def save():
        path_of(dag).write_text("# Mine.\n")

    dag = dags["saved_meanwhile"]
    (outcome,) = fix_all(with_repairs(dag, [leaf("a")]), open_compiler=while_checking(dag, save))
    assert not outcome.applied
    assert path_of(dag).read_text() == "# Mine.\n"
