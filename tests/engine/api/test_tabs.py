"""What the tabs Verdict and Why get from the server."""

import html
import json
import re

import pytest

from tests.support.api import client_for
from tests.support.specs import dag, task
from verdag.core.model.spec import Fixed, Mapping
from verdag.core.model.users import Role
from verdag.engine.api.auth import policy
from verdag.engine.store.logs import append_log

FLAWED = dag(task("load"), task("publish", "load"), task("clean", "publish", rule="all_done"))
RUN = "/dags/dag/dagRuns/run"
VERDICT, WHY = f"/verdag/pages{RUN}/verdict", f"/verdag/pages{RUN}/taskInstances/publish/why"


def opened(client, path):
    """Gives a function that says whether the page, as it is now, still holds."""
    found = re.search(r'data-fingerprint="(.*?)" data-fingerprint-url="(.*?)"', client.get(path).text)
    return lambda: client.get(html.unescape(found[2])).text == found[1]


def write_log(engine, name, event):
    with engine.store.write() as tx:
        append_log(tx, engine.live()[name], event, json.dumps({"event": event}).encode() + b"\n")


def test_a_page_holds_until_its_own_run_changes(client, engine):
    run = engine.trigger(FLAWED, "run")
    holds = opened(client, VERDICT)
    engine.trigger("dag", "another")
    assert holds()
    engine.begin("load", run)
    assert not holds()


def test_a_page_does_not_hold_when_what_the_run_waits_for_changes(client, engine):
    engine.trigger(FLAWED)
    holds = opened(client, VERDICT)
    client.patch("/api/v2/dags/dag", json={"is_paused": True})
    assert not holds()


def test_a_page_does_not_hold_for_a_new_run_of_the_same_id(client, engine):
    engine.trigger(FLAWED)
    engine.finish()
    holds = opened(client, VERDICT)
    assert client.delete(f"/api/v2{RUN}").status_code == 204
    engine.trigger("dag")
    engine.finish()
    assert not holds()


def test_earlier_verdicts_are_kept_apart_from_the_current_one(client, engine):
    engine.trigger(FLAWED)
    engine.finish(load="failed")
    assert "Earlier verdicts" not in client.get(VERDICT).text
    client.post(f"/api/v2{RUN}/clear", json={"dry_run": False})
    engine.settle()
    assert "Earlier verdicts: REPAIR<" in client.get(VERDICT).text
    engine.finish()
    assert "Earlier verdicts: REPAIR<" in client.get(VERDICT).text


def test_why_follows_the_log_of_the_first_cause(client, engine):
    engine.trigger(FLAWED)
    engine.begin("load")
    why_holds, verdict_holds = opened(client, WHY), opened(client, VERDICT)
    assert why_holds()
    write_log(engine, "load", "<b>disk</b> full")
    assert (why_holds(), verdict_holds()) == (False, True)
    assert "&lt;b&gt;disk&lt;/b&gt; full" in client.get(WHY).text


def test_why_masks_a_log_as_the_api_does(client, engine):
    engine.trigger(FLAWED)
    write_log(engine, "load", "opened postgres://ann:hunter2@db/shop")  # as the first release may have stored it
    [line] = client.get(f"/api/v2{RUN}/taskInstances/load/logs/1").json()["content"]
    page = client.get(WHY).text
    assert line["event"] in page and "hunter2" not in page


def test_why_shows_no_log_of_a_try_that_was_cleared(client, engine):
    engine.trigger(FLAWED)
    engine.end("load")
    write_log(engine, "publish", "an earlier try")
    engine.finish()
    assert "an earlier try" in client.get(WHY).text
    client.patch("/api/v2/dags/dag", json={"is_paused": True})
    client.post(f"/api/v2{RUN}/clear", json={"dry_run": False})
    page = client.get(WHY).text
    assert "an earlier try" not in page and "3 not started" in page


@pytest.mark.parametrize("role", ["viewer", "operator"])
def test_why_shows_a_log_only_to_those_whom_the_api_gives_it(any_store, engine, monkeypatch, role):
    monkeypatch.setattr(
        policy, "_SECRETS", ("/api/v2/dags/{dag_id}/dagRuns/{dag_run_id}/taskInstances/{task_id}/logs",)
    )
    engine.trigger(FLAWED)
    write_log(engine, "load", "for operators")
    engine.finish(load="failed")
    client, allowed = client_for(any_store, role), role == Role.OPERATOR
    assert ("for operators" in client.get(f"/api/v2{RUN}/taskInstances/load/logs/1").text) == allowed
    assert ("for operators" in client.get(WHY).text) == allowed
    assert opened(client, WHY)()


def test_links_name_the_index_and_the_try(client, engine):
    engine.trigger(dag(task("load", mapping=Mapping(Fixed(2))), task("publish", "load")), "a:b+c")
    engine.finish(**{"load[1]": "failed"})
    page = client.get("/verdag/pages/dags/dag/dagRuns/a:b+c/taskInstances/publish/why").text
    assert 'href="/dags/dag/runs/a:b+c/tasks/load/mapped/1?try_number=1">Open its log' in page
