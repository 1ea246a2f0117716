"""A real `verdag serve --executor celery`, with its Redis and workers."""

import contextlib
import subprocess
import tempfile
from pathlib import Path

import psutil

from tests.support.cli import VERDAG
from tests.support.redis import Redis
from tests.support.server import DEADLINE, Server

TOKEN = "a worker token for tests"
DIRECT = {"NO_PROXY": "127.0.0.1", "no_proxy": "127.0.0.1"}
_SERVERS_ALONE = ("VERDAG_DATABASE_URL", "VERDAG_SECRET_KEY", "VERDAG_ADMIN_PASSWORD")


class Worker:
    """Use it in a `with` block. It has the server's variables without its credentials, and a home of its own."""

    def __init__(self, server, *arguments, env=None):
        self.arguments = list(map(str, arguments))
        self.env = {name: value for name, value in server.env.items() if name not in _SERVERS_ALONE}
        self.env |= {"VERDAG_SERVER_URL": server.url, **(env or {})}
        self._server = server
        self._descendants = []

    def __enter__(self):
        self._folder = tempfile.TemporaryDirectory(prefix="verdag-worker-")
        self._log = Path(self._folder.name) / "log"
        self.env["VERDAG_HOME"] = str(self._log.with_name("home"))
        self.start(wait=False)
        return self

    def __exit__(self, *_):
        self.kill()
        for process in self._descendants:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
        psutil.wait_procs(self._descendants, timeout=1)
        self._folder.cleanup()

    @property
    def log(self):
        return self._log.read_text()

    def start(self, *, wait=True):
        with self._log.open("a") as log:
            self._earlier = len(self.log)
            command = [*VERDAG, "worker", *self.arguments]
            self.process = subprocess.Popen(command, env=self.env, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        if wait:
            self.wait_until_ready()

    def wait_until_ready(self):
        def ready():
            assert self.process.poll() is None, self.log
            return "Taking attempts" in self.log[self._earlier :]

        self._server.wait_for(ready, "a worker")

    def kill(self):
        """kill -9, of the worker alone. Gives the processes that it leaves behind."""
        orphans = []
        if self.process.poll() is None:
            with contextlib.suppress(psutil.NoSuchProcess):
                orphans = psutil.Process(self.process.pid).children(recursive=True)
        self._descendants += orphans
        self.process.kill()
        self.process.wait()
        return orphans

    def restart(self, *, wait=True):
        self.kill()
        self.start(wait=wait)

    def stop(self):
        """SIGTERM. Gives its exit status."""
        self.process.terminate()
        return self.process.wait(DEADLINE)


@contextlib.contextmanager
def celery_server(dags, *arguments, home=None, env=None, workers=2, worker_arguments=()):
    """Yields the `Server`, with `.redis` and `.workers`, once they all take work."""
    with contextlib.ExitStack() as stack:
        redis = stack.enter_context(Redis())
        env = {"VERDAG_BROKER_URL": redis.url, "VERDAG_WORKER_TOKEN": TOKEN, **DIRECT, **(env or {})}
        server = stack.enter_context(Server(dags, "--executor", "celery", *arguments, home=home, env=env))
        server.redis = redis
        server.workers = [stack.enter_context(Worker(server, *worker_arguments)) for _ in range(workers)]
        for worker in server.workers:
            worker.wait_until_ready()
        yield server
