import pytest

from tests.support.cli import CONFORMANCE
from verdag.core.model.spec_format import to_json
from verdag.dagfiles.load import find_dags
from verdag.engine.compiler import open_compiler


@pytest.fixture(scope="session")
def compiled(tmp_path_factory):
    """The specs of the DAGs under a path, by id."""

    def specs(path):
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("VERDAG_HOME", str(tmp_path_factory.mktemp("home")))
            found = find_dags(path, open_compiler)
        assert not found.problems
        return {dag.spec.dag_id: dag.spec for dag in found.dags}

    return specs


@pytest.fixture(scope="session")
def lab(compiled):
    return compiled(CONFORMANCE / "lab")


@pytest.fixture
def saved(tmp_path):
    """Writes a spec as a dag.json, which commands read without importing Airflow."""

    def save(spec):
        path = tmp_path / f"{spec.dag_id}.json"
        path.write_text(to_json(spec))
        return path

    return save
