"""A page that cannot be shown says so as a page."""

import html
import re
from datetime import timedelta

import pytest

from tests.support.api import client_for
from tests.support.engine import Engine
from tests.support.specs import dag, task
from verdag.core.model.users import Role
from verdag.engine.api.auth import accounts

ANN = {"username": "ann", "password": "sesame"}
WHY = "/verdag/pages/dags/dag/dagRuns/a%2Bb/taskInstances/load/why?map_index=-1"


def shown(reply):
    assert reply.headers["content-type"].startswith("text/html")
    return reply.status_code, re.search("<h1>(.*)</h1>", reply.text)[1]


def test_every_page_asks_a_stranger_to_log_in(store):
    stranger = client_for(store, None)
    paths = [route.path for route in stranger.app.routes if route.path.startswith("/verdag/pages")]
    assert len(paths) >= 5
    assert {shown(stranger.get(re.sub(r"\{\w+\}", "x", path))) for path in paths} == {(401, "You are not logged in")}


@pytest.mark.usefixtures("cheap_hashes")
@pytest.mark.parametrize(("ended_by", "status"), [("time", 401), ("a new password", 403)])
def test_an_ended_login_leads_to_the_form_and_back_to_the_page(store, ended_by, status):
    Engine(store).trigger(dag(task("load")), "a+b")
    accounts.create_user(store, "ann", Role.VIEWER, ANN["password"], by="test")
    browser = client_for(store, None)
    tokens = browser.app.state.guard.tokens
    tokens.lifetime = timedelta(seconds=-1 if ended_by == "time" else 600)
    token = browser.post("/auth/token", json=ANN).json()["access_token"]
    if ended_by == "a new password":
        accounts.reset_password(store, "ann", ANN["password"], by="test")
    refused = browser.get(WHY, headers={"cookie": f"_token={token}"})
    assert shown(refused) == (status, "You are not logged in")

    tokens.lifetime = timedelta(seconds=600)
    back = browser.post(html.unescape(re.search('<a href="(.*?)">Log in', refused.text)[1]), data=ANN)
    assert (back.status_code, str(back.url)) == (200, f"http://testserver{WHY}")


@pytest.mark.parametrize(
    ("path", "status", "words"),
    [
        ("/dags/dag/dagRuns/<b>gone/verdict", 404, "The run &lt;b&gt;gone of dag was not found."),
        ("/dags/dag/dagRuns/gone/taskInstances/load/why", 404, "The run gone of dag was not found."),
        ("/dags/gone/isolation", 404, "gone"),
        ("/dags/gone/proof", 404, "gone"),
        ("/dags/dag/proof?version_number=first", 422, "version_number: "),
        ("/dags/a%00/proof", 400, "NUL"),
        ("/nowhere", 404, "no such route"),
    ],
)
def test_what_is_wrong_is_told_in_words(store, path, status, words):
    reply = client_for(store).get(f"/verdag/pages{path}")
    assert (shown(reply)[0], words in reply.text) == (status, True)


def test_a_bug_gives_a_page_too_and_the_api_keeps_its_json(store, monkeypatch):
    client = client_for(store, raise_server_exceptions=False)
    assert list(client.get("/verdag/v1/dags/gone/isolation").json()) == ["detail"]
    monkeypatch.setattr(store, "read", lambda: 1 / 0)
    assert shown(client.get("/verdag/pages/dags/dag/isolation")) == (500, "This page cannot be shown")
