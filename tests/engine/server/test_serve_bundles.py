"""A real server with a folder and a git repository, as local tasks and as a Celery worker see them."""

import json
import shutil
import textwrap

import pytest

from tests.engine.executors.driving import PATIENT, Driver
from tests.support.celery import Worker, celery_server
from tests.support.git import LIST, Repository, listed
from tests.support.server import Server
from tests.support.services import require

DAG = """
    import time
    from pathlib import Path
    from airflow.sdk import dag, task

    @dag(dag_id="NAME")
    def flow():
        @task
        def wait(dag_run=None):
            while "until" in dag_run.conf and not Path(dag_run.conf["until"]).exists():
                time.sleep(0.05)

        @task
        def tell(ti=None):
            import helper
            bundle = ti.bundle_instance
            data = Path(bundle.path, "../models", "".join(["ra", "tes"]))
            print("SAW", bundle.name, bundle.version, helper.WORD, data.exists() and data.read_text(), "END")

        wait() >> tell()

    flow()
"""


@pytest.fixture
def repo(tmp_path, monkeypatch):
    """It is listed beside a folder whose files have the same names."""
    repo = Repository(tmp_path / "repo")
    files = {"dags/flow.py": DAG.replace("NAME", "of_git"), "dags/helper.py": "WORD = 'old'", "models/rates": "1"}
    repo.first = repo.commit(files)
    (tmp_path / "dags").mkdir()
    (tmp_path / "dags" / "flow.py").write_text(textwrap.dedent(DAG.replace("NAME", "of_folder")))
    (tmp_path / "dags" / "helper.py").write_text("WORD = 'local'")
    monkeypatch.setenv(LIST, listed(folder=tmp_path / "dags", git=repo.arguments(subdir="dags")))
    return repo


def saw(driver, run):
    assert driver.ended(run).state == "success", driver.server.log
    return driver.log(run, "tell").partition("SAW ")[2].partition(" END")[0].split()


def through_a_force_push(driver, repo, cli):
    """Gives the new commit."""
    held = driver.trigger("of_git", until=repo.path.parent / "go")
    driver.until(held, "wait", "running")
    second = repo.commit({"dags/helper.py": "WORD = 'new'", "models/rates": "2"}, "--amend")
    assert cli("dags", "reserialize", "-B", "git").returncode == 0
    assert saw(driver, driver.trigger("of_git")) == ["git", second, "new", "2"]
    (repo.path.parent / "go").touch()
    assert saw(driver, held) == ["git", repo.first, "old", "1"]
    assert json.loads(cli("explain", "of_git", held.run_id, "--json").stdout)["bundle_version"] == repo.first
    assert saw(driver, driver.trigger("of_folder")) == ["folder", "None", "local", "False"]
    return second


@pytest.mark.slow
def test_a_run_keeps_its_commit_and_the_last_good_one_outlives_the_repository(repo, tmp_path, home, cli):
    with Server(tmp_path / "dags", env=PATIENT) as server, server.store() as store:
        driver = Driver(server, store)
        second = through_a_force_push(driver, repo, cli)
        server.stop()
        shutil.rmtree(repo.path)
        shutil.rmtree(home / "bundles")
        server.start()
        assert saw(driver, driver.trigger("of_git")) == ["git", second, "new", "2"]
        done = cli("dags", "reserialize")
        assert (done.returncode, f"Its DAGs stay at {second}." in done.stderr) == (1, True)


@pytest.mark.service
def test_a_worker_gets_the_runs_whole_commit_without_the_list(repo, tmp_path, cli):
    require(shutil.which("redis-server"), "Redis")
    with (
        celery_server(tmp_path / "dags", env=PATIENT, workers=0) as server,
        server.store() as store,
        Worker(server, env={LIST: ""}),
    ):
        through_a_force_push(Driver(server, store), repo, cli)


@pytest.mark.slow
def test_check_and_reserialize_fetch_without_a_server(repo, tmp_path, home, cli, monkeypatch):
    gone = repo.arguments(repo_url=str(tmp_path / "gone"))
    with monkeypatch.context() as patch:
        patch.setenv(LIST, listed(folder=tmp_path / "dags", git=repo.arguments(), again=repo.arguments(), gone=gone))
        done = cli("check", "--json")
    found = json.loads(done.stdout)
    assert (done.returncode, {each["dag_id"]: each["can_run"] for each in found["dags"]}) == (
        2,
        {"of_folder": True, "of_git": False},
    )
    assert f"also given to a DAG in git@{repo.first[:12]}/dags/flow.py" in found["dags"][1]["problems"][0]["message"]
    assert [(each["file"], each["construct"]) for each in found["problems"]] == [("gone", "bundle")]
    assert not (home / "verdag.db").exists()

    assert cli("dags", "reserialize").returncode == 0
    monkeypatch.delenv(LIST)  # which must not deactivate them
    assert cli("dags", "reserialize").stderr == "Imported 2 files again.\n"
    rows = json.loads(cli("dags", "list", "-o", "json").stdout)
    assert [(each["dag_id"], each["bundle_name"]) for each in rows] == [("of_folder", "folder"), ("of_git", "git")]
    assert rows[1]["bundle_version"] == repo.first
