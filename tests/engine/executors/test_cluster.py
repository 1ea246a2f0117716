"""Answers that a real API server cannot be made to give: those of a proxy before it, and of a failing etcd."""

import http.server
import json
import threading

import pytest

from tests.support.services import wait_for
from verdag.engine.executors.kubernetes import cluster as cluster_module
from verdag.engine.executors.kubernetes.cluster import Cluster, ClusterAway, PodRefused, RefusedForNow
from verdag.settings import load_settings

SILENCE, HANG_UP = "silence", "hang up"


def status(code, message, reason=""):
    return code, json.dumps({"kind": "Status", "code": code, "message": message, "reason": reason})


@pytest.fixture
def answering(tmp_path, monkeypatch):
    """Gives a `Cluster` whose requests get these answers in turn."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    answers, over = [], threading.Event()

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.rfile.read(int(self.headers.get("content-length", 0)))
            answer = answers.pop(0) if answers else SILENCE
            if answer == SILENCE:
                over.wait()
            elif answer != HANG_UP:
                self.send_response_only(answer[0])
                self.send_header("retry-after", "7" if answer[0] == 503 else "soon")
                self.end_headers()
                self.wfile.write(answer[1].encode())

        def do_POST(self):
            self.do_GET()

        def do_DELETE(self):
            self.do_GET()

    def make(*these):
        answers.extend(these)
        config = {
            "current-context": "test",
            "contexts": [{"name": "test", "context": {"cluster": "test"}}],
            "clusters": [{"name": "test", "cluster": {"server": f"http://127.0.0.1:{server.server_port}"}}],
        }
        (tmp_path / "kubeconfig").write_text(json.dumps(config))
        return Cluster(load_settings(kubeconfig=tmp_path / "kubeconfig"), "")

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield make
        over.set()
        server.shutdown()


@pytest.mark.parametrize(
    ("answer", "kind"),
    [
        (SILENCE, ClusterAway),
        (HANG_UP, ClusterAway),
        ((502, "<html>Bad gateway</html>"), ClusterAway),
        ((503, ""), ClusterAway),
        (status(504, "Timeout: request did not complete within the allotted timeout", "Timeout"), ClusterAway),
        (status(500, "etcdserver: request timed out"), ClusterAway),
        (status(401, "Unauthorized", "Unauthorized"), ClusterAway),
        ((500, "[]"), RefusedForNow),
        ((413, "<html>Too large</html>"), PodRefused),
    ],
)
def test_a_failed_request_says_whether_the_pod_is_to_blame(answering, monkeypatch, answer, kind):
    if answer == SILENCE:
        monkeypatch.setattr(cluster_module, "TIMEOUT", (5, 0.1))
    cluster = answering(answer, answer)
    with pytest.raises(kind) as failure:
        cluster.create({"spec": {}})
    assert failure.value.retry_after == (7 if answer[0] == 503 else 0)
    with pytest.raises(kind):
        cluster.delete("name", "uid")


def test_following_outlasts_any_answer(answering, monkeypatch):
    monkeypatch.setattr(cluster_module, "RETRY_SECONDS", 0)
    listing = 200, json.dumps({"items": [], "metadata": {"resourceVersion": "1"}})
    failed = 200, json.dumps({"type": "ERROR", "object": {"code": 500, "message": "etcd is away"}})
    bad = [(200, "<html>Log in</html>"), (200, "{}"), (200, "null"), (429, ""), status(410, "old"), HANG_UP]
    watches = [answer for each in [*bad, failed] for answer in (listing, each)]
    cluster = answering(*bad, *watches, listing, (200, json.dumps({"type": "DELETED", "object": {"a": 1}})))
    changes, stop = [], threading.Event()

    def changed(*change):
        stop.set()
        changes.append(change)

    threading.Thread(target=cluster.follow, args=(lambda _: None, changed, stop), daemon=True).start()
    assert wait_for(lambda: changes) == [({"a": 1}, True)]
