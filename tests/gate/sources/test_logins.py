"""Each way into an Airflow, against a mock on loopback that behaves as the service's docs say."""

import base64
import json
import shlex
import ssl
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs

import psutil
import pytest

from tests.gate.faulty_airflow import TOKEN
from tests.gate.lab import REPAIRED, decided
from tests.support.services import wait_for
from verdag.core.model.errors import InvalidInput
from verdag.gate.sources.replies import Lasting, Refused, Unreadable
from verdag.gate.sources.rest_client import RestClient
from verdag.settings import load_settings
from verdag.verdicts import judge_run

ROOTS = {"2.11.0": "/api/v1", "3.1.3": "/api/v2"}
ACCOUNT = {"username": "zoë", "password": "a:pass word"}
SIGN_IN = (302, "", {"Location": "https://sso.example.com/login?code=one-time-code"})


class Service(ThreadingHTTPServer):
    """`admitted` is the header that lets a request in, and `refusal` is what any other request gets."""

    def __init__(self, version):
        super().__init__(("127.0.0.1", 0), Handler)
        self.version, self.root, self.prefix = version, ROOTS[version], ""
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.admitted, self.refusal = ("Authorization", "Bearer token-number-1"), (401, {})
        self.behind_a_proxy, self.routes, self.requests = False, {}, []

    def answer(self, path, headers, body):
        self.requests.append(path)
        if not path.startswith(f"{self.prefix}/"):
            return 404, "Not Found"
        path, admitted = path.removeprefix(self.prefix), headers.get(self.admitted[0]) == self.admitted[1]
        if path in self.routes:
            return self.routes[path](body)
        if self.behind_a_proxy and not admitted:
            return self.refusal
        if path == f"{self.root}/version":
            return 200, {"version": self.version}
        if path.startswith(self.root):
            return (200, {"dags": []}) if admitted else self.refusal
        return 404, "Not Found"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        status, body, *more = self.server.answer(self.path, self.headers, sent)
        content = json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(content), **(more[0] if more else {})}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    do_POST = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def stack(monkeypatch):
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def serve(stack):
    def start(version="3.1.3", tls=None, **traits):
        service = stack.enter_context(Service(version))
        vars(service).update(traits)
        if tls:
            service.socket = tls.wrap_socket(service.socket, server_side=True)
            service.url = service.url.replace("http", "https")
        threading.Thread(target=service.serve_forever, args=[0.01], daemon=True).start()
        stack.callback(service.shutdown)
        return service

    return start


@pytest.fixture
def connect(stack):
    def client(url, timeout=60, **settings):
        variables = {f"VERDAG_AIRFLOW_{name.upper()}": str(value) for name, value in settings.items()}
        return stack.enter_context(closing(RestClient(url, load_settings(variables), timeout)))

    return client


class Command:
    """Prints `token-number-N` at its Nth run."""

    def __init__(self, folder):
        self._log = folder / "runs of the command"
        self._log.touch()
        script = 'echo >> "$0"; echo a-secret-warning >&2; echo "token-number-$(($(wc -l < "$0")))"'
        self.text = shlex.join(["sh", "-c", script, str(self._log)])

    @property
    def runs(self):
        return len(self._log.read_text())


@pytest.fixture
def command(tmp_path):
    return Command(tmp_path)


def dags(client):
    return client.call("GET", f"{client.api().root}/dags")


@pytest.mark.parametrize("version", ROOTS)
@pytest.mark.parametrize("pasted", ["", "/", "/home", "/api/v1", "/api/v2/", "?orgId=org_1"])
def test_astro_has_a_path_prefix_and_takes_a_token(serve, connect, version, pasted):
    service = serve(version, prefix="/d1x2y3z", behind_a_proxy=True, refusal=SIGN_IN)
    client = connect(f"{service.url}/d1x2y3z{pasted}", token="token-number-1")
    assert (client.url, client.api()) == (f"{service.url}/d1x2y3z", (service.root, version))
    assert dags(client).status == 200
    assert service.requests.count(f"/d1x2y3z{service.root}/version") == 1


@pytest.mark.parametrize("version", ROOTS)
@pytest.mark.parametrize("refusal", [(401, {}), (403, {}), SIGN_IN])
def test_composer_takes_the_token_of_a_command_and_a_new_one_later(serve, connect, command, version, refusal):
    service = serve(version, behind_a_proxy=True, refusal=refusal)
    client = connect(service.url, token_command=command.text)
    with ThreadPoolExecutor(8) as threads:
        for number in (1, 2):
            service.admitted = ("Authorization", f"Bearer token-number-{number}")
            assert {reply.status for reply in threads.map(dags, [client] * 16)} == {200}
            assert command.runs == number
    assert client.secrets == ["token-number-1", "token-number-2"]


