"""Who gets in, and what no request can do."""

import re
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import jwt
import pytest
from msgspec.structs import replace

from tests.support.api import client_for
from tests.support.openapi import checked
from verdag.core.model import limits
from verdag.core.model.users import Role
from verdag.engine.api.auth import accounts, throttle

pytestmark = pytest.mark.usefixtures("cheap_hashes")

# Written out here, apart from the policy, so that a change to either is noticed.
OPEN = re.compile(r"/api/v2/(version|monitor/health|auth/log(in|out))|/auth/.*|/static(/verdag)?|/agent|/\{page:path\}")
READS_BY_POST = re.compile(r".*/(dagRuns|taskInstances)/list|.*/(un)?favorite|/ui/auth/token|/verdag/ui/marks")
SECRET = re.compile(r"/(api/v2|ui)/(variables|connections)\b.*")
ANN = {"username": "ann", "password": "s\N{LATIN SMALL LETTER E WITH ACUTE}same"}
OWN_PAGE = {"origin": "http://testserver"}
CHANGE = "/api/v2/pools"
POOL = {"name": "small", "slots": 1}


def may(role, method, path):
    if OPEN.fullmatch(path):
        return True
    if method in ("GET", "HEAD") or READS_BY_POST.fullmatch(path):
        return role in (("operator", "admin") if SECRET.fullmatch(path) else ("viewer", "operator", "admin"))
    deletes_dag = (method, path) == ("DELETE", "/api/v2/dags/{dag_id}")
    is_admins = SECRET.fullmatch(path) or path.startswith("/api/v2/pools") or deletes_dag
    return role in (("admin",) if is_admins else ("operator", "admin"))


@pytest.fixture
def stranger(store):
    accounts.create_user(store, "ann", Role.ADMIN, ANN["password"], by="test")
    return client_for(store, None, follow_redirects=False)


@pytest.fixture
def browser(stranger):
    assert stranger.post("/auth/login", data=ANN, headers=OWN_PAGE).status_code == 303
    return stranger


def token_of(client):
    return client.post("/auth/token", json=ANN).json()["access_token"]


def guess(slowed, *who):
    if not (wait := slowed.wait(*who)):
        slowed.failed(*who)
    return wait


def me(client, token):
    return client.get("/ui/auth/me", headers={"authorization": f"Bearer {token}"})


@pytest.mark.parametrize("role", [None, "viewer", "operator", "admin"])
def test_every_route_lets_in_exactly_the_roles_that_it_should(store, role):
    client = client_for(store, role, follow_redirects=False)
    calls = [(method, route.path) for route in client.app.routes for method in getattr(route, "methods", ["GET"])]
    assert len(calls) > 100
    calls.sort(key=lambda call: call[1].endswith("/logout"))
    for method, path in calls:
        status = client.request(method, re.sub(r"\{[^}]+\}", "7", path)).status_code
        if may(role, method, path):
            assert status not in (401, 403, 500), (method, path)
        else:
            assert status == (403 if role else 401), (method, path)


def test_an_id_cannot_pass_for_a_route_that_viewers_may_use(store):
    viewer = client_for(store, "viewer")
    assert viewer.delete("/api/v2/dags/any/dagRuns/list").status_code == 403
    assert viewer.patch("/api/v2/dags/favorite", json={"is_paused": True}).status_code == 403


def test_a_strangers_body_is_not_parsed(stranger):
    assert stranger.post(CHANGE, content="{", headers={"content-type": "application/json"}).status_code == 401


@pytest.mark.parametrize("path", ["/auth/token", "/auth/token/cli"])
@pytest.mark.parametrize("form", ["json", "data"])
def test_a_password_gives_a_token(stranger, path, form):
    reply = stranger.post(path, **{form: ANN})
    assert reply.status_code == 201
    assert checked(me(stranger, reply.json()["access_token"]))["username"] == "ann"


def test_an_accent_may_be_typed_either_way(stranger):
    assert stranger.post("/auth/token", json={**ANN, "password": "se\N{COMBINING ACUTE ACCENT}same"}).status_code == 201


