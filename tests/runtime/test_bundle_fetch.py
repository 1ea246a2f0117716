"""Fetching a DAG bundle with its own class: the real git provider, on repositories of this machine."""

import asyncio
import base64
import functools
import json
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from msgspec.structs import replace

from tests.support.git import GIT, LOCAL, Repository
from verdag.core.model.dag_bundles import BundleConfig
from verdag.core.model.errors import VerdagError
from verdag.engine.agent import Runtime
from verdag.engine.store.database import Store
from verdag.engine.taskapi import TaskApi
from verdag.settings import load_settings

pytestmark = pytest.mark.slow

TOKEN = "a-token-for-this-test"
OWN_KIND = """
from airflow.dag_processing.bundles.base import BaseDagBundle

class Counting(BaseDagBundle):
    supports_versioning = True
    path = property(lambda self: self.base_dir / "files")

    def refresh(self):
        self.path.mkdir(parents=True, exist_ok=True)
        (self.path / f"{len(list(self.path.iterdir()))}.txt").touch()

    def get_current_version(self):
        return f"v{len(list(self.path.iterdir()))}"
"""


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    home = tmp_path_factory.mktemp("fetching")
    (home / "airflow" / "config").mkdir(parents=True)
    (home / "airflow" / "config" / "own_kind.py").write_text(OWN_KIND)
    with (
        pytest.MonkeyPatch.context() as patch,
        Store.open(load_settings(home=home)) as store,
        asyncio.Runner() as runner,
    ):
        for name, value in {
            "GIT_CONFIG_COUNT": "1",
            "GIT_CONFIG_KEY_0": "protocol.file.allow",  # for a submodule
            "GIT_CONFIG_VALUE_0": "always",
            "no_proxy": "127.0.0.1",
        }.items():
            patch.setenv(name, value)
        runtime = runner.run(Runtime(store.settings, TaskApi(store), compile_only=True).__aenter__())
        yield runtime, runner
        runner.run(runtime.__aexit__())


@pytest.fixture
def fetch(running, tmp_path):
    runtime, runner = running

    def call(classpath=GIT, storage="storage", team_name=None, **arguments):
        return runner.run(runtime.fetch_bundle(BundleConfig("b", classpath, arguments, team_name), tmp_path / storage))

    return call


@pytest.fixture
def connect(running, cli, monkeypatch):
    monkeypatch.setenv("VERDAG_HOME", str(running[0].settings.home))

    def add(name, **fields):
        cli("connections", "delete", name)
        done = cli("connections", "add", name, "--conn-json", json.dumps({"conn_type": "git", **fields}))
        assert done.returncode == 0, done.stderr

    return add


@pytest.fixture
def repo(tmp_path):
    repo = Repository(tmp_path / "repo")
    repo.first = repo.commit({"dags/a.py": "1", "docs/a.md": ""})
    return repo


@pytest.fixture
def host(repo):
    """It serves the repository over HTTP to whoever has the token, and hangs on request."""

    class Handler(SimpleHTTPRequestHandler):
        def do_GET(self):
            if "hangs" in self.path:
                self.connection.recv(1)  # until git is gone
                server.hung_up.set()
            elif base64.b64decode(self.headers.get("Authorization", "")[6:]).decode() == f"reader:{TOKEN}":
                super().do_GET()
            else:
                self.send_response(401)
                self.send_header("WWW-Authenticate", "Basic")
                self.end_headers()

        def log_message(self, *_):
            pass

    repo.git("update-server-info")
    with ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Handler, directory=repo.path)) as server:
        server.address, server.hung_up = f"127.0.0.1:{server.server_port}", threading.Event()
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def files(fetched):
    found = (path.relative_to(fetched.top) for path in Path(fetched.top).rglob("*") if path.is_file())
    return {str(path) for path in found if not any(part.startswith(".git") for part in path.parts)}


