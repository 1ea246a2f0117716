"""The verdict on a run of our own engine, after a person has cleared, marked or deleted some of it."""

import json

import pytest
from msgspec.structs import replace

from tests.gate.lab import contract_document, decided, saved
from tests.support.operating import ops
from tests.support.specs import dag, task
from verdag import gate
from verdag.core.model.about import DagAbout
from verdag.core.model.instances import Deferral
from verdag.core.model.skip_decisions import Follow, Proceed, Stop
from verdag.core.model.spec import Branch, Fixed, Mapping, Output, ShortCircuit
from verdag.engine import operations
from verdag.engine.store import runs, versions
from verdag.prover.contract_draft import draft_contract
from verdag.reports.explain import Explanation

__all__ = ["ops"]

ACCEPTED = "ACCEPT", ""


def tagged(*revisions, tasks=None, source="0"):
    tags = tuple(f"graph_revision:{each}" for each in revisions)
    tasks = tasks or [task("extract"), task("load", "extract"), task("done", "load", type="empty")]
    return dag(*tasks, about=DagAbout(tags=tags, source_sha256=source.zfill(64)))


V1, V2 = tagged("v1"), tagged("v2", source="2")


def stored(ops, run):
    with ops.store.read() as tx:
        last = runs.verdicts(tx, run.key)[-1]
    return last.decision, " ".join(last.reasons)


def judged(ops, run, spec, contract):
    verdict = gate.verdict_of(spec, contract, ops.read(run), ops.instances(run).values())
    return verdict.decision, " ".join(verdict.reasons)


def ended(ops, spec, contract=None, **ends):
    run = ops.trigger(spec, contract=contract)
    ops.finish(**ends)
    ops.advance(60)
    return run


def test_a_clear_of_the_last_task_does_not_give_a_new_revision_the_old_ones_work(ops):
    run = ended(ops, V1)
    ops.register(V2, draft_contract(V2))
    ops.clear(run, "done", latest_version=True)
    assert stored(ops, run) == (
        "HOLD",
        "`extract` and `load` ran on the revision `v1`, and the contract's is `v2`. "
        "Clear them with the tasks downstream, onto the latest version.",
    )
    assert judged(ops, run, V2, replace(draft_contract(V2), required_success=("done",))) == ACCEPTED
    assert judged(ops, run, V2, None) == ACCEPTED
    ops.clear(run, "extract", downstream=True)
    ops.finish()
    assert stored(ops, run) == ACCEPTED
    assert [each.version_key for each in ops.tries(run, "extract")] == [run.version_key]


def test_a_mended_file_keeps_its_revision_and_not_its_hash(ops):
    run = ended(ops, V1, load="failed")
    mended = tagged("v1", source="7")
    ops.register(mended, draft_contract(mended))
    ops.clear(run, only_failed=True)
    ops.finish()
    assert stored(ops, run) == ACCEPTED
    pinned = replace(draft_contract(mended), source_sha256=mended.about.source_sha256)
    assert judged(ops, run, mended, pinned)[1].startswith(f"`extract` ran on the source hash `{'0' * 64}`")


def test_a_try_that_spans_two_revisions_is_of_neither(ops):
    two = [task("wait"), task("other", type="empty")]
    first, second = tagged("v1", tasks=two), tagged("v2", tasks=two)
    run = ops.trigger(first)
    ops.end("wait", "deferred", deferral=Deferral("Wait", "resume", timeout=5))
    ops.register(second)
    ops.clear(run, "other")
    ops.advance(10)
    ops.finish()
    assert judged(ops, run, second, draft_contract(second))[1].startswith("`wait` ran on the revision `v1`")
    ops.register(first, draft_contract(first))
    ops.clear(run, "other")
    assert stored(ops, run)[1].startswith("`wait` ran on the revision `v2`")


def test_a_version_is_kept_while_an_instance_has_it(ops):
    run = ended(ops, tagged("v1", tasks=[task("extract")]))
    ops.register(V2)
    ops.clear(run, only_new=True)
    with ops.store.write() as tx:
        versions.drop_if_unused(tx, run.version_key)
        assert versions.read_version(tx, run.version_key).number == 1


@pytest.mark.parametrize("contract", [None, draft_contract(V1)])
def test_a_task_that_never_saw_its_parents_new_result_is_held_until_it_is_cleared(ops, contract):
    run = ended(ops, V1, contract)
    ops.clear(run, "extract")
    ops.finish()
    held = "`load` rests on an earlier try of `extract`. Clear `load` with the tasks downstream."
    assert stored(ops, run) == ("HOLD", held)
    assert judged(ops, run, V1, replace(draft_contract(V1), required_success=("done",))) == ("HOLD", held)
    assert judged(ops, run, V1, replace(draft_contract(V1), required_success=("extract",))) == ACCEPTED
    assert judged(ops, run, V1, replace(draft_contract(V1), allow_outdated=True)) == (
        "ACCEPT",
        "`load` rests on an earlier try of `extract`, and the contract allows that.",
    )
    ops.clear(run, "load", downstream=True)
    ops.finish()
    assert stored(ops, run) == ACCEPTED