@pytest.mark.parametrize(
    ("sent", "status"),
    [
        ({"json": {**ANN, "password": "wrong"}}, 401),
        ({"json": {**ANN, "username": "Ann"}}, 401),
        ({"json": {**ANN, "username": "a\0"}}, 401),
        ({"json": {**ANN, "password": ""}}, 400),
        ({"json": {"username": "ann"}}, 422),
        ({"json": []}, 422),
        ({"content": b"\xff", "headers": {"content-type": "application/json"}}, 422),
        ({"content": "ann"}, 415),
        ({"json": {**ANN, "password": "x" * 20_000}}, 413),
    ],
)
def test_anything_else_gives_none(stranger, sent, status):
    reply = stranger.post("/auth/token", **sent)
    assert (reply.status_code, list(reply.json())) == (status, ["detail"])


def test_a_token_expires(stranger):
    stranger.app.state.guard.tokens.lifetime = timedelta(seconds=-1)
    reply = me(stranger, token_of(stranger))
    assert (reply.status_code, reply.json()) == (401, {"detail": "Token Expired"})


def test_only_our_own_signature_counts(stranger):
    claims = jwt.decode(token_of(stranger), options={"verify_signature": False})
    for token in ("nonsense", jwt.encode(claims, "k" * 32), jwt.encode(claims, None, "none")):
        assert me(stranger, token).json() == {"detail": "Invalid JWT token"}


def test_a_token_outlives_a_restart_but_not_a_new_key(store, stranger):
    token = token_of(stranger)
    assert me(client_for(store, None), token).status_code == 200
    store.settings = replace(store.settings, secret_key="another key, long enough")
    assert me(client_for(store, None), token).status_code == 403


def test_changes_to_a_user_hold_at_once(store, stranger):
    accounts.create_user(store, "bob", Role.ADMIN, "pw", by="test")
    headers = {"authorization": f"Bearer {(token := token_of(stranger))}"}
    accounts.set_role(store, "ann", Role.VIEWER, by="test")
    assert stranger.post(CHANGE, json=POOL, headers=headers).json() == {"detail": "Forbidden"}
    accounts.reset_password(store, "ann", ANN["password"], by="test")
    assert me(stranger, token).status_code == 403
    token = token_of(stranger)
    accounts.delete_user(store, "ann", by="test")
    accounts.create_user(store, "ann", Role.ADMIN, "someone else's", by="test")
    assert me(stranger, token).status_code == 403


def test_logging_out_ends_that_token_alone(browser):
    cookie, other = browser.cookies["_token"], token_of(browser)
    for headers in ({"sec-fetch-site": "cross-site"}, {}):
        assert browser.get("/api/v2/auth/logout", headers=headers).status_code == 403
    assert me(browser, cookie).status_code == 200
    assert (
        browser.get("/api/v2/auth/logout", headers={"referer": "http://testserver/dags"}).headers["location"]
        == "/auth/login"
    )
    assert "_token" not in browser.cookies
    assert (me(browser, cookie).status_code, me(browser, other).status_code) == (403, 200)


def test_scripts_cannot_read_the_cookie(stranger):
    flags = stranger.post("https://testserver/auth/login", data=ANN).headers["set-cookie"].split("; ")
    assert {"HttpOnly", "SameSite=lax", "Secure"} <= set(flags)


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        (OWN_PAGE, 201),
        ({"sec-fetch-site": "same-origin", "origin": "https://name.at.the.proxy"}, 201),
        ({"origin": "http://other.example"}, 403),
        ({"origin": "http://testserver:8000"}, 403),
        ({"origin": "null"}, 403),
        ({"origin": "http://["}, 403),
        ({"sec-fetch-site": "same-site", **OWN_PAGE}, 403),
        ({}, 403),
    ],
)
def test_the_cookie_changes_things_only_from_our_own_pages(browser, headers, status):
    assert browser.post(CHANGE, json=POOL, headers=headers).status_code == status
    assert browser.get(f"{CHANGE}/small").status_code == (200 if status == 201 else 404)


def test_another_site_cannot_log_someone_in(stranger):
    assert stranger.post("/auth/login", data=ANN, headers={"origin": "http://other.example"}).status_code == 403
    assert not stranger.cookies


@pytest.mark.parametrize("target", ["/dags/a?b=c", "http://testserver/dags/a?b=c"])
def test_a_login_leads_back_to_the_page_that_was_wanted(stranger, target):
    form = stranger.get("/api/v2/auth/login", params={"next": target}).headers["location"]
    assert stranger.post(form, data=ANN).headers["location"] == "/dags/a?b=c"


