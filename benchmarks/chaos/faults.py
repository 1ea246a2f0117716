"""Each kind of installation, with the faults that can befall it."""

import io
import tempfile
import time
from contextlib import ExitStack, contextmanager, redirect_stdout, suppress
from pathlib import Path

import psutil

from benchmarks.driving import family
from tests.engine.executors.test_kubernetes import serving
from tests.support.celery import celery_server
from tests.support.kubernetes import ApiServer
from tests.support.postgres import Postgres
from tests.support.server import Server

DAGS = Path(__file__).parent.parent / "dags"
LEASE = 2
QUICK = {
    "VERDAG_LEASE": str(LEASE),
    "VERDAG_DRAIN_TIMEOUT": "0.5",
    "VERDAG_HEARTBEAT_TIMEOUT": "20",
    "VERDAG_QUEUED_TIMEOUT": "60",
    "VERDAG_PARALLELISM": "8",
    "VERDAG_SECRET_KEY": "shared by the servers",
}


class Installation(ExitStack):
    """`harmless` faults may cost no work at all. The `deadly` ones may kill tasks."""

    def __init__(self, rng):
        super().__init__()
        self.rng, self.servers, self.env = rng, [], dict(QUICK)
        self.harmless = {
            "kill -9 of a server": lambda: self.rng.choice(self.servers).restart(),
            "SIGTERM of a server": self.redeploy,
            "a frozen server": lambda: self.freeze(family(self.rng.choice(self.servers).process.pid)[:1]),
            "a frozen process below": lambda: self.freeze([self.one_below()]),
        }
        self.deadly = {"kill -9 of a process below": self.kill_below}
        self._seen = []

    def folder(self):
        return Path(self.enter_context(tempfile.TemporaryDirectory()))

    def tops(self):
        return [server.process.pid for server in self.servers]

    def a_while(self):
        """Often longer than a lease."""
        time.sleep(self.rng.uniform(0.3, 2 * LEASE))

    def redeploy(self):
        server = self.rng.choice(self.servers)
        assert server.stop() == 0, "a server failed at SIGTERM"
        server.start()

    def freeze(self, processes):
        with ExitStack() as frozen:
            for process in processes:
                with suppress(psutil.NoSuchProcess):
                    process.suspend()
                    frozen.callback(_resume, process)
            self.a_while()

    def one_below(self):
        """A process under a server, a worker or a pod, also an earlier one: the API, an agent, a parent or a task."""
        while True:
            living = (each.pid for each in self._seen if each.is_running())
            self._seen = list(dict.fromkeys(family(*(tops := self.tops()), *living)))
            if below := [each for each in self._seen if each.pid not in tops]:
                return self.rng.choice(below)
            time.sleep(0.1)

    def kill_below(self):
        with suppress(psutil.NoSuchProcess):
            self.one_below().kill()

    def use_postgres(self):
        postgres = self.enter_context(Postgres())
        self.env["VERDAG_DATABASE_URL"] = postgres.url()

        def turn_read_only():
            postgres.set_read_only(True)
            self.a_while()
            postgres.set_read_only(False)

        def freeze():
            with postgres.frozen():
                self.a_while()

        self.harmless |= {
            "kill -9 of PostgreSQL": postgres.crash,
            "read-only PostgreSQL": turn_read_only,
            "frozen PostgreSQL": freeze,
            "cut connections": postgres.cut_connections,
        }


def _resume(process):
    with suppress(psutil.NoSuchProcess):
        process.resume()


@contextmanager
def sqlite(rng):
    with Installation(rng) as site:
        site.servers.append(site.enter_context(Server(DAGS, home=site.folder(), env=site.env)))
        yield site


@contextmanager
def two_servers(rng):
    with Installation(rng) as site:
        site.use_postgres()
        site.servers += [site.enter_context(Server(DAGS, home=site.folder(), env=site.env)) for _ in range(2)]
        yield site


@contextmanager
def celery(rng):
    with Installation(rng) as site:
        site.use_postgres()
        server = site.enter_context(celery_server(DAGS, home=site.folder(), env=site.env))
        site.servers.append(server)
        site.tops = lambda: [each.process.pid for each in (server, *server.workers)]

        def stop_a_worker():
            worker = rng.choice(server.workers)
            worker.wait_until_ready()
            worker.stop()
            worker.start(wait=False)

        site.harmless["a frozen worker"] = lambda: site.freeze(family(rng.choice(server.workers).process.pid))
        site.deadly["kill -9 of a worker"] = lambda: rng.choice(server.workers).restart(wait=False)
        site.deadly["SIGTERM of a worker"] = stop_a_worker
        yield site


@contextmanager
def kubernetes(rng):
    with Installation(rng) as site:
        site.use_postgres()
        api = site.enter_context(ApiServer())
        env = site.env | {"VERDAG_KUBERNETES_POOL_SIZE": "2"}
        at_the_end = site.enter_context(ExitStack())
        driver = site.enter_context(serving(api, DAGS, site.folder(), env=env))
        site.callback(at_the_end.enter_context, redirect_stdout(io.StringIO()))  # the kubelet prints every pod's output
        kubelet = driver.kubelet
        site.servers.append(driver.server)
        site.tops = lambda: [driver.server.process.pid, *(each.pid for each in list(kubelet.processes.values()))]

        def a_pod():
            return rng.choice(driver.server.wait_for(lambda: list(kubelet.processes.values()), "a pod"))

        def to_a_pod(act):
            with suppress(KeyError):  # it has ended meanwhile
                act(a_pod().pod)

        def evict(pod):
            api.http.delete(f"/api/v1/namespaces/{pod['metadata']['namespace']}/pods/{pod['metadata']['name']}")

        site.harmless["a frozen pod"] = lambda: site.freeze(family(a_pod().pid))
        site.harmless["frozen Kubernetes"] = lambda: site.freeze(
            [each for each in psutil.Process().children() if each.name() == "kube-apiserver"]
        )
        site.deadly["kill -9 of a pod"] = lambda: to_a_pod(kubelet.kill)
        site.deadly["a deleted pod"] = lambda: to_a_pod(evict)
        yield site


INSTALLATIONS = {each.__name__: each for each in (sqlite, two_servers, celery, kubernetes)}
