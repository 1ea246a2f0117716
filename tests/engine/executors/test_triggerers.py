"""Where triggers, watchers and callbacks run, and what a lost process does to them. All is real but the kubelet."""

import shutil
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil
import pytest

from tests.engine.executors.driving import PATIENT, Driver
from tests.engine.executors.test_kubernetes import serving
from tests.support.celery import TOKEN, Worker, celery_server
from tests.support.server import Server
from tests.support.services import require, wait_for
from verdag.engine import operations
from verdag.engine.store import callbacks

DAGS = Path(__file__).parent / "dags" / "placed"


class Notes:
    def __init__(self, folder):
        self.folder, self.path = folder, folder / "notes"
        self.path.touch()
        self.env = {"NOTES": str(self.path), "PLACE": "server"}
        self.server = None

    def of(self, start=""):
        return [line for line in self.path.read_text().splitlines() if line.startswith(start)]

    def wait(self, start, count=1):
        self.server.wait_for(lambda: len(self.of(start)) >= count, f"{count} of `{start}`")
        return self.of(start)

    def flag(self, name):
        (self.folder / name).touch()


def callbacks_of(driver, run, kind="dag_or_task"):
    with driver.store.read() as tx:
        return callbacks.of_run(tx, run.key, kind)


def ended_callback(driver, run):
    return driver.server.wait_for(lambda: [each for each in callbacks_of(driver, run) if each.end_date], "its end")[0]


def set_paused(driver, dag_id, paused):
    with operations.begin(driver.store, "someone") as op:
        operations.set_paused(op, dag_id, paused)


def run_every_kind(driver, notes, name):
    """Gives the places in which they ran."""
    driver.server.wait_for_dags("watched")
    set_paused(driver, "watched", False)
    late, dies = driver.trigger("late", name=name), driver.trigger("dies")
    for start in (f"{name} began", "deadline missed", "watcher began"):
        notes.wait(start)
    notes.flag(name)
    notes.flag("watcher")
    assert driver.ended(late).state == "success"
    assert driver.server.wait_for_runs("watched")[0].state == "success"
    for start, count in {"dies called back": 2, "dies heard to fail": 1, "watched heard to change": 1}.items():
        assert len(notes.wait(start, count)) == count
    driver.server.wait_for(lambda: driver.log(dies, "die").count("the callback speaks") == 2, "the callbacks' log")
    assert f"{name} waits on" in driver.log(late, "wait")
    driver.server.wait_for(lambda: "Watcher `flag`: watcher waits on" in driver.server.log, "the watcher's log")
    return {line.rpartition(" on ")[2] for line in notes.of() if " try " not in line and " resumed " not in line}


@pytest.mark.service
class TestCelery:
    @pytest.fixture(scope="class")
    @classmethod
    def notes(cls, tmp_path_factory):
        return Notes(tmp_path_factory.mktemp("notes"))

    @pytest.fixture(scope="class")
    @classmethod
    def driver(cls, postgres, notes, tmp_path_factory):
        require(shutil.which("redis-server"), "Redis")
        env = PATIENT | notes.env | {"VERDAG_DATABASE_URL": postgres.new_database(), "VERDAG_SECRET_KEY": "a" * 32}
        env |= {"VERDAG_TRIGGERS_AND_CALLBACKS": "workers", "VERDAG_HEARTBEAT_TIMEOUT": "6"}
        with ExitStack() as stack:
            server = stack.enter_context(celery_server(DAGS, home=tmp_path_factory.mktemp("home"), env=env, workers=0))
            server.worker = stack.enter_context(Worker(server, "--concurrency", "1", env={"PLACE": "first"}))
            notes.server, driver = server, Driver(server, stack.enter_context(server.store()))
            server.cli("variables", "set", "greeting", "hello")
            yield driver
        assert not [line for line in notes.of() if line.endswith("on server")]

    def test_every_kind_runs_on_a_worker_without_its_only_slot(self, driver, notes):
        assert run_every_kind(driver, notes, "a") == {"first"}
        assert notes.of("a resumed") == ["a resumed with hello on first"]
        assert notes.of("dies called back") == ["dies called back with hello on first"] * 2

    def test_a_clear_reaches_the_trigger_before_the_next_try_begins(self, driver, notes):
        run = driver.trigger("defers", name="b")
        notes.wait("b began")
        driver.clear(run)
        seen = [line.removesuffix(" on first") for line in notes.wait("b ", 5)]
        assert seen == ["b try 1", "b began", "b killed with hello", "b try 2", "b began"]
        notes.flag("b")
        assert driver.ended(run).state == "success"

    def test_a_killed_workers_triggers_run_elsewhere_and_its_callback_is_not_repeated(self, driver, notes):
        server = driver.server
        run, calling = driver.trigger("defers", name="c"), driver.trigger("slow_callback", name="d")
        notes.wait("c began")
        notes.wait("d began")
        server.worker.kill()
        with Worker(server, env={"PLACE": "second"}) as second:
            assert notes.wait("c began", 2) == ["c began on first", "c began on second"]
            notes.wait("watcher began on second")
            assert "lost after it began" in ended_callback(driver, calling).detail
            set_paused(driver, "watched", True)
            notes.wait("watcher killed with hello on second")

            assert second.stop() == 0
            server.wait_for(lambda: "waits for a triggerer" in server.cli("explain", "defers", run.run_id), "a reason")
        notes.flag("c")
        server.worker.start()
        assert driver.ended(run).state == "success"
        assert driver.instances(run)["wait"].try_number == 1
        assert not notes.of("c killed") and notes.of("d ") == ["d began on first"]
        assert "c waits on second" in driver.log(run, "wait")


