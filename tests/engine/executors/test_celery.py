"""A real server on PostgreSQL, Redis, and two workers."""

import shutil
from contextlib import ExitStack
from pathlib import Path

import httpx
import psutil
import pytest

from tests.engine.executors.driving import PATIENT, RECORDED, Driver, recorded_folder
from tests.support.celery import Worker, celery_server
from tests.support.cli import verdag
from tests.support.redis import Redis
from tests.support.server import Server
from tests.support.services import require, wait_for
from verdag.engine.agent.remote.broker import TASK, celery_app
from verdag.engine.store.owners import read_owners
from verdag.engine.store.tables.task_data import xcom

pytestmark = pytest.mark.service

FAULTS = Path(__file__).parent / "dags" / "faults"


def serving(dags, postgres, tmp_path_factory, workers=2, **env):
    require(shutil.which("redis-server"), "Redis")
    env = PATIENT | {"VERDAG_DATABASE_URL": postgres.new_database(), "VERDAG_SECRET_KEY": "the secret of a test"} | env
    return celery_server(dags, home=tmp_path_factory.mktemp("server"), env=env, workers=workers)


def notes(folder):
    return (folder / "notes").read_text().splitlines() if (folder / "notes").exists() else []


def begin(driver, folder):
    run = driver.trigger("held", folder=folder)
    driver.server.wait_for(lambda: notes(folder) == ["began 1"], "the task to begin")
    return run


def finish(driver, run, folder):
    (folder / "go").touch()
    assert driver.ended(run).state == "success"
    return notes(folder)


def worker_of(driver, run):
    return next(worker for worker in driver.server.workers if f"{run.run_id} held, try 1" in worker.log)


class TestRecorded:
    @pytest.fixture(scope="class")
    @classmethod
    def driver(cls, postgres, tmp_path_factory):
        dags = recorded_folder(tmp_path_factory.mktemp("dags"), RECORDED)
        with serving(dags, postgres, tmp_path_factory) as server, server.store() as store:
            server.wait_for_dags(*RECORDED)
            yield Driver(server, store)

    @pytest.mark.parametrize("dag_id", RECORDED)
    def test_it_ends_as_on_airflow(self, driver, dag_id):
        driver.assert_as_recorded(driver.trigger(dag_id))


