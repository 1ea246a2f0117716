"""Reading a team's checkout for its graphs: what is read, and the remedy for what is not."""

import json

import pytest

from tests.dagfiles.checkouts import HEAD, dag_files, dag_of, edges_of, problem_of, read, write
from verdag.core.model.compiled import StandIn
from verdag.core.model.errors import VerdagError
from verdag.core.model.spec import Branch, ShortCircuit
from verdag.dagfiles.load import load_dag_now
from verdag.engine.compiler import graph_reader

ONLY_THE_ENGINE_REFUSES = {
    "approval": """
        from airflow.providers.standard.operators.hitl import ApprovalOperator, HITLBranchOperator
        with DAG(ID):
            ApprovalOperator(task_id="t", subject="?") >> HITLBranchOperator(task_id="u", subject="?", options=["a"])
    """,
    "deadline": """
        from datetime import timedelta
        from airflow.sdk import AsyncCallback, DeadlineAlert, DeadlineReference
        alert = DeadlineAlert(DeadlineReference.DAGRUN_QUEUED_AT, timedelta(hours=1), AsyncCallback("a.b"))
        with DAG(ID, deadline=alert): BaseOperator(task_id="t")
    """,
    "timetable": """
        from airflow.timetables.base import Timetable
        class Workdays(Timetable): ...
        with DAG(ID, schedule=Workdays()): BaseOperator(task_id="t")
    """,
    "partitions": """
        from airflow.sdk import CronPartitionTimetable
        with DAG(ID, schedule=CronPartitionTimetable("0 0 * * *", timezone="UTC")): BaseOperator(task_id="t")
    """,
    "partitioned_assets": """
        from airflow.sdk import PartitionedAssetTimetable
        with DAG(ID, schedule=PartitionedAssetTimetable(assets=Asset("a"))): BaseOperator(task_id="t")
    """,
    "watchers": """
        from airflow.sdk import AssetWatcher
        from airflow.providers.standard.triggers.file import FileDeleteTrigger
        asset = Asset("a", watchers=[AssetWatcher(name="w", trigger=FileDeleteTrigger(filepath="x"))])
        with DAG(ID, schedule=[asset]): BaseOperator(task_id="t")
    """,
    "unregistered_weight": """
        from airflow.task.priority_strategy import PriorityWeightStrategy
        class Mine(PriorityWeightStrategy):
            def get_weight(self, ti): return 1
        with DAG(ID): BaseOperator(task_id="t", weight_rule=Mine())
    """,
    "stub": "@task.stub\ndef t(): ...\nwith DAG(ID): t()",
}
MISSING = {
    "variable": ("Variable.get('team_email')", "AIRFLOW_VAR_TEAM_EMAIL"),
    "old_variable": ("from airflow.models import Variable\nVariable.get('region')", "AIRFLOW_VAR_REGION"),
    "connection": ("BaseHook.get_connection('warehouse')", "AIRFLOW_CONN_WAREHOUSE"),
    "environment": ("import os\nos.environ['BUCKET']", "Set the environment variable BUCKET."),
    "setting": ("from airflow.configuration import conf\nconf.get('team', 'size')", "AIRFLOW__TEAM__SIZE"),
    "package": ("import acme.sub", "the package that has `acme`"),
    "in_a_namespace": ("from tools_of_many import absent", "the package that has `tools_of_many.absent`"),
    "provider": ("from airflow.providers.apache.spark.hooks import X", "apache-airflow-providers-apache-spark "),
    "decorator": ("@task.docker\ndef f(): ...", "the provider that has `@task.docker`"),
}
OTHERS = {
    "cycle": "with DAG(ID):\n a = BaseOperator(task_id='a')\n a >> BaseOperator(task_id='b') >> a",
    "by_repository": "from team_repo.lib.build import make\nwith DAG(ID): make()",
    "by_src": "from warehouse import NAME\nwith DAG(ID): BaseOperator(task_id=NAME)",
    "first_victim": "import broken\ndag = DAG(ID)",
    "second_victim": "import broken\ndag = DAG(ID)",
    "importer": "import not_registered, quiet_helper\ndag = DAG(ID)",
    "test_file": "import sys\nsys.modules['pytest'] = None\nimport pytest",
    "plugin_user": "import os\nwith DAG(ID): BaseOperator(task_id=os.getenv('FROM_PLUGIN', 'not_loaded'))",
    "tie": "from twice import NAME\ndag = DAG(ID)",
    "optional": """
        try:
            from overrides import NAME
        except ImportError:
            NAME = "fallback"
        with DAG(ID): BaseOperator(task_id=NAME)
    """,
    "guess": "from overrides import NAME\nwith DAG(ID): BaseOperator(task_id=NAME)",
    "mocked": "from corp_ops import NAME\ndag = DAG(ID)",
    "by_namespace": "from tools.names import NAME\nwith DAG(ID): BaseOperator(task_id=NAME)",
    "typo": "from team_repo.lib.build import make\nimport team_repo.lib.biuld\ndag = DAG(ID)",
    # These share a library, which is loaded once, and each must see it as if it were alone.
    **{f"registering_{n}": "import registry.extra\ndag = DAG(ID)" for n in (1, 2, 3)},
    "registry_user": """
        import registry
        if not registry: import registry.extra
        with DAG(ID): BaseOperator(task_id=registry.NAME)
    """,
    "plain_user": "import polars\nwith DAG(ID): BaseOperator(task_id=polars.NAME)",
    "changing_user": "import polars\npolars.NAME = 'changed'\nwith DAG(ID): BaseOperator(task_id=polars.NAME)",
    "setting_user": """
        import os
        os.environ["NAME"] = "set"
        import polars
        with DAG(ID): BaseOperator(task_id=polars.NAME)
    """,
    "shadowing_user": """
        import pathlib, sys
        sys.path.insert(0, str(pathlib.Path(__file__).parents[1] / "vendored"))
        import polars
        with DAG(ID): BaseOperator(task_id=polars.NAME)
    """,
}
NAMESAKES = ("a/lib/twice", "b/lib/twice", "dev/overrides", "dev/mocks/corp_ops", "tools/names")
FILES = {
    "lib/build.py": "from airflow.sdk import BaseOperator\ndef make(): BaseOperator(task_id='made')",
    "src/warehouse/__init__.py": "NAME = 'from_src'",
    "tools/__init__.py": "",
    **{f"{name}.py": f"NAME = {name.replace('/', '_')!r}" for name in NAMESAKES},
    "b/dags/nearest.py": f"{HEAD}from twice import NAME\nwith DAG('nearest'): BaseOperator(task_id=NAME)",
    "dags/broken.py": "1 / 0",
    "vendored/polars.py": "NAME = 'vendored'",
    "plugins/defaults.py": "import os\nos.environ['FROM_PLUGIN'] = 'loaded'",
    "scripts/backfill.py": "# Clears an airflow dag.\nopen(__file__ + '.ran', 'w')",
    "tests/test_dags.py": "from airflow.sdk import DAG\ndag = DAG('by_src')",
    "tests/example.py": "from airflow.sdk import DAG\ndag = DAG('among_tests')",
    "scripts/deploy.py": "open(__file__ + '.ran', 'w')\nfrom acme import upload_dags\ndag = upload_dags()",
    "dags/switched_off.py": "import os\nfrom airflow.sdk import DAG\nif os.getenv('STAGE', 'a') == 'b': dag = DAG('x')",
    "dags/not_registered.py": "import pipelines  # airflow dag\nmade = pipelines.Pipeline('not_registered')",
    "pipelines/opaque.py": "import pipelines  # airflow dag\nmade = pipelines.Pipeline('opaque')",
    "dags/quiet_helper.py": "open(__file__ + '.loads', 'a').write('airflow dag')",
}
LIBRARY = "import os\nNAME = os.environ.get('NAME', 'installed')\nopen(__file__ + '.loads', 'a').write('x')"
INSTALLED = {
    "tools_of_many/other.py": "",
    "registry/__init__.py": "NAME = 'alone'",
    "registry/extra.py": "import registry\nregistry.NAME = 'changed'\nopen(__file__ + '.loads', 'a').write('x')",
    "tools/left_behind.py": "",
    "polars.py": LIBRARY,
    "pipelines.py": "from airflow.sdk import DAG as Pipeline",
}