def test_a_task_that_ran_over_a_blocked_parent_is_held_when_only_the_failures_are_cleared(ops):
    run = ended(ops, dag(task("a"), task("b", "a"), task("publish", "b", rule="all_done")), a="failed")
    ops.clear(run, only_failed=True)
    ops.finish()
    assert stored(ops, run)[1].startswith("`publish` rests on an earlier try of `b`.")


def test_a_skip_that_has_lost_its_reason_is_held(ops):
    run = ended(ops, dag(task("check", branch=ShortCircuit()), task("load", "check")), check={"skip_decision": Stop()})
    ops.clear(run, "check")
    ops.finish(check={"skip_decision": Proceed()})
    assert stored(ops, run)[1].startswith("`load` rests on an earlier try of `check`.")


def test_a_skip_does_not_rest_on_a_parent_that_had_no_part_in_it(ops):
    spec = dag(task("pick", branch=Branch()), task("other"), task("rare", "pick", "other"))
    run = ended(ops, spec, pick={"skip_decision": Follow(())}, other="failed")
    ops.clear(run, only_failed=True)
    ops.finish()
    assert stored(ops, run) == ACCEPTED


def test_a_setup_that_runs_again_outdates_none_of_its_work(ops):
    down = task("down", "up", "second", role="teardown", rule="all_done_setup_success")
    spec = dag(task("up", role="setup"), task("first", "up"), task("second", "first"), down)
    run = ended(ops, spec, second="failed")
    assert ops.clear(run, "second") == ["down", "second", "up"]
    ops.finish()
    assert stored(ops, run) == ACCEPTED


def test_in_a_mapped_group_an_index_rests_only_on_its_like(ops):
    group = Mapping(Fixed(2), "group")
    run = ended(ops, dag(task("a", mapping=group), task("b", "a", mapping=group)))
    ops.clear(run, ("a", 1))
    ops.finish()
    assert stored(ops, run)[1].startswith("`b[1]` rests on")
    ops.clear(run, ("b", 1))
    ops.finish()
    assert stored(ops, run) == ACCEPTED


def test_what_a_timeout_skipped_is_not_accepted_when_the_run_is_reopened(ops):
    run = ops.trigger(dag(task("a", type="empty"), task("slow"), dagrun_timeout=10))
    ops.advance(11)
    ops.clear(run, "a")
    assert stored(ops, run) == (
        "HOLD",
        "`slow` was skipped when the run timed out. Clear it with the tasks downstream.",
    )


def test_nothing_says_that_a_task_failed_once_it_has_succeeded(ops):
    run = ended(ops, V1, load="failed")
    ops.clear(run, "load")
    ops.finish()
    still = "`load` has since succeeded, so this task is still to be cleared"
    assert stored(ops, run) == (
        "REPAIR",
        f"`done` was blocked (`upstream_failed`): {still}. The run's state is `failed`, not `success`.",
    )
    rows = ops.instances(run)
    assert Explanation(V1, rows.values()).sentence(rows["done"]) == still


@pytest.mark.parametrize("index", [0, 2])
@pytest.mark.parametrize("length", [Fixed(3), Output("list")])
def test_a_deleted_failure_is_never_accepted(ops, length, index):
    spec = dag(task("list"), task("part", "list", mapping=Mapping(length)), task("tidy", "part", rule="all_done"))
    run = ended(ops, spec, **{"list": {"map_length": 3}, f"part[{index}]": "failed"})
    ops.do(operations.delete_instances, run, [("part", index)])
    ops.clear(run, "tidy")
    ops.finish()
    assert stored(ops, run)[0] == "HOLD"
    assert "`part` has 2 instances" in stored(ops, run)[1]


def test_a_marked_failure_is_held_with_who_and_when(ops):
    run = ended(ops, V1, load="failed")
    ops.mark(run, "load", "success")
    mark = "`load` was marked `success` by ada at 2026-01-01 00:01:00 UTC, and"
    assert stored(ops, run) == ("HOLD", f"{mark} only a contract can allow a mark.")
    terms = draft_contract(V1)
    assert judged(ops, run, V1, replace(terms, allow_marked=True)) == ("ACCEPT", f"{mark} the contract allows that.")
    unasked = replace(terms, required_success=("extract",))
    assert judged(ops, run, V1, unasked) == ("ACCEPT", f"{mark} nothing demands that work.")


