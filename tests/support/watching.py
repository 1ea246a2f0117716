"""A `verdag watch` in a process of its own, with metrics."""

import json
import re
import subprocess
import time

import httpx

from tests.support.cli import VERDAG, verdag

DEADLINE = 300


class Watch:
    """Use it in a `with` block, which begins once it watches. Its output goes to files in `folder`."""

    def __init__(self, folder, *flags):
        self._out, self._log = folder / "watch.out", folder / "watch.log"
        self._command = [*VERDAG, "watch", "--json", "--interval", "0.3", "--metrics-port", "0", *flags]

    def __enter__(self):
        with self._out.open("w") as out, self._log.open("w") as log:
            self.process = subprocess.Popen(self._command, stdin=subprocess.DEVNULL, stdout=out, stderr=log)
        try:
            self.wait_for(lambda: "Watching" in self.log)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()

    @property
    def log(self):
        return self._log.read_text()

    @property
    def notices(self):
        return list(map(json.loads, self._out.read_text().split("\n")[:-1]))

    def metric(self, series):
        text = httpx.get(re.search(r"http\S+/metrics", self.log)[0], trust_env=False, timeout=DEADLINE).text
        found = re.search(rf"^verdag_watch_{re.escape(series)} (.*)", text, re.MULTILINE)
        return found and float(found[1])

    def wait_for(self, condition):
        deadline = time.monotonic() + DEADLINE
        while not condition():
            assert self.process.poll() is None, self.log
            assert time.monotonic() < deadline, self.log
            time.sleep(0.1)

    def stop(self):
        """SIGTERM. Gives its exit status."""
        self.process.terminate()
        return self.process.wait(DEADLINE)


def follow_one_run(api, source, folder):
    """The same story on any server that has tests/airflows/dags/watched.py. `api` is a client below its root."""
    flags, run = [*source, "--dag", "watched", "--note"], "/dags/watched/dagRuns/followed"

    def send(method, path, **body):
        reply = api.request(method, path, json=body)
        assert reply.is_success, reply.text

    def note():
        return api.get(run).json()["note"]

    def told(watch):
        return [(notice["event"], notice["decision"]) for notice in watch.notices]

    with Watch(folder, *flags) as first:
        send("PATCH", "/dags/watched", is_paused=False)
        new = {"dag_run_id": "followed", "conf": {"needs": str(folder / "input")}, "note": "Ada is on it."}
        send("POST", "/dags/watched/dagRuns", logical_date="2024-01-01T00:00:00Z", **new)
        first.wait_for(lambda: "REPAIR" in note() and first.notices)
        assert note().startswith("Ada is on it.\n\n[verdag watch] ")
        assert "`load`" in first.notices[0]["reasons"][0]
        assert first.metric('false_greens{dag_id="watched"}') == 1
        first.wait_for(lambda: first.metric('waiting_notices{channel="stdout"}') == 0)
    assert told(first) == [("run_not_accepted", "REPAIR")]

    with Watch(folder, *flags) as second:  # the first got kill -9
        second.wait_for(lambda: second.metric("up") and second.metric("sweep_up"))
        (folder / "input").touch()
        send("POST", f"{run}/clear", dry_run=False)
        second.wait_for(lambda: "Accepted" in note() and second.notices)
        assert told(second) == [("run_accepted", "ACCEPT")]
        # Neither note passes for a person's mark.
        assert verdag("audit", *source, "--dag", "watched").returncode == 0
        send(
            "PATCH",
            f"{run}/taskInstances/load",
            new_state="failed",
            **{"dry_run": False} if "/v1" in str(api.base_url) else {},
        )
        second.wait_for(lambda: "REPAIR" in note() and len(second.notices) > 1)
        assert second.stop() == 0
    assert told(second)[1:] == [("run_not_accepted", "REPAIR")]
    assert note().count("[verdag watch]") == 1
