import json
import random

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from tests.core.planner.play import NOW, begin, settle
from tests.gate.lab import STEPS, contract, contract_document, evidence, judge, saved
from tests.support.random_dags import random_dag, random_success
from tests.support.specs import dag, task
from verdag.core.model.about import DagAbout, TaskAbout
from verdag.core.model.contract import contract_beside, contract_hash, source_hash
from verdag.core.model.errors import InvalidInput, VerdagError
from verdag.core.model.runs import Run
from verdag.core.model.skip_decisions import Follow
from verdag.core.model.spec import Branch, Fixed, Mapping, ShortCircuit
from verdag.core.model.spec_format import to_json
from verdag.core.planner import Graph
from verdag.gate import verdict_of
from verdag.gate.diff import compare_contracts
from verdag.prover.contract_draft import draft_contract

JOIN = "none_failed_min_one_success"


def drafted(*tasks, **choices):
    about = DagAbout(tasks={name: TaskAbout(choices=ways) for name, ways in choices.items()})
    draft = draft_contract(dag(*tasks, about=about))
    return " ".join(draft.required_success), " ".join(draft.not_failed), [" ".join(group) for group in draft.one_of]


def fork(rule=JOIN):
    sides = [task("a", "pick"), task("a2", "a"), task("b", "pick")]
    return [task("pick", branch=Branch()), *sides, task("join", "a2", "b", rule=rule), task("end", "join")]


def test_a_join_is_required_and_so_is_one_side():
    assert drafted(*fork()) == ("pick join end", "a a2 b", ["a b"])


def test_a_join_that_a_skip_would_reach_is_not_required():
    assert drafted(*fork("all_success")) == ("pick", "a a2 b join end", ["a b"])


def test_a_branch_that_can_follow_nothing_promises_nothing():
    assert drafted(*fork(), pick=(("a",), ("b",), ())) == ("pick", "a a2 b join end", [])


def test_a_side_that_every_choice_names_is_required():
    assert drafted(*fork(), pick=(("a",), ("a", "b"))) == ("pick a a2 join end", "b", [])


def test_an_empty_path_to_the_join():
    tasks = [task("pick", branch=Branch()), task("work", "pick"), task("join", "pick", "work", rule=JOIN)]
    assert drafted(*tasks) == ("pick join", "work", [])


def test_an_inner_branch_may_not_be_reached():
    inner = [task("inner", "outer", branch=Branch()), task("x", "inner"), task("y", "inner")]
    tasks = [task("outer", branch=Branch()), *inner, task("z", "outer"), task("join", "x", "y", "z", rule=JOIN)]
    assert drafted(*tasks) == ("outer join", "inner x y z", ["inner z"])


def test_each_index_of_a_mapped_group_chooses_for_itself():
    each = Mapping(Fixed(2), group="g")
    tasks = [
        task("pick", branch=Branch(), mapping=each),
        task("a", "pick", mapping=each),
        task("b", "pick", mapping=each),
    ]
    assert drafted(*tasks) == ("pick", "a b", [])


@pytest.mark.parametrize(("reaches_all", "required"), [(True, "check"), (False, "check tidy")])
def test_a_short_circuit(reaches_all, required):
    tasks = [
        task("check", branch=ShortCircuit(reaches_all)),
        task("work", "check"),
        task("tidy", "work", rule="all_done"),
    ]
    assert drafted(*tasks)[0] == required


def test_a_watcher_may_skip_and_a_teardown_may_fail():
    down = task("down", "work", rule="all_done_setup_success", role="teardown")
    assert drafted(task("work"), down, task("watch", "work", rule="one_failed")) == ("work", "watch", [])


def test_init_prints_the_basic_form_and_writes_over_nothing(cli, tmp_path):
    about = DagAbout(tags=("graph_revision:v1",), tasks={"publish": TaskAbout(can_skip="soft_fail")})
    (tmp_path / "dag.json").write_text(to_json(dag(*map(task, STEPS), dag_id="d", about=about)))
    done = cli("contract", "init", tmp_path / "dag.json")
    assert json.loads(done.stdout) == contract_document()
    assert "`publish`, which can skip" in done.stderr
    arguments = ["contract", "init", tmp_path / "dag.json", "--out", tmp_path / "d.contract.json"]
    assert [cli(*arguments).returncode for _ in range(2)] == [0, 1]
    assert contract_beside(tmp_path / "dag.json", "d") == contract()


def test_a_dag_without_a_tag_is_pinned_by_its_source():
    draft = draft_contract(dag(task("a"), about=DagAbout(source_sha256=source_hash(b"\xef\xbb\xbfa\r\nb\r\n"))))
    assert (draft.graph_revision, draft.source_sha256) == (None, source_hash(b"a\nb\n"))


