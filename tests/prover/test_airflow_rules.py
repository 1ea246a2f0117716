"""A spec that names an Airflow is proved, simulated and repaired by that Airflow's rules, or is undecided."""

import json

import pytest

from tests.conformance.versions.cases import CASES, DYNAMIC, DYNAMIC_GROUP, JOIN, LITERAL, LITERAL_GROUP, empty
from tests.core.planner.play import NOW
from tests.prover.graphs import AIRFLOWS, contract_for, on_airflow
from tests.support.specs import dag, task
from verdag.core.model.about import DagAbout, TaskAbout
from verdag.core.model.spec import Branch, ShortCircuit, Skipper
from verdag.core.planner import Graph
from verdag.core.planner.rulebook import rulebook_of
from verdag.engine.api.proof_process import ProofJob, _work
from verdag.prover import prove
from verdag.prover.contract_draft import draft_contract
from verdag.prover.simulation.replay import Replay
from verdag.testing import assert_no_hidden_failure, assert_proved

ONE_SIDE = DagAbout(tasks={"route": TaskAbout(choices=(("left",), ("right",)))})
JOIN_IN_A_GROUP = dag(
    task("items"),
    task("work", "items", mapping=DYNAMIC_GROUP),
    task("join", "work", rule=JOIN, mapping=DYNAMIC_GROUP),
)
ERASABLE = dag(task("gate", branch=ShortCircuit()), task("log", "gate", rule="always"), task("load", "gate"))
ORDINARY = dag(
    task("setup", role="setup"),
    task("gate", "setup", branch=ShortCircuit()),
    task("second_gate", "gate", branch=ShortCircuit()),
    task("route", "second_gate", branch=Branch()),
    task("left", "route"),
    task("right", "route"),
    task("items", "left", "right", rule="one_success"),
    task("each", "items", mapping=DYNAMIC),
    task("first", "each", "items", mapping=DYNAMIC_GROUP),
    task("second", "first", mapping=DYNAMIC_GROUP),
    task("literal", "second", mapping=LITERAL),
    task("watcher", "setup", "gate", "items", "literal", rule="one_failed"),
    task("teardown", "setup", "literal", role="teardown", rule="all_done_setup_success"),
    about=ONE_SIDE,
)


def branch_in_a_group(*below):
    sides = (task(side, "route", mapping=LITERAL_GROUP) for side in ("left", "right"))
    return dag(task("route", branch=Branch(), mapping=LITERAL_GROUP), *sides, *below, about=ONE_SIDE)


def found(spec, version):
    proof = prove(on_airflow(version, spec))
    assert proof.complete
    return {(finding.kind.value, finding.task_id) for finding in proof.findings}


@pytest.mark.parametrize("version", AIRFLOWS)
def test_an_ordinary_dag_is_decided_and_the_proof_names_the_rules(version):
    proof = prove(on_airflow(version, ORDINARY))
    assert (proof.complete, proof.assumptions[0]) == (True, f"The rules are those of Airflow {version}.")


def test_a_branch_in_a_mapped_group_skips_nothing_on_3_3():
    spec = branch_in_a_group(task("join", "left", "right", mapping=LITERAL_GROUP))
    dead = {version for version in (None, *AIRFLOWS[1:]) if ("never_runs", "join") in found(spec, version)}
    assert dead == {None, "2.11.0", "3.0.6", "3.1.3", "3.4.0b2"}


def test_a_draft_requires_what_is_sure_to_run_on_that_airflow():
    def required(spec, version):
        return set(draft_contract(on_airflow(version, spec)).required_success)

    assert required(branch_in_a_group(), "3.3.2") - required(branch_in_a_group(), "3.1.3") == {"left", "right"}
    assert required(JOIN_IN_A_GROUP, "3.3.2") - required(JOIN_IN_A_GROUP, "2.11.0") == {"join"}


@pytest.mark.parametrize("version", ["2.11.0", "3.3.2"])
def test_a_late_skip_hides_a_failure_that_the_engine_shows(version):
    route = task("route", "work", rule="all_done", branch=Branch())
    spec = dag(task("work"), route, task("leaf", "work", "route"))
    assert (found(spec, None), found(spec, version)) == (set(), {("hidden_failure", "work")})