class TestFaults:
    """XCom values are in a Redis of their own."""

    @pytest.fixture(scope="class")
    @classmethod
    def driver(cls, postgres, tmp_path_factory):
        require(shutil.which("redis-server"), "Redis")
        with ExitStack() as stack:
            values = stack.enter_context(Redis())
            env = {"VERDAG_XCOM_REDIS_URL": values.url, "VERDAG_VISIBILITY_TIMEOUT": "1"}
            env |= {"VERDAG_HEARTBEAT_TIMEOUT": "20", "VERDAG_LEASE": "15"}  # the silent are sought thrice in a lease
            server = stack.enter_context(serving(FAULTS, postgres, tmp_path_factory, **env))
            server.values = values
            yield Driver(server, stack.enter_context(server.store()))

    def test_a_message_delivered_twice_runs_once(self, driver, tmp_path):
        run, broker = begin(driver, tmp_path), driver.server.redis.client
        with celery_app(driver.store.settings) as app:
            for _ in range(3):
                app.send_task(TASK, [driver.instances(run)["held"].token], queue="default")
        driver.server.wait_for(lambda: not broker.exists("verdag:default", "verdag:unacked"), "the deliveries")
        driver.server.wait_for(lambda: "try 1 waits" in driver.log(run, "held"), "the log of a running task")
        assert finish(driver, run, tmp_path) == ["began 1", "ended 1", "after 1"]
        assert "try 1 waits" in driver.server.cli("logs", "held", run.run_id, "held")

    def test_a_task_that_outlasts_the_visibility_timeout_runs_once(self, driver, tmp_path):
        """A full worker has not acknowledged its last message, so Celery gives that to the next worker to start."""
        server = driver.server
        for worker in server.workers:
            worker.kill()
        with Worker(server, "--concurrency", "1"):
            run = begin(driver, tmp_path)
            assert server.redis.client.hlen("verdag:unacked") == 1
            (_, delivered_at), *_ = server.redis.client.zrange("verdag:unacked_index", 0, 0, withscores=True)
            server.wait_for(lambda: server.redis.client.time()[0] > delivered_at + 2, "the visibility timeout")
            server.redis.client.delete("verdag:unacked_mutex")  # with which Celery looks only every five minutes
            for worker in server.workers:
                worker.start()
            server.wait_for(lambda: not server.redis.client.exists("verdag:default", "verdag:unacked"), "a redelivery")
            assert finish(driver, run, tmp_path) == ["began 1", "ended 1", "after 1"]

    def test_a_task_goes_to_its_queue_and_sees_no_credential(self, driver, tmp_path):
        driver.server.cli("variables", "set", "greeting", "hello")
        run = driver.trigger("routed", folder=tmp_path)
        with Worker(driver.server, "--queues", "other, gpu", env={"WORKER": "gpu"}):
            assert driver.ended(run).state == "success"
            driver.server.wait_for(lambda: notes(tmp_path) == ["called back with hello"], "the callback")
        log = driver.log(run, "on_gpu")
        assert "variables:" in log and "TOKEN" not in log and "BROKER" not in log

    def test_a_retry_purges_the_earlier_trys_value(self, driver):
        values = driver.server.values.client
        before = set(values.keys())
        assert driver.ended(driver.trigger("pushing")).state == "success"
        assert values.mget(set(values.keys()) - before) == [b"2"]

    def test_a_worker_with_the_wrong_token_says_so(self, driver):
        done = verdag("worker", env=driver.server.workers[0].env | {"VERDAG_WORKER_TOKEN": "wrong"})
        assert done.returncode == 1 and "same VERDAG_WORKER_TOKEN" in done.stderr

    def test_a_triggers_log_is_kept_with_the_rest_of_the_try(self, driver):
        run = driver.trigger("deferring")
        assert driver.ended(run).state == "success"
        driver.server.wait_for(lambda: "trigger starting" in driver.log(run, "wait"), "the trigger's log")
        assert not driver.store.settings.logs.exists()

    def test_a_cleared_task_stops_before_its_replacement_begins(self, driver, tmp_path):
        run = begin(driver, tmp_path)
        driver.clear(run)
        driver.server.wait_for(lambda: "began 2" in notes(tmp_path), "the next try")
        assert finish(driver, run, tmp_path) == ["began 1", "stopped 1", "began 2", "ended 2", "after 2"]

    def test_a_killed_workers_attempt_is_retried(self, driver, tmp_path):
        run = begin(driver, tmp_path)
        worker = worker_of(driver, run)
        orphans = worker.kill()
        driver.server.wait_for(lambda: "began 2" in notes(tmp_path), "the next try")
        assert not [each for each in orphans if each.is_running() and each.status() != psutil.STATUS_ZOMBIE]
        assert "ended 1" not in finish(driver, run, tmp_path)
        assert driver.instances(run)["held"].max_tries == 1
        worker.start()

    def test_a_task_that_a_stopped_worker_cuts_off_uses_a_retry(self, driver, tmp_path):
        run = begin(driver, tmp_path)
        worker = worker_of(driver, run)
        worker.process.terminate()
        driver.server.wait_for(lambda: "Draining" in worker.log, "the worker to drain")
        assert worker.stop() == 0
        assert finish(driver, run, tmp_path) == ["began 1", "stopped 1", "began 2", "ended 2", "after 2"]
        assert driver.instances(run)["held"].max_tries == 1  # it was given no try for free
        worker.start()

    def test_work_goes_on_after_the_broker_is_lost(self, driver, tmp_path):
        run = begin(driver, tmp_path)
        driver.server.redis.kill()
        (tmp_path / "go").touch()
        driver.until(run, "after", "queued")
        driver.server.wait_for(lambda: "wait for the broker" in driver.server.log, "the server to say so")
        driver.server.redis.start()
        assert finish(driver, run, tmp_path) == ["began 1", "ended 1", "after 1"]

    def test_a_message_that_the_broker_forgot_is_sent_again(self, driver, tmp_path):
        broker = driver.server.redis.client
        run = driver.trigger("routed", folder=tmp_path)
        for _ in range(2):
            driver.server.wait_for(lambda: broker.delete("verdag:gpu"), "a message")
        assert driver.instances(run)["on_gpu"].placements == 0

    @pytest.mark.parametrize("fault", ["stopped", "emptied"])
    def test_a_branch_holds_when_the_redis_of_xcoms_is_lost(self, driver, tmp_path, fault):
        run, values = driver.trigger("branching", folder=tmp_path), driver.server.values
        driver.until(run, "choose", "success")
        with driver.store.read() as tx:
            stored = tx.scalars(xcom.select().with_only_columns(xcom.c.value).where(xcom.c.run_key == run.key)).all()
        assert stored and all(values.client.exists(value.strip('"')) for value in stored)
        values.kill() if fault == "stopped" else values.client.flushall()
        (tmp_path / "go").touch()
        driver.ended(run)
        if fault == "stopped":
            values.start()
        ended = driver.instances(run)
        assert [ended[name].state for name in ("left", "right", "read")] == ["success", "skipped", "failed"]
        assert ("ConnectionError" if fault == "stopped" else "no longer has") in ended["read"].reason.detail


