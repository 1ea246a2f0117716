import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.gate.lab import (
    STEPS,
    as_contract,
    as_evidence,
    contract,
    contract_document,
    evidence,
    evidence_document,
    judge,
)
from verdag.core.model.states import TaskState
from verdag.core.model.topology import TaskShape, Topology

HEALTHY = dict.fromkeys(STEPS, "success")
FALSE_GREEN = HEALTHY | {"transform": "failed", "publish": "upstream_failed"}
FLAWED = Topology(
    [
        TaskShape("prepare"),
        TaskShape("transform", ("prepare",)),
        TaskShape("publish", ("transform",)),
        TaskShape("cleanup", ("publish",), "all_done"),
    ]
)


def answer(verdict):
    return verdict.decision, " ".join(verdict.reasons)


def test_a_healthy_run_is_accepted_without_reasons():
    assert answer(judge(contract(), evidence(), "r")) == ("ACCEPT", "")


def test_a_false_green_is_told_from_its_first_cause_to_the_leaf_that_hid_it():
    story = [
        "`transform` failed.",
        "`publish` was blocked by `transform`.",
        "The run is green: the `all_done` leaf `cleanup` hid both.",
    ]
    for verdict in (
        judge(contract(), evidence(FALSE_GREEN), "r", FLAWED),
        judge(None, evidence(FALSE_GREEN), "r", FLAWED),
    ):
        assert (verdict.decision, verdict.reasons) == ("REPAIR", story)


def test_the_first_cause_is_named_even_if_the_contract_lets_it_fail():
    verdict = judge(contract(required_success=["publish"]), evidence(FALSE_GREEN), "r", FLAWED)
    assert verdict.reasons[:2] == ["`transform` failed.", "`publish` was blocked by `transform`."]


def test_a_skip_is_followed_back_to_the_task_that_began_it():
    verdict = judge(contract(), evidence(HEALTHY | {"transform": "skipped", "publish": "skipped"}), "r", FLAWED)
    assert verdict.reasons == ["`transform` was skipped.", "`publish` was skipped because of `transform`."]


def test_a_failure_that_is_absorbed_above_the_leaf_names_both_places():
    shapes = Topology([*FLAWED.tasks.values(), TaskShape("notify", ("cleanup",))])
    verdict = judge(None, evidence(FALSE_GREEN | {"notify": "success"}), "r", shapes)
    assert verdict.reasons[-1] == "The run is green: the `all_done` task `cleanup` hid both from the leaf `notify`."


@pytest.mark.parametrize("with_topology", [True, False])
def test_a_long_cascade_takes_one_short_sentence_and_no_recursion(with_topology):
    names = [f"t{number}" for number in range(20_000)]
    chain = Topology(TaskShape(name, tuple(names[number - 1 : number])) for number, name in enumerate(names))
    seen = evidence(dict.fromkeys(names, "upstream_failed") | {"t0": "failed"}, run_state="failed")
    first, blocked, _ = judge(contract(names), seen, "r", chain if with_topology else None).reasons
    assert first == "`t0` failed."
    assert "and 19,994 more were blocked" in blocked
    assert len(blocked) < 120


def test_a_topology_with_a_cycle_cannot_explain_a_failure_away():
    ring = Topology([TaskShape("a", ("b",)), TaskShape("b", ("a",))])
    assert judge(contract("ab"), evidence(dict.fromkeys("ab", "upstream_failed")), "r", ring).decision == "REPAIR"


@pytest.mark.parametrize(
    ("seen", "cause"),
    [
        (evidence_document(dag_id="other"), "DAG id is `other`"),
        (evidence_document(run_id="R"), "run id is `R`"),
        (evidence_document(graph_revision="v0"), "revision is `v0`"),
        (evidence_document(graph_revision=None), "Nothing shows that the run is of the revision"),
        (evidence_document(conf={"graph_revision": "v0"}), "conf says"),
        *((evidence_document(complete=value), "not exactly true") for value in (False, None, 1, "true")),
        (evidence_document({}), "no tasks"),
        (evidence_document(tasks=evidence_document()["tasks"] * 2), "duplicate rows for `prepare`"),
        (evidence_document(HEALTHY | {"publish": "running"}), "`publish` is `running`, which is not terminal"),
        (evidence_document(HEALTHY | {"publish": None}), "`publish` is `none`, which is not terminal"),
        (evidence_document(HEALTHY | {"publish": "done"}), "`done`, which is not a known state"),
        (evidence_document(run_state="running"), "has not ended"),
        (evidence_document(run_state="skipped"), "not a known state"),
        (evidence_document({"prepare": "success", "x": "success"}), "missing `cleanup`, `publish` and `transform`"),
        (evidence_document(HEALTHY | {"x": "success"}), "unexpected `x`"),
        (evidence_document(marked_by="ops"), "run was marked `success` by ops"),
    ],
)
def test_each_doubt_holds(seen, cause):
    decision, reasons = answer(judge(contract(), as_evidence(seen), "r"))
    assert decision == "HOLD"
    assert cause in reasons