def test_a_join_in_a_mapped_group_never_runs_before_3_3_1():
    assert found(JOIN_IN_A_GROUP, "3.3.0") == {("hidden_failure", "work"), ("never_runs", "join")}
    assert found(JOIN_IN_A_GROUP, "3.3.1") == set()


def test_a_repair_is_one_that_works_on_that_airflow():
    def new_rules(version):
        group = (task(side, "route", mapping=DYNAMIC_GROUP) for side in ("left", "right"))
        route = task("route", "items", branch=Branch(), mapping=DYNAMIC_GROUP)
        spec = dag(task("items"), route, *group, task("join", "left", "right", mapping=DYNAMIC_GROUP), about=ONE_SIDE)
        repairs = (repair for cause in prove(on_airflow(version, spec)).causes for repair in cause.repairs)
        return {edit.rule for repair in repairs for edit in repair.edits if hasattr(edit, "rule")}

    assert (new_rules(None), new_rules("2.11.0")) == ({JOIN}, {"none_failed"})


def test_a_start_date_that_all_tasks_share_leaves_the_dag_decided_and_repairable():
    spec = dag(task("load", start_date=NOW), task("tidy", "load", rule="all_done", start_date=NOW))
    [cause] = prove(on_airflow("2.9.3", spec)).causes
    assert [repair.summary for repair in cause.repairs] == ["add the verdict leaf `verdict` below `load`"]


@pytest.mark.parametrize(
    ("version", "spec", "task_id", "words"),
    [
        ("2.8.4", ORDINARY, None, "not known"),
        ("nightly", ORDINARY, None, "not known"),
        ("2.10.4", branch_in_a_group(), "route", "erratic"),
        ("2.10.4", CASES["mini_scheduler"][0], "join", "mini scheduler of `side`"),
        ("3.0.6", dag(task("a"), task("b", "a", rule="all_done_min_one_success")), "b", "does not exist"),
        ("3.2.2", dag(task("a", branch=Skipper()), task("b", "a", mapping=LITERAL)), "a", "inherits_from_skipmixin"),
        ("3.2.2", JOIN_IN_A_GROUP, "join", "stray instance"),
        ("3.3.2", CASES["expands_before_its_list"][0], "each", "before `items` has made its list"),
        ("3.4.0", CASES["parent_outside_its_dates"][0], "new", "deadlock its child `end`"),
        (
            "3.1.3",
            dag(task("gate", branch=ShortCircuit()), task("route", "gate", rule="always", branch=Branch())),
            "route",
            "before `gate` has decided",
        ),
        ("2.11.0", ERASABLE, "log", "erases"),
    ],
)
def test_what_is_not_modelled_is_undecided_with_the_task_and_the_reason(version, spec, task_id, words):
    proof = prove(on_airflow(version, spec))
    [first, *_] = proof.unmodelled
    assert (proof.complete, proof.findings, first.task_id) == (False, [], task_id)
    assert words in first.reason
    assert version in first.reason
    assert prove(spec).complete


def test_no_command_succeeds_on_an_undecided_dag(cli, saved):
    path = saved(on_airflow("2.9.3", branch_in_a_group()))
    for command in ("prove", "simulate"):
        done = cli(command, path)
        said = " ".join((done.stdout + done.stderr).split())
        assert (done.returncode, "undecided" in said, "`route` is mapped" in said) == (1, True, True), said


def test_a_draft_for_an_undecided_dag_has_a_note(cli, saved):
    done = cli("contract", "init", saved(on_airflow("2.9.3", branch_in_a_group())))
    assert (done.returncode, "undecided" in done.stderr, "`route` is mapped" in done.stderr) == (0, True, True)


@pytest.mark.parametrize("assertion", [assert_proved, assert_no_hidden_failure])
def test_an_assertion_fails_with_the_reason_why_a_dag_is_undecided(saved, assertion):
    path = saved(on_airflow("2.11.0", dag(task("new", start_date=NOW), task("end", "new"))))
    with pytest.raises(AssertionError, match="`new` has no instance outside its own dates"):
        assertion(path)