class TestServers:
    @pytest.fixture(scope="class")
    @classmethod
    def driver(cls, postgres, tmp_path_factory):
        env = {"VERDAG_HEARTBEAT_TIMEOUT": "300", "VERDAG_LEASE": "10"}
        with serving(FAULTS, postgres, tmp_path_factory, workers=1, **env) as server, server.store() as store:
            yield Driver(server, store)

    def test_a_report_waits_for_the_server_to_come_back(self, driver, tmp_path):
        run = begin(driver, tmp_path)
        worker, server = worker_of(driver, run), driver.server
        server.kill()
        (tmp_path / "go").touch()
        wait_for(lambda: "ended 1" in notes(tmp_path) and "Waiting for the server" in worker.log)
        server.start()
        assert finish(driver, run, tmp_path) == ["began 1", "ended 1", "after 1"]

    def test_two_servers_double_nothing_and_one_carries_on_for_the_other(self, driver, tmp_path, tmp_path_factory):
        first, shared = driver.server, tmp_path_factory.mktemp("shared")
        with Server(FAULTS, "--executor", "celery", home=tmp_path_factory.mktemp("second"), env=first.env) as second:
            made = [driver.trigger("quick", folder=shared) for _ in range(8)]
            assert {driver.ended(run).state for run in made} == {"success"}
            assert sorted(notes(shared)) == sorted(f"{run.run_id} {index}" for run in made for index in range(3))
            with httpx.Client(base_url=second.url, trust_env=False, timeout=120) as http:  # the workers use the first
                token = http.post("/auth/token", json={"username": "admin", "password": first.password}).json()
                path = f"/api/v2/dags/quick/dagRuns/{made[0].run_id}/taskInstances/once/logs/1?map_index=0"
                assert (
                    "Done. Returned"
                    in http.get(path, headers={"authorization": f"Bearer {token['access_token']}"}).text
                )

            first.stop()
            run = Driver(second, driver.store).trigger("held", folder=tmp_path)
            Driver(second, driver.store).until(run, "held", "queued")
            first.start()
            first.wait_for(lambda: notes(tmp_path) == ["began 1"], "the task to begin")
            with driver.store.read() as tx:
                assert {each.id: each.pid for each in read_owners(tx)}[driver.read(run).owner] == second.process.pid
            second.kill()
            assert finish(driver, run, tmp_path) == ["began 1", "ended 1", "after 1"]