def test_hold_outranks_repair_and_all_reasons_are_listed():
    decision, reasons = answer(judge(contract(), evidence(FALSE_GREEN, run_id="x", complete=False), "r"))
    assert decision == "HOLD"
    assert all(part in reasons for part in ("run id", "not complete", "`transform` failed", "`publish` was blocked"))


@pytest.mark.parametrize(
    ("state", "required", "not_failed", "unlisted"),
    [
        ("success", "ACCEPT", "ACCEPT", "ACCEPT"),
        ("skipped", "REPAIR", "ACCEPT", "ACCEPT"),
        ("failed", "REPAIR", "REPAIR", "ACCEPT"),
        ("upstream_failed", "REPAIR", "REPAIR", "ACCEPT"),
        ("removed", "REPAIR", "REPAIR", "ACCEPT"),
        ("up_for_retry", "HOLD", "HOLD", "HOLD"),
    ],
)
def test_what_each_list_lets_pass(state, required, not_failed, unlisted):
    contracts = [contract(), contract(required_success=[], not_failed=STEPS), contract(required_success=["prepare"])]
    decisions = [judge(each, evidence(HEALTHY | {"publish": state}), "r").decision for each in contracts]
    assert decisions == [required, not_failed, unlisted]


def test_the_run_must_end_as_expected():
    red = evidence(run_state="failed")
    assert answer(judge(contract(), red, "r")) == ("REPAIR", "The run's state is `failed`, not `success`.")
    assert judge(contract(expected_run_state="failed"), red, "r").accepted


def test_one_side_of_a_branch_must_succeed():
    sides = contract("ab", required_success=[], one_of=[["a", "b"]])
    assert judge(sides, evidence({"a": "skipped", "b": "success"}), "r").accepted
    decision, reasons = answer(judge(sides, evidence({"a": "skipped", "b": "failed"}), "r"))
    assert decision == "REPAIR"
    assert reasons.startswith("`b` failed.")
    assert "One of `a` and `b` must succeed" in reasons


@pytest.mark.parametrize(
    ("states", "length", "decision", "cause"),
    [
        ({"m[0]": "success", "m[1]": "success"}, 2, "ACCEPT", ""),
        ({"m[0]": "success", "m[1]": "skipped"}, 2, "REPAIR", "`m[1]` was skipped"),
        ({"m[0]": "success", "m[2]": "success"}, 2, "HOLD", "gap at index 1"),
        ({"m[0]": "success"}, 2, "HOLD", "has 1 instances"),
        ({"m[0]": "success", "m[1]": "success"}, 1, "HOLD", "has 2 instances"),
        ({"m[0]": "success"}, None, "HOLD", "no length"),
        ({"m": "success"}, 2, "HOLD", "has 0 instances"),
        ({"m": "success", "m[0]": "success"}, 1, "HOLD", "without an index"),
        ({"m": "skipped"}, 0, "REPAIR", "needs at least one"),
        ({"m": "success"}, 0, "REPAIR", "needs at least one"),
        ({"m": "upstream_failed"}, None, "REPAIR", "blocked"),
    ],
)
def test_a_required_mapped_task(states, length, decision, cause):
    verdict = judge(contract("m"), evidence(states, map_lengths={} if length is None else {"m": length}), "r")
    assert verdict.decision == decision
    assert cause in " ".join(verdict.reasons)


def test_a_mark_holds_only_where_the_contract_rests_on_it():
    seen = evidence_document({"a": "success", "b": "success"})
    seen["tasks"][0]["marked_by"] = "ops"

    def decision(**members):
        return judge(contract("ab", **members), as_evidence(seen), "r").decision

    assert decision() == decision(required_success=[], not_failed=["a"]) == "HOLD"
    assert decision(required_success=[], one_of=[["a"]]) == "HOLD"
    assert decision(allow_marked=True) == decision(required_success=["b"]) == "ACCEPT"
    assert decision(required_success=[], one_of=[["a", "b"]]) == "ACCEPT"


@pytest.mark.parametrize(
    ("pinned", "revision", "source", "decision"),
    [
        (None, "anything", "a", "ACCEPT"),
        (None, "v1", "b", "HOLD"),
        (None, "v1", None, "HOLD"),
        ("v1", None, "a", "ACCEPT"),
        ("v1", "v1", None, "ACCEPT"),
        ("v1", "v2", "a", "HOLD"),
        ("v1", "v1", "b", "HOLD"),
    ],
)
def test_a_source_hash_stands_in_for_the_revision(pinned, revision, source, decision):
    seen = evidence(graph_revision=revision, source_sha256=source and source * 64)
    assert judge(contract(graph_revision=pinned, source_sha256="A" * 64), seen, "r").decision == decision


