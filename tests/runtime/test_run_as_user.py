"""Tasks as the account `nobody`, through the real sudo."""

import asyncio
import getpass
import os
import pwd
import shutil
import site
import subprocess
import sys
import tempfile
from pathlib import Path
from unittest import mock

import pytest
from msgspec.structs import replace

import verdag
from tests.runtime.world import Forgetful, assignment_for, is_gone, opened_world, until
from tests.support.services import require
from verdag.core.model.dag_bundles import BundleVersion
from verdag.core.model.reasons import Why

pytestmark = pytest.mark.service

NOBODY = "default_args={'run_as_user': 'nobody'}"


def python_for_nobody(folder):
    """Ours may be installed in a home that is closed to others. The system's then takes its place."""
    if subprocess.run(["sudo", "-n", "-u", "nobody", sys.executable, "-c", ""], capture_output=True).returncode == 0:
        return sys.executable
    name = "python{}.{}".format(*sys.version_info)
    system = require(shutil.which(name, path=os.defpath), f"a {name} that every user can run")
    subprocess.run([system, "-m", "venv", "--without-pip", folder], check=True)
    paths = [Path(verdag.__file__).parents[1], *site.getsitepackages()]
    (folder / "lib" / name / "site-packages" / "ours.pth").write_text("\n".join(map(str, paths)))
    return str(folder / "bin" / "python")


@pytest.fixture(scope="module")
def shared():
    """A folder that others can enter, which pytest's are not."""
    require(shutil.which("sudo"), "sudo")
    if os.geteuid():
        pytest.skip("only root may use sudo without an entry in sudoers")
    with tempfile.TemporaryDirectory() as name:
        (folder := Path(name)).chmod(0o755)
        (folder / "out").mkdir()
        (folder / "out").chmod(0o777)
        yield folder


@pytest.fixture(scope="module")
def world(shared):
    environment = {"OUT": str(shared / "out"), "KRB5CCNAME": "ours", "VERDAG_SECRET_KEY": "not-for-tasks-at-all"}
    with (
        mock.patch("sys.executable", python_for_nobody(shared / "python")),
        opened_world(shared, environment) as opened,
    ):
        yield opened


def result_of(world, dag, **code):
    """Of the task `t`, with its code where a server would have it."""
    told = []

    class Recording:
        async def ask(self, assignment, request):
            told.append(request)

    assignment = replace(assignment_for(dag, "t"), code=replace(dag.code, **code))
    report = world.wait(world.runtime.run(assignment, Recording(), lambda _: None, lambda _: None))
    assert report.outcome == "success", report
    return next(each["value"] for each in told if each["type"] == "SetXCom")


def test_a_task_of_another_user_has_all_that_a_task_has_and_nothing_of_the_home(world, shared):
    world.store_variable("api_token", "a-secret-of-some-length")
    ended = world.run(
        """
        def note(context): (OUT / "callback").write_text(pwd.getpwuid(os.getuid()).pw_name)
        @task(run_as_user=None)
        def before(): return "given"
        @task.branch(on_success_callback=note)
        def choose(given, ti):
            print("token", Variable.get("api_token"))
            seen = {name: os.environ.get(name) for name in ("HOME", "USER", "KRB5CCNAME", "VERDAG_SECRET_KEY")}
            readable = [name for name in ("home", "home/verdag.db") if os.access(HERE.parent / name, os.R_OK)]
            ti.xcom_push("seen", [os.getuid(), given, seen, readable, os.getpid()])
            return "waits"
        class Waits(BaseOperator):
            def execute(self, context): self.defer(trigger=TimeDeltaTrigger(timedelta()), method_name="resume")
            def resume(self, context, event): return os.getuid()
        choose(before()) >> [Waits(task_id="waits"), EmptyOperator(task_id="other")]
        command = "echo $$ > $OUT/slow; sleep 600"
        BashOperator(task_id="slow", bash_command=command, execution_timeout=timedelta(seconds=2))
        task(lambda: os.getuid(), task_id="own", run_as_user=getpass.getuser())()
        """,
        above="""
        import getpass, pwd
        from airflow.providers.standard.triggers.temporal import TimeDeltaTrigger
        OUT = Path(os.environ["OUT"])
        """,
        options=NOBODY,
    )
    nobody = pwd.getpwnam("nobody")
    assert ended.result("waits") == nobody.pw_uid and ended.result("own") == os.getuid()
    environment = {"HOME": nobody.pw_dir, "USER": "nobody", "KRB5CCNAME": None, "VERDAG_SECRET_KEY": None}
    assert ended.xcom("choose", "seen") == [nobody.pw_uid, "given", environment, [], ended["choose"].pid]
    assert "token ***" in ended.log("choose") and "a-secret" not in ended.log("choose")
    assert ended["other"].state == "skipped" and (shared / "out" / "callback").read_text() == "nobody"
    assert ended["slow"].reason.why == Why.TIMED_OUT and is_gone((shared / "out" / "slow").read_text())