@pytest.mark.parametrize(
    "target", ["http://x.example", "//x.example", "/\\x.example", "/\t/x.example", "http://testserver//x.example"]
)
def test_and_never_to_another_site(stranger, target):
    assert stranger.get("/api/v2/auth/login", params={"next": target}).status_code == 400
    assert stranger.post("/auth/login", params={"next": target}, data=ANN).status_code == 400


def test_the_login_page_shows_a_name_as_text(stranger):
    reply = stranger.post("/auth/login", data={"username": '"><b>', "password": "x"})
    assert (reply.status_code, "Invalid credentials" in reply.text, "<b>" in reply.text) == (401, True, False)


def test_after_five_failures_even_the_right_password_must_wait(stranger):
    stranger.app.state.guard._throttle = throttle.Throttle(clock=lambda: 0)
    for _ in range(5):
        assert stranger.post("/auth/token", json={**ANN, "password": "guess"}).status_code == 401
    reply = stranger.post("/auth/token", json=ANN)
    assert (reply.status_code, reply.headers["retry-after"]) == (429, "1")
    assert stranger.post("/auth/login", data=ANN).status_code == 429
    assert stranger.get("/metrics", auth=("ann", "guess")).status_code == 429


def test_the_wait_doubles_up_to_a_minute_and_a_success_ends_it():
    now, waits = [0.0], []
    slowed = throttle.Throttle(lambda: now[0])
    while len(waits) < 8:
        if wait := guess(slowed, "here", "ann"):
            waits.append(wait)
            now[0] += wait
    assert waits == [1, 2, 4, 8, 16, 32, 60, 60]
    assert slowed.wait("there", "ann") == slowed.wait("here", "bob") == slowed.wait("here", "ann") == 0
    slowed.succeeded("here", "ann")
    slowed.failed("here", "ann")
    assert slowed.wait("here", "ann") == 0


@pytest.mark.parametrize("who", [lambda n: ("here", f"user{n}"), lambda n: (f"host{n}", "ann")])
def test_changing_name_or_address_does_not_help_for_long(who):
    slowed = throttle.Throttle(lambda: 0)
    assert [guess(slowed, *who(n)) for n in range(31)] == [0] * 30 + [1]


def test_good_logins_do_not_keep_old_failures_alive():
    now = [0]
    slowed = throttle.Throttle(lambda: now[0])
    for _ in range(40):
        slowed.failed("here", "ann")
    for now[0] in range(60, 200, 15):
        assert slowed.wait("here", "ann") == 0
        slowed.succeeded("here", "ann")


@pytest.mark.parametrize(("password", "statuses"), [(ANN["password"], [201] * 8), ("guess", [401] * 5 + [429] * 3)])
def test_parallel_logins_count_as_they_would_in_turn(stranger, password, statuses):
    stranger.app.state.guard._throttle = throttle.Throttle(clock=lambda: 0)
    with stranger, ThreadPoolExecutor(8) as pool:
        replies = pool.map(lambda _: stranger.post("/auth/token", json={**ANN, "password": password}), range(8))
        assert sorted(reply.status_code for reply in replies) == statuses


def test_a_password_opens_the_metrics_and_nothing_else(stranger):
    account = tuple(ANN.values())
    assert stranger.get("/metrics", auth=account).status_code == 200
    assert stranger.get("/api/v2/dags", auth=account).status_code == 401


def test_a_large_request_is_refused_with_or_without_a_length(store, monkeypatch):
    monkeypatch.setattr(limits, "REQUEST_BYTES", 100)
    client = client_for(store)
    for content in (b" " * 101, iter([b" " * 60] * 2)):
        reply = client.post(CHANGE, content=content, headers={"content-type": "application/json"})
        assert (reply.status_code, "100 bytes" in reply.text) == (413, True)


@pytest.mark.parametrize("path", ["/static/..%2f..%2f__init__.py", "/static/%2fetc%2fpasswd", "/static/a%00"])
def test_only_the_uis_own_files_are_served(stranger, path):
    assert stranger.get("/static/pin_32.png").status_code == 200
    assert stranger.get(path).status_code in (400, 404)
