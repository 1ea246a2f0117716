"""Runs that could never get anywhere are refused before they begin, and a reader that leaves stops nothing."""

import asyncio
import os

import pytest

from tests.support.specs import dag, task
from verdag.core.model.compiled import CompiledFile
from verdag.core.model.errors import InvalidInput
from verdag.core.model.runs import Code
from verdag.dagfiles.found import LoadedDag
from verdag.engine.agent import Runtime
from verdag.engine.local_run import NewLocalRun, run_dag
from verdag.reports.progress import Lines


def run(store, folder, spec, progress=None, **fields):
    """No runtime is needed, since no process is started."""
    (folder / "dag.py").touch()
    loaded = LoadedDag(spec, Code(str(folder), "dag.py"), CompiledFile(file="dag.py"))
    return asyncio.run(run_dag(store, Runtime(store.settings), loaded, NewLocalRun(**fields), progress))


@pytest.mark.parametrize(
    ("spec", "limit"),
    [
        (dag(task("load"), max_active_tasks=0), "max_active_tasks=0"),
        (dag(task("load", max_active_tis_per_dag=0)), "max_active_tis_per_dag=0"),
        (dag(task("load", max_active_tis_per_dagrun=0)), "max_active_tis_per_dagrun=0"),
    ],
)
def test_a_limit_of_zero_is_named(store, tmp_path, spec, limit):
    with pytest.raises(InvalidInput, match=f"`load` would wait for ever for room under {limit}"):
        run(store, tmp_path, spec)


def test_a_number_that_cannot_reach_a_task_is_refused(store, tmp_path):
    with pytest.raises(InvalidInput, match="more than 64 bits"):
        run(store, tmp_path, dag(task("load")), conf={"ids": [2**64]})


def test_a_run_goes_on_when_its_pipe_is_closed(store, tmp_path, caplog):
    reading, writing = os.pipe()
    os.close(reading)
    stream = os.fdopen(writing, "w")
    assert run(store, tmp_path, dag(task("a", type="empty")), Lines(stream)).state == "success"
    assert not caplog.text
    with pytest.raises(BrokenPipeError):
        stream.close()


@pytest.mark.parametrize("kind", ["scheduled", "backfill", "asset_triggered"])
def test_an_id_that_is_kept_for_the_server_is_refused(store, tmp_path, kind):
    with pytest.raises(InvalidInput, match=f"kept for {kind} runs"):
        run(store, tmp_path, dag(task("a", type="empty")), run_id=f"{kind}__2026-12-01T00:00:00+00:00")