def test_a_watcher_below_a_branch_is_decided_unless_a_green_run_can_start_it():
    tasks = task("side"), task("route", branch=Branch()), task("load", "route")
    watcher = task("watcher", "side", "route", "load", rule="one_failed")
    spec = on_airflow("2.9.3", dag(*tasks, watcher, empty("verdict", "side", "load", rule="none_failed")))
    proof = prove(spec)
    assert (proof.complete, proof.findings) == (True, [])

    spec = on_airflow("2.9.3", dag(*tasks, watcher, empty("verdict", "load", rule="none_failed")))
    tolerant = contract_for(spec, [], not_failed=("route", "load", "watcher"))
    assert [each.task_id for each in prove(spec, tolerant).unmodelled] == ["watcher"]


@pytest.mark.parametrize(
    ("hint", "undecided"), [({}, []), ({"can_skip": "it may"}, ["tidy"]), ({"unfollowed": "it is hidden"}, ["tidy"])]
)
def test_a_cleanup_below_a_short_circuit_is_decided_unless_a_skip_can_start_it(hint, undecided):
    spec = dag(
        task("side"),
        task("gate", branch=ShortCircuit()),
        task("load", "side", "gate"),
        task("tidy", "load", rule="all_done"),
        empty("verdict", "side", rule="none_failed"),
        empty("verdict_2", "gate", "load", rule="none_failed"),
        about=DagAbout(tasks={"side": TaskAbout(**hint)}),
    )
    assert [each.task_id for each in prove(on_airflow("2.11.0", spec)).unmodelled] == undecided


def test_a_simulation_follows_the_rules_of_its_airflow_and_says_so(cli, saved):
    done = cli("simulate", saved(on_airflow("2.11.0", JOIN_IN_A_GROUP)), "--outcome", "work=fail")
    assert "judges it before it expands" in " ".join(done.stdout.split())
    assert (done.returncode, "The rules are those of Airflow 2.11.0." in done.stderr) == (0, True)


def test_dates_matter_to_a_simulation_only_if_it_has_a_logical_date(cli, saved):
    path = saved(on_airflow("3.1.3", CASES["parent_outside_its_dates"][0]))
    assert (cli("simulate", path).returncode, cli("simulate", path, "--logical-date", "2025-01-01").returncode) == (
        0,
        1,
    )


def test_a_simulated_task_outside_its_dates_has_no_instance(cli, saved):
    path = saved(on_airflow("3.1.3", dag(task("load"), empty("export", "load", end_date=NOW))))
    flags = "--logical-date", "2030-01-01", "--outcome", "load=fail"
    assert cli("simulate", path, *flags).returncode == 0
    run = json.loads(cli("simulate", path, *flags, "--json").stdout)
    assert (run["run_state"], [each["task_id"] for each in run["tasks"]]) == ("success", ["load"])


@pytest.mark.parametrize(
    ("version", "like"), [("2.10.5+astro.1", "2.10.5"), ("2.9.3+composer", "2.9.3"), ("3.4.0b2", "3.4"), ("4.0", "3.4")]
)
def test_only_the_release_chooses_the_rules(version, like):
    assert rulebook_of(version).quirks == rulebook_of(like).quirks != set()


def test_a_newer_airflow_is_assumed_to_decide_as_the_newest():
    proof = prove(on_airflow("3.5.1", ORDINARY))
    assert (proof.complete, proof.assumptions[0].startswith("Airflow 3.5.1 decides as 3.4 does")) == (True, True)


def test_the_engines_server_proves_by_its_own_rules_whatever_a_spec_says():
    proof = _work(ProofJob(on_airflow("2.11.0", ERASABLE), None, "dag.json")).document
    assert (proof["status"], proof["airflow_version"]) == ("proved", None)


@pytest.mark.parametrize("name", CASES)
def test_the_engine_keeps_its_own_rules_whatever_a_spec_says(name):
    spec, scenario = CASES[name]
    scenario = scenario if name != "teardown_before_its_scope_ends" else type(scenario)(scenario.outcomes)
    own, told = (Replay(Graph(each), scenario).instances for each in (spec, on_airflow("2.11.0", spec)))
    assert own == told