@pytest.fixture(scope="module")
def top(tmp_path_factory):
    cases = ONLY_THE_ENGINE_REFUSES | OTHERS | {name: source for name, (source, _) in MISSING.items()}
    return write(tmp_path_factory.mktemp("reading") / "another-name", dag_files(cases) | FILES)


@pytest.fixture(scope="module")
def found(top):
    installed = write(top.parent / "site-packages", INSTALLED)
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(installed)
        return read(top, stub_missing=False, PYTHONPATH=str(installed), AIRFLOW__CORE__DEFAULT_IMPERSONATION="etl")


@pytest.mark.parametrize("name", ONLY_THE_ENGINE_REFUSES)
def test_what_only_the_engine_cannot_run_is_read(found, name):
    assert "t" in edges_of(found, name)


def test_a_persons_answer_can_skip_tasks(found):
    assert [task.branch for task in dag_of(found, "approval").spec.tasks] == [ShortCircuit(False), Branch()]


def test_what_has_no_graph_is_still_a_problem(found):
    assert problem_of(found, "cycle").construct == "cycle"


@pytest.mark.parametrize("name", MISSING)
def test_the_remedy_names_what_is_missing_and_the_flag(found, name):
    remedy = problem_of(found, name).remedy
    assert MISSING[name][1] in remedy and "--stub-missing" in remedy


def test_the_projects_own_modules_are_found(found):
    assert edges_of(found, "by_src") == {"from_src": ""}
    assert dag_of(found, "by_repository").spec.about_task("made").file == "lib/build.py"
    assert problem_of(found, "typo").remedy == "Correct the import: did you mean `team_repo.lib.build`?"


