import json
import textwrap

import pytest

from tests.support.cli import verdag

HEAD = """\
import os, time
from pathlib import Path
from airflow.sdk import DAG, task
HERE = Path(__file__).parent
"""


@pytest.fixture
def dag_file(tmp_path):
    def write(body, name="pipeline.py"):
        path = tmp_path / name
        path.write_text(HEAD + textwrap.dedent(body))
        return path

    return write


@pytest.fixture
def run_json():
    def run(*arguments):
        done = verdag("run", *arguments, "--json")
        assert done.returncode in (0, 2), done.stderr
        return json.loads(done.stdout)

    return run
