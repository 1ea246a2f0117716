import json
import os
import subprocess
import sys
import textwrap
from pathlib import Path

import msgspec
import pytest

from verdag.core.model.compiled import CompiledFile

# One line, so that line 2 of a file is the first line that a test wrote.
PRELUDE = (
    "from datetime import datetime, timedelta; import pendulum; "
    "from airflow.sdk import DAG, Asset, AssetAlias, BaseOperator, Label, Param, TaskGroup, dag, task, task_group; "
    "from airflow.providers.standard.operators.bash import BashOperator; "
    "from airflow.providers.standard.operators.empty import EmptyOperator\n"
)


class Compiler:
    def __init__(self, ask, folder):
        self._ask = ask
        self.folder = folder
        self.answer = None

    def write(self, name, source, prelude=""):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(prelude + textwrap.dedent(source).lstrip("\n"))
        return path

    def file(self, path, root=None, then="", **environ):
        """`then` runs beside the result, sees it as `loaded`, and may set `answer`."""
        root = root or path.parent
        then = textwrap.dedent(then)
        reply = self._ask({"root": str(root), "file": str(path.relative_to(root)), "then": then, "environ": environ})
        assert reply, "the compiler raised"
        self.answer = reply["answer"]
        return msgspec.convert(reply["compiled"], CompiledFile)

    def __call__(self, source, name="dags/pipeline.py", **options):
        return self.file(self.write(name, source, PRELUDE), self.folder / "dags", **options)

    def spec(self, source, **options):
        compiled = self(source, **options)
        assert not compiled.problems
        [spec] = compiled.specs
        return spec

    def tasks(self, source, **options):
        return {task.task_id: task for task in self.spec(source, **options).tasks}

    def problem(self, source, **options):
        compiled = self(source, **options)
        assert not compiled.specs
        [problem] = compiled.problems
        assert problem.remedy
        return problem


@pytest.fixture(scope="session")
def compiler_server(tmp_path_factory):
    environ = {"AIRFLOW_HOME": str(tmp_path_factory.mktemp("airflow")), "AIRFLOW__CORE__LOAD_EXAMPLES": "False"}
    reading, writing = os.pipe()
    command = [sys.executable, Path(__file__).with_name("server.py"), str(writing)]
    options = {"env": os.environ | environ, "pass_fds": [writing], "stdout": subprocess.DEVNULL, "text": True}
    with subprocess.Popen(command, stdin=subprocess.PIPE, **options) as server, os.fdopen(reading) as replies:
        os.close(writing)

        def ask(request):
            print(json.dumps(request), file=server.stdin, flush=True)
            return json.loads(replies.readline())

        yield ask


@pytest.fixture
def compiler(compiler_server, tmp_path):
    return Compiler(compiler_server, tmp_path)
