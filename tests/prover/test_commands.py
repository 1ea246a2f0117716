import json
import shlex

import pytest

from tests.prover.graphs import contract_for, random_case
from tests.support.specs import dag, task
from verdag import testing
from verdag.core.model.about import DagAbout, TaskAbout
from verdag.core.model.spec import Branch, Mapping, Output
from verdag.prover import prove

CLEANUP = dag(task("work"), task("cleanup", "work", rule="all_done"))
MAPPED = dag(task("list"), task("each", "list", mapping=Mapping(Output("list"))), task("done", "each", type="empty"))
ALLOW = '[[tool.verdag.allow]]\ndag = "dag"\nkind = "hidden_failure"\ntask = "wo*"\nreason = "best effort"\n'


def found(proof):
    return {(finding.kind, finding.task_id) for finding in proof.findings}


def states(done):
    return {(each["task_id"], each["map_index"]): each["state"] for each in json.loads(done.stdout)["tasks"]}


def test_the_lab(lab):
    flawed, repaired = lab["lab_flawed"], lab["lab_repaired"]
    assert found(prove(flawed)) == {("hidden_failure", "transform")}
    assert found(prove(lab["race"])) == {("hidden_failure", "load"), ("race", "report")}
    # The verdict catches `transform`. But once that has skipped, so has the verdict, and the cleanup can fail unseen.
    [left] = prove(repaired).findings
    assert (left.task_id, left.witness.scenario.outcomes) == ("cleanup", {"transform": "skip", "cleanup": "fail"})
    proof = prove(repaired, contract_for(repaired, [each.task_id for each in repaired.tasks]))
    [cause] = [cause for cause in proof.causes if cause.task_id == "transform"]
    assert {each.kind for each in cause.findings} == {"silent_skip"}
    assert "Only a contract can" in cause.advice


def test_a_verdict_below_only_the_cleanup_is_still_reported():
    assert ("hidden_failure", "work") in found(prove(dag(*CLEANUP.tasks, task("verdict", "cleanup", type="empty"))))


def test_a_thousand_hidden_failures_are_one_cause_with_small_witnesses():
    chain = [task(f"t{n}", *[f"t{n - 1}"] * (n > 0)) for n in range(1000)]
    [cause] = prove(dag(*chain, task("cleanup", "t999", rule="all_done"))).causes
    assert [each.witness.scenario.outcomes for each in cause.findings] == [{t.task_id: "fail"} for t in chain]
    assert cause.repairs[0].spec.tasks[-1].depends_on == ("t999",)


def test_one_of_is_a_finding_only_when_the_whole_list_is_lost():
    def spec(*choices):
        sides = task("a", "pick"), task("b", "pick")
        about = DagAbout(tasks={"pick": TaskAbout(choices=choices)})
        return dag(task("pick", branch=Branch()), *sides, task("end", "a", "b", rule="none_failed"), about=about)

    contract = contract_for(spec(), [], one_of=(("a", "b"),))
    assert found(prove(spec(("a",), ("b",)), contract)) == set()
    assert found(prove(spec(("a",), ("b",), ()), contract)) == {("silent_skip", "a"), ("silent_skip", "b")}


@pytest.mark.parametrize("family", ["branches", "mapping", "fail_fast"])
def test_each_printed_command_replays_its_finding(family, cli, saved):
    for seed in range(15):
        done = cli("prove", saved(random_case(family, seed)[0]), "--json")
        [proof] = json.loads(done.stdout)["dags"]
        assert done.returncode == (2 if proof["findings"] else 0)
        for finding in proof["findings"]:
            run = json.loads(cli(*shlex.split(finding["witness"]["command"])[1:], "--json").stdout)
            own = [each for each in run["tasks"] if each["task_id"] == finding["task_id"]]
            if finding["kind"] == "hidden_failure":
                assert run["run_state"] == "success" and any(each["state"] == "failed" for each in own)
            elif finding["kind"] == "race":
                red = json.loads(cli(*shlex.split(finding["witness"]["red_command"])[1:], "--json").stdout)
                assert (run["run_state"], red["run_state"]) == ("success", "failed")
            else:
                assert any(each["try_number"] for each in own) == (finding["kind"] == "no_input")