@pytest.mark.parametrize("behind_a_proxy", [False, True])
@pytest.mark.parametrize(
    ("version", "login", "cookie", "header"),
    [
        ("2.11.0", "/aws_mwaa/login", "session", ("Cookie", "session={}")),
        ("3.1.3", "/pluginsv2/aws_mwaa/login", "_token", ("Authorization", "Bearer {}")),
    ],
)
def test_mwaa_trades_a_web_login_token(serve, connect, command, version, login, cookie, header, behind_a_proxy):
    def log_in(form):
        if parse_qs(form) != {"token": [f"token-number-{command.runs}"]}:
            return 403, {}
        service.admitted = (header[0], header[1].format(session := f"a-session-{command.runs}"))
        return 302, "", {"Location": "/home", "Set-Cookie": f"{cookie}={session}; Secure; HttpOnly; Path=/"}

    service = serve(version, routes={login: log_in}, behind_a_proxy=behind_a_proxy)
    client = connect(service.url, token_command=command.text, token_type="mwaa")
    assert dags(client).status == 200
    service.admitted = ("Cookie", "the session ran out")
    assert dags(client).status == 200
    assert f"a-session-{command.runs}" in client.secrets
    service.admitted, service.routes[login] = ("Cookie", "none"), lambda form: (403, form)
    assert (dags(client).status, dags(client).body) == (401, b"MWAA did not take the web login token")


@pytest.mark.parametrize("behind_a_proxy", [False, True])
def test_airflow_2_takes_a_password_with_each_request(serve, connect, behind_a_proxy):
    basic = base64.b64encode("zoë:a:pass word".encode()).decode()
    service = serve("2.11.0", admitted=("Authorization", f"Basic {basic}"), behind_a_proxy=behind_a_proxy)
    client = connect(service.url, **ACCOUNT)
    assert dags(client).status == 200
    assert basic in client.secrets
    service.admitted = ("Cookie", "only a session")
    assert "`[api] auth_backends`" in dags(client).text
    assert service.requests.count("/api/v1/dags") == 2


def test_what_a_user_may_not_see_costs_one_login(serve, connect, command):
    service = serve(routes={"/api/v2/eventLogs": lambda _: (403, {})})
    client = connect(service.url, token="an-old-token", token_command=command.text)
    assert {client.call("GET", "/api/v2/eventLogs").status for _ in range(5)} == {403}
    assert command.runs == 1


@pytest.mark.parametrize("version", ROOTS)
@pytest.mark.parametrize("status", [403, 404])
def test_a_server_may_hide_its_version(serve, connect, version, status):
    service = serve(version, routes={f"{ROOTS[version]}/version": lambda _: (status, {})})
    assert connect(service.url, token="token-number-1").api() == (service.root, None)


@pytest.mark.parametrize(
    ("traits", "kind", "cause"),
    [
        ({"prefix": "/airflow"}, Unreadable, "There is no Airflow at .* HTTP 404.* path prefix"),
        ({"refusal": (200, "<html>")}, Unreadable, "a page that is not Airflow's API"),
        ({"refusal": SIGN_IN}, Lasting, r"a redirect to https://sso.example.com/login\. If that is a login page"),
        ({"refusal": (401, {})}, Refused, "refused the login with HTTP 401"),
        ({"refusal": (503, {})}, Unreadable, "HTTP 503"),
    ],
)
def test_a_server_that_is_not_airflow_is_named_and_asked_again(serve, connect, traits, kind, cause):
    service = serve(behind_a_proxy=True, **traits)
    client = connect(service.url)
    with pytest.raises(Unreadable, match=cause) as raised:
        client.api()
    assert raised.type is kind
    service.prefix, service.behind_a_proxy = "", False
    assert client.api() == ("/api/v2", "3.1.3")


@pytest.mark.parametrize("wanted", [{"run_id": "nightly"}, {"run_id": "latest"}, {"logical_date": "2026-01-01"}])
@pytest.mark.parametrize(
    ("refusal", "given", "pending"),
    [
        ((302, "", {"Location": "/maintenance"}), {}, True),
        ((401, {}), {"token_command": "false"}, True),
        ((401, {}), {"token_command": "echo two words"}, False),
        ((308, "", {"Location": "https://airflow.example.com/"}), {}, False),
        (SIGN_IN, {}, False),
        (SIGN_IN, {"token_command": "echo a-token-of-another-server"}, False),
        (SIGN_IN, ACCOUNT, False),
    ],
)
def test_what_cannot_heal_is_not_waited_for(serve, wanted, refusal, given, pending):
    url = serve(behind_a_proxy=True, refusal=refusal).url
    verdict = judge_run(airflow_url=url, dag_id="orders", wait=0 if pending else 600, **wanted, **given)
    assert (verdict.decision, verdict.pending) == ("HOLD", pending)


@pytest.mark.parametrize(("status", "pending", "said"), [(503, True, "HTTP 503"), (403, False, "did not take")])
def test_the_login_of_the_other_api_does_not_hide_what_is_wrong(serve, command, status, pending, said):
    logins = {"/pluginsv2/aws_mwaa/login": lambda _: (404, {}), "/aws_mwaa/login": lambda _: (status, {})}
    url = serve("2.11.0", behind_a_proxy=True, routes=logins).url
    verdict = judge_run(airflow_url=url, dag_id="orders", run_id="r", token_command=command.text, token_type="mwaa")
    assert (verdict.pending, said in verdict.reasons[0]) == (pending, True)