def test_a_contract_beside_a_dag_must_be_its_own(tmp_path):
    assert contract_beside(tmp_path / "dag.py", "other") is contract_beside(tmp_path / "dag.py", "x" * 250) is None
    saved(tmp_path / "other.contract.json", contract_document())
    with pytest.raises(InvalidInput, match="is a contract for `d`"):
        contract_beside(tmp_path / "dag.py", "other")


SIDES = {"required_success": ["prepare"], "one_of": [["transform", "publish"]]}


@pytest.mark.parametrize(
    ("old", "new", "status"),
    [
        ({}, {}, 0),
        ({}, {"graph_revision": "v2", "task_inventory": [*STEPS, "new"], "owners": {"dag": "orders"}}, 0),
        ({}, {"required_success": STEPS[1:], "not_failed": STEPS[:1]}, 2),
        ({}, {"required_success": STEPS[1:], "task_inventory": STEPS[1:]}, 2),
        ({"required_success": [], "not_failed": STEPS}, {}, 0),
        (SIDES, {}, 0),
        (SIDES, SIDES | {"one_of": [["transform", "publish", "cleanup"]]}, 2),
        (SIDES, SIDES | {"one_of": []}, 2),
        ({}, {"allow_marked": True}, 2),
        ({"allow_marked": True}, {"require_provenance": True}, 0),
        ({"require_provenance": True}, {}, 2),
        ({"hold_asset_events": True}, {}, 2),
        ({"source_sha256": "a" * 64}, {}, 2),
        ({}, {"expected_run_state": "failed"}, 2),
        ({}, {"dag_id": "other"}, 2),
    ],
)
def test_diff_exits_with_2_if_the_new_contract_is_weaker(cli, tmp_path, old, new, status):
    files = saved(tmp_path / "old", contract_document(**old)), saved(tmp_path / "new", contract_document(**new))
    done = cli("contract", "diff", *files)
    assert (done.returncode, "weaker" in done.stdout) == (status, status == 2)


some = st.lists(st.sampled_from("abc"), unique=True, max_size=3)
terms = st.fixed_dictionaries(
    {"required_success": some, "not_failed": some, "one_of": st.lists(some.filter(bool), max_size=2)}
).filter(lambda lists: any(lists.values()))
ENDINGS = ["success", "skipped", "failed"]
RUNS = [evidence({"a": a, "b": b, "c": c}) for a in ENDINGS for b in ENDINGS for c in ENDINGS]


@given(terms, terms)
def test_weaker_means_that_some_run_passes_only_the_new_contract(old, new):
    assume(old != new)
    old, new = contract("abc", **old), contract("abc", **new)
    let_through = any(judge(new, run, "r").accepted and not judge(old, run, "r").accepted for run in RUNS)
    assert bool(compare_contracts(old, new).weaker) == let_through


def healthy_run(rng, spec):
    """Nothing fails or skips itself, no list is empty, and a branch with several children picks at least one."""
    graph = Graph(spec)
    planner = begin(spec)
    while scheduled := [each for each in planner.instances if each.state == "scheduled"]:
        instance = rng.choice(scheduled)
        report = random_success(rng, graph, instance.task_id) | {"has_result": True}
        children = list(graph.children[instance.task_id])
        if report["skip_decision"] == Follow(()) and len(children) > 1:
            report["skip_decision"] = Follow((rng.choice(children),))
        settle(planner, instance, "success", **report | {"map_length": rng.randint(1, 2)})
        planner.plan(NOW)
    run = Run(dag_id=spec.dag_id, run_id="r", version_key=1, run_after=NOW, state=planner.run_state())
    return run, planner.instances


def test_every_healthy_run_of_a_random_graph_meets_its_draft():
    tried = 0
    for seed in range(300):
        rng = random.Random(seed)
        spec = random_dag(rng, 12)
        if all(each.may_fail for each in spec.tasks):
            continue
        draft = draft_contract(spec)
        for _ in range(3):
            run = healthy_run(rng, spec)
            for terms in (draft, None):
                verdict = verdict_of(spec, terms, *run)
                assert verdict.accepted, (seed, verdict.reasons)
        tried += 1
    assert tried > 250


def test_a_contract_may_state_its_version():
    assert contract_hash(contract(contract_version=1)) == contract_hash(contract())
    with pytest.raises(VerdagError, match=r"`contract_version` 2, .* Upgrade"):
        contract(contract_version=2, a_later_key=True)
    with pytest.raises(VerdagError, match="contract_version"):
        contract(contract_version="1")


@pytest.mark.parametrize("pinned", ["v1", "v2"])
def test_tags_that_disagree_are_of_neither_revision(pinned):
    spec = dag(task("a"), about=DagAbout(tags=("graph_revision:v1", "graph_revision:v2")))
    verdict = verdict_of(spec, contract("a", dag_id="dag", graph_revision=pinned), *healthy_run(random.Random(0), spec))
    assert verdict.decision == "HOLD"
    assert verdict.reasons == ["The DAG has several `graph_revision` tags: `v1` and `v2`. Keep one."]
