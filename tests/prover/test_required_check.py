"""What a team's CI relies on: exit codes, baselines, and output that a program reads."""

import json

import pytest

from tests.support.cli import verdag
from tests.support.specs import dag, task
from verdag import testing
from verdag.core.model.about import DagAbout, TaskAbout

WORK = task("work"), task("cleanup", "work", rule="all_done")
ERROR = dag(*WORK)
WARNING = dag(*WORK, about=DagAbout(tasks={"cleanup": TaskAbout(can_raise=True)}))
NOTE = dag(
    task("work"),
    task("use", "work", rule="none_failed"),
    about=DagAbout(tasks={"work": TaskAbout(can_skip="it may"), "use": TaskAbout(takes_results_of=("work",))}),
)
FILE = """
from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG

with DAG({!r}):
    BashOperator(task_id="work", bash_command="true") >> BashOperator(task_id="end", {})
"""
PROJECT = {
    "a_sound": FILE.format("sound", 'bash_command="true"'),
    "b_doubtful": FILE.format("doubtful", 'bash_command="test -f out || exit 1", trigger_rule="all_done"'),
    "c broken": "import airflow\nfrom airflow.sdk import DAG\nwith DAG('broken'):\n    1 / 0\n",
    "live": "import os\nfrom airflow.sdk import DAG\nif os.getenv('LIVE') == 'yes':\n    dag = DAG('live')\n",
    "d_flawed": FILE.format("flawed", 'bash_command="true", trigger_rule="all_done"'),
}


@pytest.fixture
def baseline(cli, saved, tmp_path):
    def write(spec, encoding="utf-8"):
        (tmp_path / "known.json").write_text(cli("prove", saved(spec), "--json").stdout, encoding, newline="\r\n")
        return tmp_path / "known.json"

    return write


@pytest.mark.parametrize(("spec", "statuses"), [(ERROR, [2, 2, 2]), (WARNING, [0, 2, 2]), (NOTE, [0, 0, 2])])
def test_fail_on(cli, saved, spec, statuses):
    levels = ("error", "WARNING", "note")
    assert [cli("prove", saved(spec), "--fail-on", level).returncode for level in levels] == statuses
    assert cli("prove", saved(spec)).returncode == 2


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_only_what_the_baseline_lacks_fails(cli, saved, baseline, encoding):
    known = baseline(ERROR, encoding)
    same = cli("prove", saved(ERROR), "--baseline", known, "--format", "github")
    assert same.returncode == 0 and "all in the baseline" in same.stdout and "::error" not in same.stdout
    testing.assert_proved(saved(ERROR), baseline=known)
    grown = dag(task("more"), task("work"), task("cleanup", "work", "more", rule="all_done"))
    done = cli("prove", saved(grown), "--baseline", known, "--json")
    findings = json.loads(done.stdout)["dags"][0]["findings"]
    assert (done.returncode, [(e["task_id"], e["in_baseline"]) for e in findings]) == (2, [("more", 0), ("work", 1)])
    assert cli("prove", saved(dag(*WORK, dag_id="other")), "--baseline", known).returncode == 2


def test_a_finding_that_has_become_worse_is_new(cli, saved, baseline):
    for then, now, status in [(WARNING, ERROR, 2), (ERROR, WARNING, 0)]:
        known = baseline(then)
        assert cli("prove", saved(now), "--baseline", known).returncode == status


def test_a_baseline_that_has_more_than_the_dags_gets_a_warning(cli, saved, baseline):
    known = baseline(ERROR)
    done = cli("prove", saved(dag(task("work"))), "--baseline", known)
    assert done.returncode == 0 and "has 1 finding that the DAGs no longer have" in done.stderr


@pytest.mark.parametrize(
    ("text", "said"), [(None, "does not exist"), ("", "is empty"), ("{}", "`dags`"), ("orders", "not valid JSON")]
)
def test_a_wrong_baseline_is_an_error_and_the_json_says_so(cli, saved, tmp_path, text, said):
    if text is not None:
        (tmp_path / "known.json").write_text(text)
    done = cli("prove", saved(ERROR), "--baseline", tmp_path / "known.json", "--json")
    output = json.loads(done.stdout)
    assert (done.returncode, output["dags"]) == (1, []) and said in output["problems"][0]["message"]


def test_a_repair_that_causes_share_is_told_once(cli, saved):
    spec = dag(task("a"), task("b"), *(task(f"tidy_{name}", name, rule="all_done") for name in "ab"))
    causes = json.loads(cli("prove", saved(spec), "--json").stdout)["dags"][0]["causes"]
    assert [(each["same_repair_as"], bool(each["repairs"][0]["code"])) for each in causes] == [(None, True), (0, False)]
    assert cli("prove", saved(spec)).stdout.count("as for an earlier cause") == 1


def test_sarif_has_a_result_for_each_cause_at_its_line(cli, saved, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a {b}.py").touch()

    def results(line):
        about = DagAbout(tasks={"cleanup": TaskAbout(file="a {b}.py", line=line, can_raise=True)})
        done = cli("prove", saved(dag(*WORK, about=about)), "--format", "sarif")
        log = json.loads(done.stdout)
        assert (done.returncode, log["version"]) == (2, "2.1.0")
        return log["runs"][0]["results"]

    [result], [moved] = results(7), results(8)
    assert (result["ruleId"], result["level"], result["baselineState"]) == ("hidden_failure", "warning", "new")
    place = {"artifactLocation": {"uri": "a%20%7Bb%7D.py"}, "region": {"startLine": 7}}
    assert result["locations"] == [{"physicalLocation": place}]
    assert result["partialFingerprints"] == moved["partialFingerprints"]


@pytest.mark.slow
def test_a_folder(tmp_path):
    def prove(*flags):
        return verdag("prove", "dags", *flags, cwd=tmp_path)

    (tmp_path / "dags").mkdir()
    for name, source in PROJECT.items():
        (tmp_path / "dags" / f"{name}.py").write_text(source)
    done = prove()
    heads = [line.split()[0] for line in done.stdout.splitlines() if line[:1].islower()]
    assert heads == ["flawed", "doubtful", "sound", "not"] and "Reading files: 0 of 5" in done.stderr
    assert done.stdout.endswith(
        "3 files read, 1 unread. 3 DAGs: 1 proved, 2 flagged (1 with errors, 1 with warnings).\n"
    )
    assert "were taken for tests or scripts: dags/live.py." in done.stdout

    (tmp_path / "known.json").write_text(prove("--json").stdout)
    assert prove("--baseline", "known.json").returncode == 0
    (tmp_path / "dags" / "a_sound.py").write_text(PROJECT["c broken"])
    done = prove("--baseline", "known.json", "--format", "sarif")
    new = [each for each in json.loads(done.stdout)["runs"][0]["results"] if each["baselineState"] == "new"]
    assert (done.returncode, [each["ruleId"] for each in new]) == (1, ["not_proved"])

    alone = verdag("prove", "dags/c broken.py", "--json", "--baseline", "known.json", cwd=tmp_path)
    [problem] = json.loads(alone.stdout)["problems"]
    assert (alone.returncode, problem["dag_file"], problem["line"]) == (1, "dags/c broken.py", 4)