def test_the_default_verdict():
    shapes = Topology([TaskShape("work"), TaskShape("down", ("work",), "all_done_setup_success", may_fail=True)])

    def decision(work, down, **members):
        return judge(None, evidence({"work": work, "down": down}, **members), "r", shapes).decision

    assert decision("success", "failed") == decision("skipped", "skipped") == "ACCEPT"
    assert decision("failed", "success") == decision("success", "success", run_state="failed") == "REPAIR"
    assert decision("failed", "running", run_state="running") == decision("running", "success") == "HOLD"
    assert judge(None, evidence({"work": "success"}), "r", shapes).decision == "HOLD"


@st.composite
def accepted_runs(draw):
    """A contract, evidence that meets it, and the places of the required rows."""
    kinds = draw(
        st.lists(st.tuples(st.sampled_from(["required", "not_failed", "free"]), st.integers(0, 4)), max_size=6)
    )
    kinds.append(("required", draw(st.integers(0, 4))))
    passing = {"required": ["success"], "not_failed": ["success", "skipped"], "free": ["failed", "skipped", "success"]}
    states, lengths, lists = {}, {}, {kind: [] for kind in passing}
    for number, (kind, length) in enumerate(kinds):
        lists[kind].append(name := f"t{number}")
        lengths |= {name: length} if length else {}
        for row in [f"{name}[{index}]" for index in range(length)] or [name]:
            states[row] = draw(st.sampled_from(passing[kind]))
    inventory = [name for names in lists.values() for name in names]
    terms = contract_document(inventory, required_success=lists["required"], not_failed=lists["not_failed"])
    seen = evidence_document(states, map_lengths=lengths)
    seen["tasks"] = draw(st.permutations(seen["tasks"]))
    return terms, seen, [place for place, row in enumerate(seen["tasks"]) if row["task_id"] in lists["required"]]


@given(accepted_runs(), st.text(max_size=8).filter(lambda text: text != "success"))
def test_no_deletion_duplication_or_change_of_a_required_row_is_accepted(run, nonsense):
    terms, seen, required = run
    terms, rows = as_contract(terms), seen["tasks"]
    assert judge(terms, as_evidence(seen), "r").accepted
    other_states = [*(state for state in TaskState if state != "success"), None, "SUCCESS", nonsense]
    for place in required:
        row = rows[place]
        for instead in [[], [row, row], *([row | {"state": state}] for state in other_states)]:
            altered = seen | {"tasks": [*rows[:place], *instead, *rows[place + 1 :]]}
            assert not judge(terms, as_evidence(altered), "r").accepted, instead


@pytest.mark.parametrize("state", ["failed", "skipped", "upstream_failed", "running", "missing"])
def test_hundreds_of_required_tasks_are_all_named(state):
    names = [f"t{number}" for number in range(300)]
    states = {"other": "success"} | ({} if state == "missing" else dict.fromkeys(names, state))
    _, reasons = answer(judge(contract([*names, "other"]), evidence(states), "r"))
    assert [name for name in names if f"`{name}`" not in reasons] == []


@pytest.mark.parametrize(
    ("seen", "cause"),
    [
        (evidence_document(run_id="R"), "run id is `R`"),
        (evidence_document({"m[0]": "success", "m[2]": "success"}, map_lengths={"m": 3}), "gap at index 1"),
        (evidence_document({"m[0]": "success"}, map_lengths={"m": 2}), "has 1 instances"),
        (evidence_document({"a": "failed", "b": None}, run_state="failed"), "`b` is `none`"),
        (evidence_document(tasks=evidence_document()["tasks"] * 2), "duplicate rows"),
        (evidence_document(complete=False), "not complete"),
    ],
)
def test_a_reason_to_hold_is_the_same_with_and_without_a_contract(seen, cause):
    terms = contract({row["task_id"] for row in seen["tasks"]})
    for verdict in (judge(each, as_evidence(seen), "r") for each in (terms, None)):
        assert verdict.decision == "HOLD"
        assert cause in verdict.reasons[0]


def test_the_old_instances_of_a_task_that_is_no_longer_mapped_hold_nothing():
    assert judge(None, evidence({"m": "success", "m[0]": "removed"}, map_lengths={"m": 1}), "r").accepted


def test_a_mapped_task_that_was_marked_before_it_expanded_holds():
    seen = as_evidence(evidence_document(tasks=[{"task_id": "m", "state": "success", "marked_by": "ops"}]))
    assert answer(judge(None, seen, "r", Topology([TaskShape("m", mapped=True)]))) == (
        "HOLD",
        "The mapped task `m` was marked `success` by ops before it expanded, so none of its instances ran. "
        "`m` was marked `success` by ops, and only a contract can allow a mark.",
    )


def test_a_run_whose_tasks_were_all_marked_skipped_is_not_accepted():
    seen = evidence_document(tasks=[{"task_id": "a", "state": "skipped", "marked_by": "ops"}])
    assert answer(judge(None, as_evidence(seen), "r")) == (
        "HOLD",
        "`a` was marked `skipped` by ops, and only a contract can allow a mark.",
    )
