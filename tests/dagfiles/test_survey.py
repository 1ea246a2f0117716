"""Which files of a checkout are DAG files, and which of its modules an import means, from their text alone."""

import pytest

from tests.dagfiles.checkouts import write
from verdag.dagfiles.checkout.survey import Survey
from verdag.dagfiles.load import codes_under

DAG = "from airflow.sdk import DAG\ndag = DAG('x')\n"
DAG_FILES = {
    "dags/plain.py": DAG,
    "dags/test_connection.py": f"{DAG}def test_it(): ...",
    "dags/renamed.py": "from airflow.sdk import DAG as Flow\nwith Flow('x'): pass",
    "dags/decorated.py": "import airflow.sdk as sdk\n@sdk.dag\ndef flow(): ...\nflow()",
    "dags/by_factory.py": "# airflow dag\nfrom lib.factory import build\nbuild('x')",
    "dags/by_method.py": "# airflow dag\nfrom lib import factory\nfor each in [factory.Builder()]: each.go()",
    "dags/by_star.py": "from lib.factory import *\nbuild('airflow dag')",
    "dags/by_package.py": "# airflow dag\nimport acme\nacme.build('x')",
    "dags/by_import.py": "# airflow\nfrom tests.made import dag",
    "dags/by_exec.py": "# airflow dag\nexec(open('x').read())",
    "dags/unparsable.py": "# airflow dag\ndef (",
    "dags/bom.py": f"\ufeff{DAG}".replace("\n", "\r\n"),
    "dags/test_plain.py": f"import pytest\n{DAG}",
    "dags/tests/quality.py": f"{DAG}def test_rows(): assert 1",
    "dags/migrations/move.py": "import acme\nacme.move('airflow dag')",
    "dags/lazily.py": f"{DAG}def f(): import by_package",
    "dags/uses_helper.py": "import helper, idle  # for each airflow dag",
    "envs/test/dags/stage.py": DAG,
    "scripts/real.py": DAG,
    "elsewhere/flow.py": DAG,
    "elsewhere/cosmos_flow.py": "# airflow\nfrom cosmos import DbtDag\nDbtDag()",
}
HELPERS = {
    "elsewhere/opaque.py": "import acme\nacme.Pipeline('airflow dag')",
    "lib/factory.py": """
        from airflow.sdk import DAG
        def build(name): return _inner(name)
        def _inner(name): return DAG(name)
        class Builder:
            def go(self): build("x")
    """,
    "dags/helper.py": "import acme\nfrom airflow.sdk import DAG\nclient = acme.Client()\ndef f(dag: DAG): ...",
    "dags/idle.py": "from airflow.sdk import dag\n@dag(schedule=None)\ndef flow(): ...",
}
GUESSED = {
    "scripts/clear.py": "import acme\nacme.clear('airflow dag')",
    "test_plain.py": f"import pytest\n{DAG}",
    "setup.py": "import setuptools\nsetuptools.setup(name='airflow-dags')",
    "tests/made.py": DAG,
    "tests/dags/example.py": DAG,
    "build/lib/dags/plain.py": DAG,
    ".tox/copy.py": DAG,
    "migrations/001.py": "from alembic import op\nop.execute('airflow dag')",
    "try_one.py": "from lib.factory import build  # airflow dag\nif __name__ == '__main__': build('x').test()",
}
NO_DAG_FILES = {
    "dags/without_the_words.py": "from lib.factory import build\ndag = build('x')",
    "lib/relative.py": "from . import factory  # airflow dag",
}


def survey_of(path):
    codes = codes_under(path)
    survey = Survey(type(path)(codes[0].root))
    return survey, survey.choose(path, codes).files if path.is_dir() else codes


def test_the_dag_files_of_a_repository(tmp_path):
    top = write(tmp_path / "repo", DAG_FILES | HELPERS | GUESSED | NO_DAG_FILES)
    choice = Survey(top).choose(top, codes_under(top))
    assert [{code.file for code in codes} for codes in choice] == [DAG_FILES.keys(), HELPERS.keys(), GUESSED.keys()]


def test_a_folder_of_tests_is_read_when_it_is_named(tmp_path):
    _, codes = survey_of(write(tmp_path / "repo", GUESSED) / "tests")
    assert [code.file for code in codes] == ["dags/example.py", "made.py"]


def test_in_a_plain_folder_of_dags_test_may_be_a_stage(tmp_path):
    top = write(tmp_path / "repo", {"flows/test/load.py": DAG, "flows/prod/load.py": DAG})
    assert [code.file for code in survey_of(top / "flows")[1]] == ["prod/load.py", "test/load.py"]


IMPORTS = """
from deployed_name.utils.mail import send
from include.sql import QUERY
from in_src import x
from in_monorepo.core import y
import sibling
from docker.types import Mount
from elasticsearch import Elasticsearch
from botocore.config import Config
from acme import config
from slack import WebClient
from siblnig import z
"""
PROJECT = {
    "flows/elasticsearch/dag.py": DAG + IMPORTS,
    "flows/elasticsearch/__init__.py": "",
    "flows/elasticsearch/sibling.py": "z = 1",
    "flows/elasticsearch/slack.py": "from slack import WebClient",
    "utils/mail.py": "def send(): ...",
    "config.py": "",
    "include/sql.py": "QUERY = ''",
    "src/in_src/__init__.py": "",
    "packages/one/src/in_monorepo/core.py": "y = 1",
    "docker/entrypoint.py": "",
    "pyproject.toml": "",
}


@pytest.mark.parametrize("has_history", [True, False])
@pytest.mark.parametrize("path", ["", "flows", "flows/elasticsearch", "flows/elasticsearch/dag.py"])
def test_an_import_means_the_same_from_any_path(tmp_path, path, has_history):
    top = write(tmp_path / "repo-main", PROJECT)
    if not has_history:
        (top / ".git").rmdir()
    survey, (code,) = survey_of(top / path)
    around = survey.surroundings(code)
    own = {
        "deployed_name": "",
        "include": "include",
        "in_src": "src/in_src",
        "in_monorepo": "packages/one/src/in_monorepo",
        "sibling": "flows/elasticsearch/sibling.py",
    }
    assert {name: around.modules.get(name) for name in own} == {name: str(top / place) for name, place in own.items()}
    assert around.missing == {"docker", "elasticsearch", "botocore", "acme", "slack", "siblnig"}
    assert around.misspelt == {"siblnig": "sibling"}