def test_a_branch_is_followed_through_a_force_push_and_a_tag_or_a_commit_stays(fetch, repo):
    link = "https://git.example.com/{version}/{subdir}"
    arguments = repo.arguments(subdir="dags/", refresh_interval=7, view_url_template=link)
    fetched = fetch(**arguments)
    assert (fetched.version, fetched.subdir, fetched.refresh_interval) == (repo.first, "dags", 7)
    assert fetched.url == f"https://git.example.com/{repo.first}/dags/"
    repo.git("tag", "--annotate", "--message", "The first", "v1")
    rewritten = repo.commit({"dags/a.py": "2"}, "--amend")
    fetched = fetch(**arguments)
    assert (fetched.version, Path(fetched.top, "dags/a.py").read_text()) == (rewritten, "2")
    for ref in ("v1", repo.first):
        fetched = fetch(storage=ref, **repo.arguments(tracking_ref=ref))
        assert (fetched.version, fetched.refresh_interval, fetched.url) == (repo.first, 300, None)


def test_a_sparse_checkout_and_submodules_bring_what_the_commit_has(fetch, repo, tmp_path):
    assert files(fetch(storage="sparse", **repo.arguments(sparse_dirs=["dags"]))) == {"dags/a.py"}
    library = Repository(tmp_path / "library")
    library.commit({"rates.py": ""})
    repo.git("submodule", "add", library.path, "dags/lib")
    repo.commit({})
    fetched = fetch(**repo.arguments(submodules=True, prune_dotgit_folder=False))
    assert files(fetched) == {"dags/a.py", "dags/lib/rates.py", "docs/a.md"}
    assert "`prune_dotgit_folder` has no effect" in fetched.warnings[0]
    repo.git("rm", "dags/lib")
    repo.commit({})
    assert files(fetch(**repo.arguments(submodules=True))) == {"dags/a.py", "docs/a.md"}


def test_a_connection_gives_the_address_and_the_token_and_may_come_to_name_another_repository(
    fetch, connect, repo, host, tmp_path
):
    connect("git", host=f"http://{host.address}/.git", login="reader", password=TOKEN)
    assert fetch(git_conn_id="git", tracking_ref="main").version == repo.first
    other = Repository(tmp_path / "other")
    commit = other.commit({"b.py": ""})
    connect("git", host=str(other.path))
    assert fetch(git_conn_id="git", tracking_ref="main").version == commit


@pytest.mark.parametrize("login", ["reader:wr0ng%2Fs3cret@", "wr0ngs3cret@", ""])
def test_a_refused_login_says_so_without_the_credential(fetch, connect, host, login):
    connect("wrong", login="reader", password="wr0ngs3cret")
    with pytest.raises(VerdagError, match=r"Authentication failed|could not read Password") as failure:
        fetch(
            repo_url=f"http://{login}{host.address}/.git", tracking_ref="main", git_conn_id=None if login else "wrong"
        )
    assert "s3cret" not in str(failure.value)


def test_a_fetch_that_hangs_is_stopped_with_its_git(fetch, host, running, monkeypatch):
    processes = running[0]._processes
    monkeypatch.setattr(processes, "settings", replace(processes.settings, bundle_timeout=1.0))
    for seconds in (1, 4, 16, 64):  # a busy machine may not have started git by then
        processes.settings = replace(processes.settings, bundle_timeout=seconds)
        with pytest.raises(VerdagError, match=f"took more than {seconds} s.*VERDAG_BUNDLE_TIMEOUT"):
            fetch(repo_url=f"http://{host.address}/hangs", tracking_ref="main")
        if host.hung_up.wait(seconds):
            break
    assert host.hung_up.is_set()


def test_a_kind_of_ones_own_is_refreshed_by_its_class(fetch):
    assert [fetch("own_kind.Counting").version for _ in range(2)] == ["v1", "v2"]


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        ({"tracking_ref": "mian"}, "pathspec 'mian' did not match"),
        ({"subdir": "flows"}, "has no folder `flows`"),
        ({"subdir": "../.."}, "has no folder `../..`"),
        ({"classpath": "company.bundles.Ftp"}, "`company.bundles.Ftp` cannot be imported"),
        ({"classpath": "pathlib.Path"}, "`pathlib.Path` is not a kind of DAG bundle"),
        ({"classpath": LOCAL}, "unexpected keyword argument 'repo_url'"),
        ({"team_name": "sales"}, "`team_name` is not supported"),
        ({"repo_url": None, "git_conn_id": "absent"}, "`absent` isn't defined"),
    ],
)
def test_what_is_wrong_is_named(fetch, repo, wrong, message):
    with pytest.raises(VerdagError, match=message):
        fetch(**repo.arguments(**wrong))