def test_a_run_that_was_marked_before_its_work_was_done_is_held(ops):
    run = ops.trigger(V1)
    ops.end("extract")
    ops.advance(60)
    ops.mark_run(run, "success")
    mark = "by ada at 2026-01-01 00:01:00 UTC, and only a contract can allow a mark."
    assert stored(ops, run) == (
        "HOLD",
        f"`load` and `done` were marked `skipped` {mark} The run was marked `success` {mark}",
    )


def test_two_tags_are_held_without_a_contract_and_get_no_draft(ops):
    spec = tagged("v1", "v2")
    assert stored(ops, ended(ops, spec)) == (
        "HOLD",
        "The DAG has several `graph_revision` tags: `v1` and `v2`. Keep one.",
    )
    with pytest.raises(Exception, match="several `graph_revision` tags"):
        draft_contract(spec)


def test_a_bare_file_and_a_bundle_keep_what_a_clear_left_out(ops, cli, tmp_path):
    run = ended(ops, V1)
    ops.clear(run, "extract")
    ops.finish()
    terms = saved(tmp_path / "contract.json", contract_document(["extract", "load", "done"], dag_id="dag"))
    ask = "gate", "--manifest", terms, "--run-id", "run"
    bundle = cli("collect", "--dag", "dag", "--run-id", "run", "--out", tmp_path / "bundles").stdout.strip()
    bare = json.loads((tmp_path / bundle / "evidence.json").read_text())
    answer = decided(cli(*ask))
    assert answer[0] == "HOLD"
    assert decided(cli(*ask, "--evidence", bundle)) == answer
    assert decided(cli(*ask, "--evidence", saved(tmp_path / "bare.json", bare))) == answer


def requiring(spec, *required, **members):
    return replace(draft_contract(spec), **{"required_success": required, "not_failed": (), "one_of": (), **members})


def test_a_setup_hands_on_a_new_result_from_above_it(ops):
    down = task("down", "up", "check", role="teardown", rule="all_done_setup_success")
    spec = dag(task("extract"), task("up", "extract", role="setup"), task("load", "up"), task("check", "load"), down)
    run = ended(ops, spec)
    for name in ("extract", "check"):
        ops.clear(run, name)
        ops.finish()
    assert ops.instances(run)["load"].outdated_by == ("up",)
    assert stored(ops, run)[1].startswith("`load` rests on an earlier try of")


@pytest.mark.parametrize("join", [task("join", "a", "new", rule="one_success"), task("join", "a", rule="all_done")])
def test_a_skip_is_out_of_date_under_another_rule_or_other_parents(ops, join):
    run = ended(ops, dag(task("a"), task("join", "a", rule="one_success")), a="skipped")
    ops.register(dag(task("a"), task("new"), join))
    ops.clear(run, only_new=True)
    ops.finish()
    assert stored(ops, run)[1].startswith("`join` rests on")


def test_a_skip_that_spreads_from_a_mark_is_held_although_the_contract_does_not_name_the_marked_task(ops):
    spec = dag(task("wait"), task("load", "wait"))
    run = ended(ops, spec, requiring(spec, not_failed=("load",)), wait="failed")
    ops.mark(run, "wait", "skipped")
    assert stored(ops, run)[1].startswith("`wait` was marked `skipped` by ada")
    assert stored(ops, run)[0] == "HOLD"


def test_a_mark_does_not_bring_work_up_to_date(ops):
    run = ended(ops, V1, requiring(V1, "done"))
    ops.clear(run, "extract")
    ops.finish()
    for state in ("failed", "success"):
        ops.mark(run, "load", state)
    assert stored(ops, run)[1].startswith("`load` rests on")


def test_allowing_marks_excuses_only_what_a_mark_let_go(ops):
    first = [task("sensor"), task("load", "sensor"), task("tidy", "load", rule="all_done")]
    run = ended(ops, spec := tagged("v1", tasks=first), sensor="failed")
    ops.mark(run, "sensor", "success")
    ops.finish()
    assert judged(ops, run, spec, replace(draft_contract(spec), allow_marked=True))[0] == "ACCEPT"
    later = tagged("v1", tasks=[first[0], task("clean", "sensor"), task("load", "clean"), first[2]])
    ops.register(later, replace(draft_contract(later), allow_marked=True))
    ops.clear(run, only_new=True)
    ops.finish()
    assert stored(ops, run)[0] == "HOLD"


def test_a_task_that_the_next_revision_drops_does_not_hold_its_rerun(ops):
    run = ended(ops, V1, load="failed")
    shorter = tagged("v2", tasks=[task("extract")])
    ops.register(shorter, draft_contract(shorter))
    ops.clear(run)
    ops.finish()
    assert stored(ops, run) == ACCEPTED


def test_marking_a_successful_run_success_changes_nothing(ops):
    run = ended(ops, V1)
    ops.mark_run(run, "success")
    assert ops.verdicts(run) == ["ACCEPT"]
