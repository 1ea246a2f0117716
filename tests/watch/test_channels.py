import json

import msgspec
import pytest

from verdag.watch import channels
from verdag.watch.delivery import Outbox
from verdag.watch.metrics import Health, Metrics
from verdag.watch.notices import Event, as_lines, for_slack, note_with


@pytest.fixture
def notice(airflow, watching):
    airflow.end("r")
    watching.poll()
    return watching.notices[0]


@pytest.fixture
def outbox(airflow, watching):
    """With a webhook, and on the mock's clock."""
    hook = channels.webhook(f"{airflow.url}/hook", set(Event))
    return Outbox(watching.state, [hook], watching.warnings.append, lambda: airflow.now.timestamp())


def test_the_webhook_has_the_servers_format_and_the_contracts_owners(airflow, once, tmp_path):
    contract = {"dag_id": "sales", "graph_revision": "v1", "task_inventory": ["load", "cleanup"]}
    (path := tmp_path / "c.json").write_text(
        json.dumps(contract | {"required_success": ["load"], "owners": {"dag": "bi"}})
    )
    once()
    airflow.end("a+b", "skipped")
    done = once("--manifest", path, "--webhook-url", f"{airflow.url}/hook")
    [body] = airflow.received["/hook"]
    assert (done.returncode, done.notices) == (2, [body])
    assert "`load`" in body.pop("reasons")[0]
    assert len(body.pop("id")) == 32
    assert body == {
        "format": 1,
        "event": "run_not_accepted",
        "text": "sales a+b ended success and was not accepted: REPAIR.",
        "dag_id": "sales",
        "run_id": "a+b",
        "logical_date": None,
        "ended_at": "2020-01-01T00:00:30Z",
        "state": "success",
        "decision": "REPAIR",
        "owners": {"dag": "bi"},
        "airflow_url": airflow.url,
        "run_url": f"{airflow.url}/dags/sales/runs/a%2Bb",
        "warnings": [],
    }


def test_a_broken_channel_holds_up_no_other_and_gets_its_notice_later(airflow, once, monkeypatch, home):
    monkeypatch.setenv("VERDAG_WEBHOOK_URL", f"{airflow.url}/hook")
    monkeypatch.setenv("VERDAG_SLACK_WEBHOOK_URL", f"{airflow.url}/slack")
    once()
    airflow.end("r")
    airflow.faults["/hook"] = 500
    done = once()
    assert (done.returncode, done.told, len(airflow.received["/slack"])) == (1, [("r", "REPAIR")], 1)
    assert "it answered 500" in done.stderr
    assert "/hook" not in done.stderr
    assert not any(b"/hook" in file.read_bytes() for file in (home / "watch").iterdir())
    airflow.faults = {"/api/": 503}  # it does not need Airflow
    assert once().told == []
    airflow.faults.clear()
    assert once().returncode == 0
    assert [len(bodies) for bodies in airflow.received.values()] == [1, 1]


@pytest.mark.parametrize(("flags", "events"), [([], []), (["--repairs"], ["run_accepted"])])
def test_a_repair_goes_to_the_webhook_only_if_asked(airflow, once, flags, events):
    once()
    airflow.end("r")
    once()
    airflow.clear("r")
    airflow.end("r", "success")
    done = once("--webhook-url", f"{airflow.url}/hook", *flags)
    assert (done.returncode, done.told) == (0, [("r", "ACCEPT")])
    assert [body["event"] for body in airflow.received["/hook"]] == events


def test_a_refused_notice_holds_up_only_its_own_run_and_is_dropped_aloud_after_a_week(
    airflow, watching, outbox, notice
):
    airflow.faults["/hook"] = lambda body: 400 if body["id"] == "refused" else None
    for changes in ({"id": "refused"}, {"id": "later"}, {"id": "other", "run_id": "other"}):
        outbox.add(msgspec.structs.replace(notice, **changes))
    outbox.flush()
    assert [body["id"] for body in airflow.received["/hook"]] == ["other"]
    airflow.tick(7 * 86_400)
    outbox.flush()
    assert [body["id"] for body in airflow.received["/hook"]] == ["other", "later"]
    assert "is dropped" in watching.warnings[-1]
    assert watching.state.totals("dropped") == {"webhook": 1}


def test_retry_after_is_obeyed(airflow, outbox, notice):
    outbox.add(notice)
    airflow.faults["/hook"] = 429
    for seconds, delivered in [(0, 0), (119, 0), (1, 1)]:
        airflow.tick(seconds)
        outbox.flush()
        airflow.faults.clear()
        assert len(airflow.received["/hook"]) == delivered


def test_text_stays_text_and_within_slacks_limits(notice):
    odd = msgspec.structs.replace(notice, text="<!channel> \x1b[2J", reasons=["<https://x|y> & " * 100] * 300)
    message = for_slack(odd)
    *plain, link = [block["text"] for block in message["blocks"]]
    assert message["text"] == "&lt;!channel&gt; \\x1b[2J"
    assert all(
        each["type"] == "plain_text" and "<" not in each["text"] and len(each["text"]) <= 3_000 for each in plain
    )
    assert plain[1]["text"].count("&") == plain[1]["text"].count(";")
    assert link["text"] == f"<{notice.run_url}|Open the run>"
    assert "\x1b" not in as_lines(odd)


def test_a_note_is_written_only_if_asked_keeps_a_persons_and_is_no_mark(airflow, once):
    def note():
        return airflow.runs["sales", "r"]["note"]

    once()
    airflow.end("r")
    airflow.runs["sales", "r"]["note"] = "Ada is on it."
    once()
    assert note() == "Ada is on it."
    airflow.end("r")
    once("--note")
    assert note().startswith("Ada is on it.\n\n[verdag watch] Green, but not accepted: REPAIR. `")
    airflow.requests.clear()
    assert once("--note").told == []
    assert not any("/eventLogs" in request for request in airflow.requests)
    airflow.end("r", "success")
    assert once("--note").told == [("r", "ACCEPT")]
    assert note() == "Ada is on it.\n\n[verdag watch] Accepted now, after it was not."


def test_a_persons_long_note_is_never_cut(notice):
    for length in range(850, 1_001):
        written = note_with(notice, "x" * length)
        assert (written is None) == (length > 951)
        assert written is None or (written.startswith("x" * length) and len(written) <= 1_000)
    red = msgspec.structs.replace(notice, event=Event.FAILED)
    assert note_with(red, note_with(notice, "mine\n\nand more")) == "mine\n\nand more"


def test_the_dags_in_the_metrics_are_bounded(airflow, watching, monkeypatch):
    monkeypatch.setattr("verdag.watch.metrics.MOST_DAGS", 1)
    for number, dag in enumerate("abbc"):
        airflow.end(f"r{number}", dag=dag)
    watching.poll()
    families = {each.name: each for each in Metrics(watching.state, watching.outbox, Health()).collect()}
    samples = families["verdag_watch_false_greens"].samples
    assert {each.labels["dag_id"]: each.value for each in samples} == {"b": 2, "(others)": 2}