@pytest.mark.service
def test_the_charts_triggerer_runs_every_kind_in_one_pod(api, tmp_path):
    notes = Notes(tmp_path)
    values = "triggerer.enabled=true", f"tasks.env.NOTES={notes.path}", "tasks.env.PLACE=pod", "tasks.poolSize=1"
    env = notes.env | {"VERDAG_WORKER_TOKEN": TOKEN}
    with serving(api, DAGS, tmp_path, *values, "triggerer.env.PLACE=triggerer", env=env) as driver:
        notes.server, namespace = driver.server, driver.server.env["VERDAG_KUBERNETES_NAMESPACE"]
        deployment = api.http.get(f"/apis/apps/v1/namespaces/{namespace}/deployments/verdag-triggerer").json()
        pod = deployment["spec"]["template"]
        service = api.http.get(f"/api/v1/namespaces/{namespace}/services/verdag").json()
        assert not service["spec"]["selector"].items() <= pod["metadata"]["labels"].items()
        assert pod["spec"]["automountServiceAccountToken"] is False

        # What the Deployment's controller, the Secret and the cluster's DNS would do.
        pod["metadata"]["name"] = "triggerer"
        played = {"VERDAG_WORKER_TOKEN": TOKEN, "VERDAG_SERVER_URL": driver.server.url}
        container = pod["spec"]["containers"][0]
        assert [each["name"] for each in container["env"] if "valueFrom" in each] == ["VERDAG_WORKER_TOKEN"]
        container["env"] = [
            {"name": each["name"], "value": played.get(each["name"]) or each["value"]} for each in container["env"]
        ]
        api.http.post(f"/api/v1/namespaces/{namespace}/pods", json=pod).raise_for_status()

        assert run_every_kind(driver, notes, "a") == {"triggerer"}
        assert notes.of("a resumed") == ["a resumed with none on pod"]


@pytest.mark.slow
def test_a_local_callback_is_called_once_through_kills(tmp_path):
    notes = Notes(tmp_path)
    with Server(DAGS, env=PATIENT | notes.env) as server, server.store() as store:
        notes.server, driver = server, Driver(server, store)
        lost = driver.trigger("slow_callback", name="lost")
        notes.wait("lost began")
        for process in server.kill():
            with suppress(psutil.NoSuchProcess):
                process.kill()
        server.start()
        assert "lost after it began" in ended_callback(driver, lost).detail

        outlives = driver.trigger("slow_callback", name="outlives")
        notes.wait("outlives began")
        server.kill()
        notes.flag("outlives")
        wait_for(lambda: notes.of("outlives ended"), "the callback to end with no server")
        server.start()
        assert ended_callback(driver, outlives).state == "success"
        assert notes.of() == ["lost began on server", "outlives began on server", "outlives ended on server"]
