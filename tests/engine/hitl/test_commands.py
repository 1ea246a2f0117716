"""`verdag hitl`, and the answer in `explain` and in the evidence."""

import json

import pytest

from tests.support.specs import dag, task
from verdag.cli.common import current_user
from verdag.core.model.reasons import Why
from verdag.core.model.skip_decisions import Stop
from verdag.core.model.spec import Fixed, Mapping, ShortCircuit
from verdag.gate.sources.files import read_bundle

pytestmark = pytest.mark.parametrize("any_store", ["sqlite"], indirect=True)

FORM = {
    "size": {"value": 1, "description": "How many", "schema": {"type": "integer", "minimum": 1}},
    "token": {"value": None, "description": None, "schema": {"type": "string"}},
}
ANSWER = ("hitl", "answer", "dag", "latest", "ask")


@pytest.fixture
def run(engine):
    run = engine.trigger(dag(task("ask", branch=ShortCircuit(False)), task("deploy", "ask")))
    engine.asks(
        "ask", subject="Go <b>\x1b[2J?", body="Two\nlines", params=FORM, assigned_users=[{"id": "bo", "name": "B"}]
    )
    return run


@pytest.fixture
def rejected(cli, engine, run):
    assert cli(*ANSWER, "Reject", "--for", "bo", "--param", "token=123456").returncode == 0
    engine.settle()
    assert engine.event("ask")["params_input"] == {"size": 1, "token": "123456"}
    engine.end("ask", skip_decision=Stop())


def test_a_request_is_shown_with_the_command_that_answers_it(cli, run):
    [listed] = json.loads(cli("hitl", "list", "-o", "json").stdout)
    assert (listed["task"], listed["options"], listed["assigned_users"]) == ("ask", ["Approve", "Reject"], ["bo"])
    assert json.loads(cli("hitl", "list", "other", "-o", "json").stdout) == []
    shown, explained = cli("hitl", "show", "dag", "run", "ask").stdout, cli("explain", "dag", "run", "deploy").stdout
    assert "  Two\n  lines\n" in shown and "`size` (How many) is 1" in shown and "\x1b" not in shown + explained
    assert "`ask`, which awaits input" in explained
    assert all("verdag hitl answer dag run ask OPTION" in text for text in (shown, explained))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("Approve --param token=a", "is assigned to `bo`"),
        ("Approve --for al --param token=a", "not to `al`"),
        ("Maybe --for bo", "does not offer `Maybe`"),
        ("Approve Reject --for bo", "exactly one option"),
        ("Approve --for bo", "The param `token` is not valid"),
        ("Approve --for bo --param token=a --param size=0", "The param `size` is not valid"),
        ("Approve --for bo --param colour=red", "no param `colour`"),
        ("Approve --for bo --param size", "takes NAME=VALUE"),
    ],
)
def test_a_bad_answer_is_refused_and_the_task_waits_on(cli, engine, run, arguments, message):
    done = cli(*ANSWER, *arguments.split())
    assert done.returncode == 1 and message in done.stderr
    assert engine.states(run)["ask"] == "awaiting_input"


def test_a_mapped_task_needs_its_index(cli, engine):
    engine.trigger(dag(task("ask", mapping=Mapping(Fixed(2)))))
    engine.asks("ask[0]")
    for done in (cli("hitl", "show", "dag", "latest", "ask"), cli(*ANSWER, "Approve")):
        assert done.returncode == 1 and "'ask[0]'" in done.stderr


def test_a_task_that_has_ended_takes_no_answer(cli, engine, run):
    engine.mark(run, "ask", "failed")
    assert "no longer waits" in cli(*ANSWER, "Approve", "--for", "bo").stderr
    assert [len(json.loads(cli("hitl", "list", *flag, "-o", "json").stdout)) for flag in ([], ["--all"])] == [0, 1]


def test_explain_says_who_answered(cli, rejected, tmp_path):
    told = f"{current_user()} for bo answered"
    lines = cli("explain", "dag", "run", "deploy", "--html", tmp_path / "page.html").stdout.splitlines()
    assert all(f"{told} `Reject` at " in line for line in lines) and len(lines) == 2
    page = (tmp_path / "page.html").read_text()
    assert f"{told} <code>Reject</code>" in page and "Go &lt;b&gt;" in page and "123456" not in page


def test_a_bundle_has_the_answer_and_shows_an_edit_of_it(cli, rejected, tmp_path):
    assert cli("collect", "--dag", "dag", "--run-id", "run", "--out", tmp_path).returncode == 0
    bundle = tmp_path / "dag__run"
    seen = read_bundle(bundle)
    [answer] = seen.evidence.tasks[0].answers
    assert not seen.problems and answer.params_input == {"size": 1, "token": "***"}
    assert (answer.chosen_options, answer.responded_by.id) == (("Reject",), current_user())
    # An earlier release decodes these reasons, and does not know the three of a task that waits.
    whys = {row["reason"]["why"] for row in json.loads((bundle / "raw" / "rows.json").read_text())["instances"]}
    assert whys == {Why.SUCCEEDED, Why.SKIPPED_BY_TASK}

    evidence = bundle / "evidence.json"
    evidence.chmod(0o644)
    evidence.write_text(evidence.read_text().replace('"Reject"', '"Approve"'))
    assert "it differs in `ask`" in read_bundle(bundle).problems[0]
