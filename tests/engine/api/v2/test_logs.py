import json

import pytest

from tests.engine.api.v2.world import TASKS
from verdag.core.model.logs import log_path
from verdag.engine.api.v2 import logs
from verdag.engine.store.runs import get_run

RUNNING = "/dags/etl/dagRuns/third/taskInstances/pick/logs/1"
AS_LINES = {"accept": "application/x-ndjson"}


@pytest.fixture
def append(engine):
    def to_log(run_id, task_id, try_number, data):
        with engine.store.read() as tx:
            path = log_path(engine.store.settings.logs, get_run(tx, "etl", run_id).uid, task_id, -1, try_number)
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("ab") as file:
            file.write(data)

    return to_log


def line(event):
    return json.dumps({"event": event, "timestamp": "2026-01-01T00:00:00Z"}, ensure_ascii=False).encode() + b"\n"


def events(reply):
    return [each["event"] for each in reply["content"]]


def test_a_log_is_followed_while_its_task_runs(api, engine, append):
    assert api.get(RUNNING) == {"content": [], "continuation_token": "0"}
    append("third", "pick", 1, line("one") + line("two")[:9])
    first = api.get(RUNNING)
    assert events(first) == ["one"]
    streamed = api.send("GET", RUNNING, headers=AS_LINES)
    assert (streamed.content, streamed.headers["airflow-continuation-token"]) == (
        line("one"),
        first["continuation_token"],
    )

    append("third", "pick", 1, line("two")[9:] + b'{"event": "cut \xff')
    engine.end("pick", "failed")
    rest = api.get(RUNNING, token=first["continuation_token"])
    assert (events(rest), rest["continuation_token"]) == (["two", '{"event": "cut \ufffd'], None)


def test_a_long_log_comes_in_pieces(api, append, monkeypatch):
    monkeypatch.setattr(logs, "PIECE_BYTES", 50)
    monkeypatch.setattr(logs, "REPLY_BYTES", 300)
    written = [f"línea {number}" * number for number in range(20)]
    append("first", "left", 1, b"".join(map(line, written)))
    path = f"{TASKS}/left/logs/1"

    replies = [api.get(path)]
    while token := replies[-1]["continuation_token"]:
        replies.append(api.get(path, token=token))
    assert len(replies) > 5
    assert [event for reply in replies for event in events(reply)] == written
    assert events(api.get(path, full_content=True)) == written
    assert [json.loads(each)["event"] for each in api.send("GET", path, headers=AS_LINES).iter_lines()] == written


def test_a_try_without_a_log_says_why(api):
    assert events(api.get(f"{TASKS}/right/logs/0")) == ["This try has no log: not chosen by the branch `pick`."]
    api.get(f"{TASKS}/left/logs/3", status=404)
    api.get(f"{TASKS}/left/logs/1", token="../../x", status=400)