def test_it_gets_the_stored_code_that_it_may_read_and_its_writes_are_remembered(world, shared):
    dag = world.load(
        """
        @task
        def t():
            import helper
            (HERE / "made.sql").write_text("output")
            try:
                import closed
            except PermissionError:
                return helper.WORD
        t()
        """,
        options=NOBODY,
        helper="WORD = 'old'",
        closed="",
    )
    folder, copy = Path(dag.code.root), world.store.settings.home / "versions" / "one"
    (folder / "made.sql").write_text("select 1")
    shutil.copytree(folder, copy)
    (folder / "helper.py").write_text("WORD = 'new'")
    (folder / "closed.py").chmod(0o600)
    (folder / "made.sql").chmod(0o666)
    assert result_of(world, dag, copy=str(copy)) == "old"
    assert len(list(copy.with_name("written").iterdir())) == 1


def test_it_works_in_a_copy_of_a_checkout_that_is_in_the_home(world):
    dag = world.load("task(lambda: (HERE.parent / 'data.csv').read_text(), task_id='t')()", options=NOBODY)
    checkout = world.store.settings.home / "bundles" / "team" / "tasks" / ("a" * 64)
    shutil.copytree(dag.code.root, checkout / "dags")
    (checkout / "data.csv").write_text("1,2")
    bundle = BundleVersion("team", "commit", None, checkout.name, "dags")
    assert result_of(world, dag, root=str(checkout / "dags"), bundle=bundle) == "1,2"


def test_stopping_calls_on_kill_and_leaves_nothing(world, shared):
    dag = world.load(
        """
        class Stubborn(BaseOperator):
            def execute(self, context):
                child = subprocess.Popen(["sleep", "600"], start_new_session=True)
                (OUT / "draft").write_text(f"{os.getpid()} {child.pid} {os.environ['AIRFLOW_HOME']}")
                (OUT / "draft").rename(OUT / "began")
                time.sleep(600)
            def on_kill(self):
                (OUT / "on_kill").touch()
                time.sleep(600)
        Stubborn(task_id="t")
        """,
        above="OUT = Path(os.environ['OUT'])",
        options=NOBODY,
    )

    async def stopped():
        running = world.runtime.run(assignment_for(dag, "t"), Forgetful(), lambda _: None, lambda _: None)
        running = asyncio.create_task(running)
        await until((shared / "out" / "began").exists)
        running.cancel()
        await asyncio.wait([running])

    world.wait(stopped())
    *pids, airflow_home = (shared / "out" / "began").read_text().split()
    assert (shared / "out" / "on_kill").exists() and all(map(is_gone, pids))
    assert not Path(airflow_home).parent.exists()


@pytest.mark.parametrize(
    ("user", "sudo", "mode", "words"),
    [
        ("no-such-user", "real", 0o755, "has no such user. Create the account"),
        ("nobody", "absent", 0o755, "sudo is not installed, or is not on the PATH. Install sudo"),
        ("nobody", "refuses", 0o755, "is required. Allow it in sudoers: `root ALL=(nobody) NOPASSWD:SETENV:"),
        ("nobody", "real", 0o700, "that user cannot read"),
    ],
)
def test_an_obstacle_fails_the_task_with_its_cause_and_remedy(world, tmp_path, monkeypatch, user, sudo, mode, words):
    dag = world.load(f"""
        task(lambda: 1, task_id="t", run_as_user={user!r}, on_failure_callback=lambda _: (HERE / "called").touch())()
        task(lambda: 1, task_id="own", run_as_user={getpass.getuser()!r})()
    """)
    Path(dag.code.root).chmod(mode)
    if sudo == "refuses":
        (tmp_path / "sudo").write_text("#!/bin/sh\necho 'sudo: a password is required' >&2; exit 1")
        (tmp_path / "sudo").chmod(0o755)
    if sudo != "real":
        monkeypatch.setenv("PATH", str(tmp_path))
    ended = world.run_loaded(dag)
    assert ended.states == {"t": "failed", "own": "success"} and (ended.folder / "called").exists()
    assert ended["t"].reason.why == Why.COULD_NOT_START and words in ended["t"].reason.detail


def test_the_default_holds_for_a_task_that_names_no_user(world):
    ended = world.run(
        """
        task(lambda: os.getuid(), task_id="plain")()
        task(lambda: os.getuid(), task_id="named", run_as_user="root")()
        """,
        above="os.environ['AIRFLOW__CORE__DEFAULT_IMPERSONATION'] = 'nobody'",
    )
    assert (ended.result("plain"), ended.result("named")) == (pwd.getpwnam("nobody").pw_uid, 0)