@pytest.mark.parametrize(
    ("name", "task_id", "guesses"),
    [
        ("nearest", "b_lib_twice", ["b/lib/twice.py"]),
        ("guess", "dev_overrides", ["dev/overrides.py"]),
        ("optional", "fallback", []),
        ("by_namespace", "tools_names", []),
        ("by_repository", "made", []),
        ("by_src", "from_src", []),
    ],
)
def test_a_module_from_elsewhere_in_the_checkout_is_reported_as_a_guess(found, name, task_id, guesses):
    assert edges_of(found, name) == {task_id: ""}
    assert dag_of(found, name).compiled.stand_ins == tuple(StandIn("module", each, True) for each in guesses)


def test_plugins_are_loaded_before_a_dag_file(found):
    assert edges_of(found, "plugin_user") == {"loaded": ""}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("plugin", "left_out"),
    [
        ("1 / 0", StandIn("plugin", "plugins/bad.py", True)),
        ("import acme\nwhile True: ...", StandIn("folder", "plugins", True)),
        ("raise SystemExit", StandIn("folder", "plugins", True)),
    ],
)
def test_with_stand_ins_a_plugin_that_cannot_load_is_named_and_hides_no_dag(tmp_path, plugin, left_out):
    top = write(tmp_path / "repo", dag_files({"one": "dag = DAG(ID)"}) | {"plugins/bad.py": plugin})
    assert dag_of(read(top, stub_missing=True), "one").compiled.stand_ins == (left_out,)


def test_neither_a_tie_nor_a_mock_is_guessed(found):
    assert "a/lib/twice.py or b/lib/twice.py" in problem_of(found, "tie").remedy
    assert "the package that has `corp_ops`" in problem_of(found, "mocked").remedy


def test_each_file_that_a_helper_breaks_is_named(found):
    assert {problem_of(found, name).place for name in ("first_victim", "second_victim")} == {"dags/broken.py:1"}
    with pytest.raises(VerdagError, match=r"dags/\w+\.py"):
        found.one("absent")


def test_tests_and_scripts_are_not_imported_and_each_guess_is_named(found, top):
    assert found.passed_over == (
        "dags/switched_off.py",
        "scripts/backfill.py",
        "tests/example.py",
        "tests/test_dags.py",
    )
    assert not list(top.rglob("*.ran"))
    assert "list it in .airflowignore" in problem_of(found, "test_file").remedy


def test_a_helper_is_imported_by_itself_only_if_a_dag_would_be_lost(found, top):
    assert dag_of(found, "not_registered").code.file == "dags/not_registered.py"
    assert dag_of(found, "opaque").code.file == "pipelines/opaque.py"
    assert (top / "dags" / "quiet_helper.py.loads").read_text() == "airflow dag"


@pytest.mark.slow
def test_a_dag_that_is_asked_for_is_found_among_the_tests(tmp_path):
    top = write(
        tmp_path / "repo", dag_files({"one": "dag = DAG(ID)"}) | {"tests/example.py": FILES["tests/example.py"]}
    )
    assert load_dag_now(top, "among_tests", graph_reader(stub_missing=False)).code.file == "tests/example.py"


def test_a_shared_library_is_loaded_once_and_changes_no_result(found, top):
    names = [next(iter(edges_of(found, f"{kind}_user"))) for kind in ("plain", "changing", "setting", "shadowing")]
    assert names == ["installed", "changed", "set", "vendored"]
    assert (top.parent / "site-packages" / "polars.py.loads").read_text() == "xx"  # again for `setting_user`
    assert edges_of(found, "registry_user") == {"alone": ""}
    assert (top.parent / "site-packages" / "registry" / "extra.py.loads").read_text() == "x"


@pytest.mark.slow
def test_simulate_and_contract_init_say_that_they_rest_on_stand_ins(tmp_path, cli):
    source = "with DAG(ID): BaseOperator(task_id='t', run_as_user=Variable.get('user'))"
    file = write(tmp_path / "repo", dag_files({"one": source})) / "dags" / "one.py"
    simulated, drafted = (cli(*command, file, "--stub-missing") for command in (["simulate"], ["contract", "init"]))
    assert (simulated.returncode, json.loads(drafted.stdout)["required_success"]) == (0, ["t"])
    assert all("rests on stand-ins" in each.stderr and "`user`" in each.stderr for each in (simulated, drafted))
    refused = cli("compile", file)
    assert "AIRFLOW_VAR_USER" in refused.stderr and "--stub-missing" not in refused.stderr


@pytest.mark.slow
def test_imports_that_wait_do_not_hold_up_each_other(tmp_path, monkeypatch):
    monkeypatch.setattr("os.cpu_count", lambda: 2)
    waiting = f"""
        import pathlib, time
        folder = pathlib.Path({str(tmp_path)!r})
        (folder / f"{{pathlib.Path(__file__).stem}}.began").touch()
        while len(list(folder.glob("*.began"))) < 5:
            time.sleep(1)
        dag = DAG(ID)
    """
    top = write(tmp_path / "repo", dag_files({f"waits_{number}": waiting for number in range(5)}))
    assert len({each.code.file for each in read(top, stub_missing=False).dags}) == 5