def test_https_to_a_plain_port_is_not_waited_for(serve):
    assert not judge_run(airflow_url=serve().url.replace("http", "https"), dag_id="orders", run_id="latest").pending


@pytest.mark.parametrize("at_first", ["a maintenance page", "Airflow 2"])
def test_a_password_still_works_once_the_server_is_airflow_3(serve, connect, at_first):
    service = serve("2.11.0", behind_a_proxy=at_first != "Airflow 2", refusal=SIGN_IN)
    client = connect(service.url, **ACCOUNT)
    assert client.call("GET", "/api/v1/dags").status != 200
    service.version, service.root, service.behind_a_proxy = "3.1.3", "/api/v2", False
    service.routes["/auth/token"] = lambda _: (201, {"access_token": "token-number-1"})
    service.routes["/api/v1/dags"] = lambda _: (404, {"error": "/api/v1 has been removed in Airflow 3"})
    assert client.call("GET", "/api/v1/dags").status == 404
    assert (dags(client).status, client.api().version) == (200, "3.1.3")


def test_a_private_ca(serve, connect, tmp_path):
    certificate, key = tmp_path / "ca.pem", tmp_path / "key.pem"
    making = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=ca -addext"
    files = ["subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run(["openssl", *making.split(), *files], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    service = serve(tls=tls)
    assert dags(connect(service.url, ca_file=certificate, token="token-number-1")).status == 200
    with pytest.raises(Lasting, match="For a private CA, set VERDAG_AIRFLOW_CA_FILE"):
        connect(service.url).api()
    for wrong, cause in ((key, "holds no certificate"), (tmp_path / "missing.pem", "No such file")):
        with pytest.raises(InvalidInput, match=cause):
            connect(service.url, ca_file=wrong)


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("echo a-secret; echo a-secret >&2; exit 3", "ended with status 3"),
        ("true", "printed nothing"),
        ("echo a-secret; echo a-secret", "something other than one token"),
        ("yes a-secret", "printed more than 65,536 bytes"),
    ],
)
def test_a_token_command_that_fails_shows_nothing(serve, connect, capfd, script, cause):
    reply = dags(connect(serve().url, token_command=shlex.join(["sh", "-c", script])))
    assert reply.status is None
    assert cause in reply.text
    assert "a-secret" not in reply.text + "".join(capfd.readouterr())


def test_a_token_command_that_hangs_is_ended_with_its_children(serve, connect, tmp_path):
    script = shlex.join(["sh", "-c", 'sleep 600 & echo $! > "$0"; wait', str(tmp_path / "pid")])
    assert "did not end in 2 s" in dags(connect(serve().url, timeout=2, token_command=script)).text
    pid = int((tmp_path / "pid").read_text())
    wait_for(lambda: not psutil.pid_exists(pid) or psutil.Process(pid).status() == psutil.STATUS_ZOMBIE)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"token_command": "SECRET=a-secret get-token"}, "No shell is used"),
        ({"token_command": "echo 'a-secret"}, "Check its quotes"),
        ({"token_command": " "}, "not a program"),
        ({"token": "a-secret", "token_type": "mwaa"}, "Set VERDAG_AIRFLOW_TOKEN_COMMAND"),
    ],
)
def test_a_login_that_cannot_work_is_an_error(connect, settings, cause):
    with pytest.raises(InvalidInput, match=cause) as raised:
        connect("http://127.0.0.1:1", **settings)
    assert "a-secret" not in str(raised.value)


@pytest.mark.parametrize("instead", [401, 403, 404, 503])
def test_a_proxy_may_let_through_only_the_requests_for_a_run(cli, server, instead):
    server.fault(r"/version$|/dags\?|/api/v1/", lambda _: instead)
    gate = ["gate", "--manifest", REPAIRED, "--airflow-url", server.url]
    assert decided(cli(*gate, "--run-id", "healthy")) == ("ACCEPT", "")
    if instead in (401, 403):
        assert "has no run `nightly`" in decided(cli(*gate, "--run-id", "nightly"))[1]


def test_the_commands_take_a_token_command_and_no_bundle_holds_its_token(cli, server, monkeypatch, tmp_path):
    (tmp_path / "token").write_text(f"Bearer {TOKEN}\n")
    monkeypatch.setenv("VERDAG_AIRFLOW_PASSWORD", "wrong, and not used")
    monkeypatch.setenv("VERDAG_AIRFLOW_TOKEN_COMMAND", shlex.join(["cat", str(tmp_path / "token")]))
    server.fault("logs/", lambda body: body.update(content=[{"event": f"called with {TOKEN}"}]))
    run = ["--run-id", "healthy", "--airflow-url", f"{server.url}/home"]
    assert decided(cli("gate", "--manifest", REPAIRED, *run)) == ("ACCEPT", "")
    assert cli("collect", "--dag", "lab_repaired", *run, "--out", tmp_path / "bundle").returncode == 0
    kept = "".join(file.read_text() for file in (tmp_path / "bundle").rglob("*") if file.is_file())
    assert "called with" in kept
    assert TOKEN not in kept
