"""Runs DAG source through the real scheduler, store and processes, sharing one import of Airflow."""

import asyncio
import itertools
import json
import os
import textwrap
import time
from contextlib import AsyncExitStack, contextmanager
from unittest import mock

import psutil

from verdag.core.model.attempts import Assignment
from verdag.core.model.runs import Run
from verdag.dagfiles.load import load_dag
from verdag.engine.agent import Runtime
from verdag.engine.local_run import NewLocalRun, run_dag
from verdag.engine.scheduler.service import utc_now
from verdag.engine.store import task_data, xcoms
from verdag.engine.store.database import Store
from verdag.engine.store.instances import read_instances
from verdag.engine.store.logs import log_lines
from verdag.engine.taskapi import TaskApi
from verdag.settings import load_settings

HEADER = """\
import os, signal, subprocess, sys, time
from datetime import timedelta
from pathlib import Path
from airflow.providers.standard.operators.bash import BashOperator
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG, BaseOperator, Connection, Variable, task, task_group
HERE = Path(__file__).parent
"""


def write_dag(folder, body, above="", options="", **files):
    """`body` goes inside `with DAG(...)`. Other files are given by name, with `__` for `/`."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        path = folder / f"{name.replace('__', '/')}.py"
        path.parent.mkdir(exist_ok=True)
        path.write_text(textwrap.dedent(text))
    opening = f"\nwith DAG({folder.name!r}, schedule=None, {options}) as dag:\n"
    path = folder / "dag.py"
    path.write_text(HEADER + textwrap.dedent(above) + opening + textwrap.indent(textwrap.dedent(body), "    "))
    return path


class Ended:
    def __init__(self, store, run, folder):
        self.store, self.run, self.folder = store, run, folder
        with store.read() as tx:
            self.instances = {instance.label: instance for instance in read_instances(tx, run.key)}

    def __getitem__(self, label):
        return self.instances[label]

    @property
    def states(self):
        return {label: instance.state for label, instance in self.instances.items()}

    def lines(self, label, try_number=1):
        return [json.loads(line) for line in log_lines(self.store, self.run.uid, *self[label].key, try_number)]

    def log(self, label, try_number=1):
        return "\n".join(json.dumps(line) for line in self.lines(label, try_number))

    def xcom(self, label, key="return_value"):
        task_id, map_index = self[label].key
        with self.store.read() as tx:
            return xcoms.get_xcom(tx, xcoms.Series(self.run.key, task_id, key), map_index)

    def result(self, label):
        assert self[label].state == "success", (self[label].error, self[label].reason, self.log(label))
        return self.xcom(label)

    def rendered(self, label):
        with self.store.read() as tx:
            return task_data.read_rendered_fields(tx, task_data.Place(self.run.key, *self[label].key))

    def wrote(self, name):
        return (self.folder / name).read_text()


class World:
    def __init__(self, folder, runner, store, runtime, environment):
        self.folder, self.store, self.runtime = folder, store, runtime
        self._runner, self._environment = runner, environment
        self._numbers = itertools.count()

    def wait(self, coroutine):
        """With the environment, since a runtime process that has left while idle is started again."""
        with mock.patch.dict(os.environ, self._environment):
            return self._runner.run(coroutine)

    def load(self, body, above="", options="", **files):
        path = write_dag(self.folder / f"dag_{next(self._numbers)}", body, above, options, **files)
        return self.wait(load_dag(path, None, self.runtime, keep_warm=True))

    def run(self, body, above="", options="", conf=None, **files):
        return self.run_loaded(self.load(body, above, options, **files), conf)

    def run_loaded(self, dag, conf=None):
        run = self.wait(run_dag(self.store, self.runtime, dag, NewLocalRun(conf=conf or {})))
        return Ended(self.store, run, self.folder / dag.spec.dag_id)

    def store_variable(self, key, value):
        TaskApi(self.store).answer(None, {"type": "PutVariable", "key": key, "value": value, "description": None})

    @contextmanager
    def isolation(self, name, **others):
        """For the files that are loaded meanwhile. Another runtime would cost another import of Airflow."""
        changed = load_settings({}, home=self.store.settings.home, isolation=name, **{"kill_grace": 0.5, **others})
        with (
            mock.patch.object(self.runtime, "settings", changed),
            mock.patch.object(self.runtime._processes, "settings", changed),
        ):
            yield


@contextmanager
def opened_world(folder, environment=None):
    settings = load_settings({}, home=folder / "home", kill_grace=0.5)
    stack = AsyncExitStack()
    with Store.open(settings) as store, asyncio.Runner() as runner:
        with mock.patch.dict(os.environ, environment or {}):
            runtime = runner.run(stack.enter_async_context(Runtime(settings, TaskApi(store))))
        try:
            yield World(folder, runner, store, runtime, environment or {})
        finally:
            runner.run(stack.aclose())


def assignment_for(dag, task_id, token="token", **fields):
    run = Run(uid="0" * 32, dag_id=dag.spec.dag_id, run_id="run", version_key=1, run_after=utc_now())
    return Assignment(token=token, run=run, code=dag.code, task_id=task_id, **fields)


class Forgetful:
    """A control plane for tests that drive the runtime without a stored run."""

    async def ask(self, assignment, request):
        return None


async def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        await asyncio.sleep(0.02)


def is_gone(pid):
    try:
        return psutil.Process(int(pid)).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
