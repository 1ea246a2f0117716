"""A real `verdag serve` on a free loopback port."""

import contextlib
import os
import re
import signal
import subprocess
import tempfile
import time
import urllib.request
from pathlib import Path

import psutil

from tests.support.cli import VERDAG, verdag

DEADLINE = 180


class Server:
    """Use it in a `with` block. `arguments` are more flags, and `env` more variables.

    `home` is VERDAG_HOME unless given. It has `.url`, `.password` (admin's) and `.log`. A restart keeps the port.
    """

    password = "a password for tests"

    def __init__(self, dags, *arguments, home=None, env=None, port=0):
        self.arguments = ["--dags", dags, *arguments]
        self.port = port
        self.env = {**os.environ, "VERDAG_ADMIN_PASSWORD": self.password, **(env or {})}
        self.env["VERDAG_HOME"] = str(home or self.env["VERDAG_HOME"])
        self.process = None
        self._descendants = []

    def __enter__(self):
        self._folder = tempfile.TemporaryDirectory(prefix="verdag-serve-")
        self._log = Path(self._folder.name) / "log"
        try:
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        if self.process:
            self._note_descendants()
            self.process.terminate()
            with contextlib.suppress(subprocess.TimeoutExpired):
                self.process.wait(5)
            self.kill()
        for process in self._descendants:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
        self._folder.cleanup()

    @property
    def log(self):
        """All that it has written, over every start."""
        return self._log.read_text()

    def start(self):
        """Returns once the API answers. The DAGs may not all be there yet: see `wait_for_dags`."""
        with self._log.open("a") as log:
            earlier = len(self.log)
            command = [*VERDAG, "serve", *map(str, self.arguments), "--port", str(self.port)]
            self.process = subprocess.Popen(command, env=self.env, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        address = self.wait_for(lambda: re.search(r"http://[\d.]+:(\d+)", self.log[earlier:]), "its address")
        self.url, self.port = address[0], int(address[1])
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            direct.open(f"{self.url}/api/v2/monitor/health", timeout=DEADLINE).close()
        except OSError as error:
            raise AssertionError(f"the API does not answer: {error}\n{self.log}") from None

    def kill(self):
        """kill -9, of the server alone. Gives the processes that it leaves behind."""
        orphans = self._note_descendants()
        self.process.kill()
        self.process.wait()
        return orphans

    def restart(self):
        self.kill()
        self.start()

    def stop(self):
        """SIGTERM. Gives its exit status."""
        self._note_descendants()
        self.process.send_signal(signal.SIGTERM)
        return self.process.wait(DEADLINE)

    def cli(self, *arguments):
        """Another `verdag` command on the same database, which must succeed. Gives what it printed."""
        done = verdag(*arguments, env=self.env)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def store(self):
        """Its database, to use in a `with` block."""
        from verdag.engine.store.database import Store
        from verdag.settings import load_settings

        return Store.open(load_settings(self.env))

    def wait_for_dags(self, *dag_ids):
        from verdag.engine.store.dags import find_dag

        def all_found():
            with store.read() as tx:
                return all(find_dag(tx, dag_id) for dag_id in dag_ids)

        with self.store() as store:
            self.wait_for(all_found, f"the DAGs {dag_ids}")

    def wait_for_runs(self, dag_id, count=1):
        """Its runs, oldest first, once there are at least `count` and all have ended."""
        from tests.support.served import runs_of

        def ended():
            runs = runs_of(store, dag_id)
            return len(runs) >= count and all(run.decision for run in runs) and runs

        with self.store() as store:
            return self.wait_for(ended, f"{count} runs of {dag_id}")

    def wait_for(self, condition, what="the condition", deadline=DEADLINE):
        """The first true value of `condition()`. A failure shows the log."""
        end = time.monotonic() + deadline
        while not (value := condition()):
            assert self.process.poll() is None, f"the server ended before {what}\n{self.log}"
            assert time.monotonic() < end, f"waited {deadline} s for {what}\n{self.log}"
            time.sleep(0.05)
        return value

    def _note_descendants(self):
        found = []
        if self.process.poll() is None:
            with contextlib.suppress(psutil.NoSuchProcess):
                found = psutil.Process(self.process.pid).children(recursive=True)
        self._descendants += found
        return found
