"""Every recorded DAG ends as it did on Airflow, through real processes and SQLite."""

import asyncio

import pytest

from tests.support.cli import CONFORMANCE
from tests.support.recordings import expected_runs
from verdag.dagfiles.load import load_dag
from verdag.engine.agent import Runtime
from verdag.engine.local_run import NewLocalRun, run_dag
from verdag.engine.store.database import Store
from verdag.engine.store.instances import read_instances
from verdag.engine.taskapi import TaskApi
from verdag.settings import load_settings

AT_ONCE = 6
CASES = expected_runs()


async def run_all(settings):
    """They share one runtime, so Airflow is imported once."""
    room = asyncio.Semaphore(AT_ONCE)

    async def outcome(case):
        async with room:
            dag = await load_dag(CONFORMANCE / case["file"], case["dag_id"], runtime, keep_warm=True)
            run = await run_dag(store, runtime, dag, NewLocalRun(conf=case["conf"]))
        with store.read() as tx:
            return run, read_instances(tx, run.key)

    with Store.open(settings) as store:
        async with Runtime(settings, TaskApi(store)) as runtime:
            return dict(zip(CASES, await asyncio.gather(*map(outcome, CASES.values())), strict=True))


@pytest.fixture(
    scope="module",
    params=[
        pytest.param(
            {"isolation": isolation, "speedups": speedups},
            id=isolation if speedups else f"{isolation}-without-speedups",
            marks=[] if (isolation, speedups) == ("fork", True) else [pytest.mark.slow],
        )
        for speedups in (True, False)
        for isolation in ("fork", "fresh", "reuse")
    ],
)
def outcomes(request, tmp_path_factory):
    return asyncio.run(run_all(load_settings({}, home=tmp_path_factory.mktemp("home"), **request.param)))


@pytest.mark.parametrize("name", CASES)
def test_it_ends_as_recorded(outcomes, name):
    run, instances = outcomes[name]
    errors = {instance.label: instance.error or instance.reason for instance in instances if instance.state == "failed"}
    assert {instance.label: instance.state for instance in instances} == CASES[name]["tasks"], errors
    assert run.state == CASES[name]["run"]