def test_nothing_is_proved_when_time_runs_out(cli, saved):
    done = cli("prove", saved(MAPPED), "--time-limit", "0")
    assert done.returncode == 1 and done.stdout.startswith("dag  incomplete") and " proved" not in done.stdout
    assert json.loads(cli("prove", saved(MAPPED), "--time-limit", "0", "--json").stdout)["dags"][0]["complete"] is False


@pytest.mark.parametrize("text", [ALLOW, "\ufeff" + ALLOW.replace("\n", "\r\n")])
def test_an_allowance(cli, saved, tmp_path, text):
    (tmp_path / "pyproject.toml").write_bytes(text.encode())
    done = cli("prove", saved(CLEANUP))
    assert done.returncode == 0 and "best effort" in done.stdout
    assert "and there is none" in cli("prove", saved(MAPPED)).stderr


def test_an_allowance_needs_a_reason(cli, saved, tmp_path):
    (tmp_path / "pyproject.toml").write_text(ALLOW.replace("best effort", " "))
    done = cli("prove", saved(CLEANUP))
    assert done.returncode == 1 and "reason" in done.stderr


def test_an_annotation_is_one_line_at_the_cause(cli, saved, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a,b.py").touch()
    spec = dag(*CLEANUP.tasks, about=DagAbout(tasks={"cleanup": TaskAbout(file="a,b.py", line=7)}))
    first = cli("prove", saved(spec), "--format", "github").stdout.splitlines()[0]
    assert first.startswith("::error file=a%2Cb.py,line=7,title=dag%3A hidden_failure::") and "%0A" in first


@pytest.mark.parametrize(
    ("order", "report"),
    [("optional,load", "skipped"), ("load,optional", "upstream_failed"), ("optional+load", "upstream_failed")],
)
def test_simulate_follows_the_order(cli, saved, lab, order, report):
    outcomes = ["--outcome", "optional=skip", "--outcome", "load=fail"]
    assert states(cli("simulate", saved(lab["race"]), *outcomes, "--order", order, "--json"))["report", -1] == report


def test_simulate_one_instance(cli, saved):
    ended = states(cli("simulate", saved(MAPPED), "--expand", "each=3", "--outcome", "each[1]=FAILED", "--json"))
    assert list(ended.values()).count("success") == 3
    assert (ended["each", 1], ended["done", -1]) == ("failed", "upstream_failed")


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        ("--outcome eech=fail", "Did you mean `each`"),
        ("--outcome each=boom", "not an outcome"),
        ("--outcome each", "has no `=`"),
        ("--outcome done=fail", "empty task"),
        ("--outcome list[0]=fail", "not mapped"),
        ("--choose list=each", "cannot choose"),
        ("--expand done=2", "not mapped"),
        ("--expand each=999999999", "over the limit"),
        ("--order each,list", "cannot end at that point"),
    ],
)
def test_simulate_refuses(cli, saved, flags, said):
    done = cli("simulate", saved(MAPPED), *flags.split())
    assert done.returncode == 1 and said in done.stderr


def test_assertions_for_pytest(saved):
    testing.assert_proved(saved(MAPPED))
    testing.assert_ends(saved(MAPPED), "success", expand={"each": 0}, states={"done": "skipped"})
    for assertion in (testing.assert_proved, testing.assert_no_hidden_failure):
        with pytest.raises(AssertionError, match="hidden_failure  work"):
            assertion(saved(CLEANUP))
    with pytest.raises(AssertionError, match="The run ends success, not failed"):
        testing.assert_ends(saved(CLEANUP), "failed", outcomes={"work": "fail"})


def test_a_hand_written_spec_is_repaired_in_json(cli, saved):
    bash = {"type": "bash", "command": "true"}
    path = saved(dag(task("work", **bash), task("cleanup", "work", rule="all_done", **bash)))
    code = json.loads(cli("prove", path, "--json").stdout)["dags"][0]["causes"][0]["repairs"][0]["code"]
    document = json.loads(path.read_text())
    document["tasks"] += json.loads(f"[{code}]")
    path.write_text(json.dumps(document))
    assert cli("prove", path).returncode == 0
