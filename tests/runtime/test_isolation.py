"""What process an attempt gets, and what becomes of the processes that stay."""

import asyncio
import os
import signal
import time

import pytest

from tests.runtime.world import Forgetful, assignment_for, is_gone, until, write_dag
from verdag.core.model.runs import Code
from verdag.engine.agent import forkserver, process_manager, repeatable, warm_parent

COUNTS_IMPORTS = """
SEEN = []
with (HERE / "imports").open("a") as imports:
    imports.write("x")
print("this is for nobody")
"""
COUNTS_ATTEMPTS = """
@task(do_xcom_push=False)
def counts():
    SEEN.append(1)
    with (HERE / "seen").open("a") as seen:
        seen.write(str(len(SEEN)))
counts()
task(task_id="fails")(lambda: SEEN.append(1) or 1 / 0)()
"""


def attempt(world, dag, task_id):
    return world.wait(world.runtime.run(assignment_for(dag, task_id), Forgetful(), lambda _: None, lambda _: None))


@pytest.mark.parametrize(
    ("isolation", "settings", "middle", "seen", "imports"),
    [
        ("fork", {}, "counts", "111", 1),
        ("fresh", {}, "counts", "111", 4),
        ("reuse", {}, "counts", "123", 1),
        ("reuse", {}, "fails", "11", 1),
        ("reuse", {"reuse_attempts": 2}, "counts", "121", 1),
    ],
)
def test_what_an_attempt_sees_of_earlier_ones(world, capfd, isolation, settings, middle, seen, imports):
    with world.isolation(isolation, **settings):
        dag = world.load(COUNTS_ATTEMPTS, COUNTS_IMPORTS)
        for task_id in ("counts", middle, "counts"):
            attempt(world, dag, task_id)
    folder = world.folder / dag.spec.dag_id
    assert ((folder / "seen").read_text(), len((folder / "imports").read_text())) == (seen, imports)
    assert "for nobody" not in "".join(capfd.readouterr())


def test_reuse_renders_nested_templates_for_each_attempt(world):
    above = """
        class Query:
            template_fields = ("text",)
            text = "{{ ti.map_index }}"
    """
    body = """
        @task(max_active_tis_per_dagrun=1)
        def shard(query, number):
            return query.text
        shard.partial(query=Query()).expand(number=[0, 1])
    """
    with world.isolation("reuse"):
        ended = world.run(body, above)
    assert [ended.result("shard[0]"), ended.result("shard[1]")] == ["0", "1"]


def test_forked_processes_draw_different_numbers(world):
    # This stands in for NumPy, which is no dependency: all that the runtime knows of it is `seed()`.
    body = """
        @task
        def draws():
            return [random.random(), numpy.random.state]
        draws.override(task_id="a")(), draws.override(task_id="b")()
    """
    numpy = "import os\nstate = 0\ndef seed():\n    global state\n    state = os.urandom(8).hex()"
    with world.isolation("fork"):
        ended = world.run(body, "import random, numpy.random", numpy__random=numpy)
    assert all(one != other for one, other in zip(ended.result("a"), ended.result("b"), strict=True))


@pytest.mark.parametrize("isolation", ["fork", "reuse"])
def test_a_warm_parent_is_not_used_past_its_age(world, monkeypatch, isolation):
    monkeypatch.setattr(process_manager, "LIFETIME_IN_STARTS", 0)
    with world.isolation(isolation, warm_age=1e-9):
        dag = world.load(COUNTS_ATTEMPTS, COUNTS_IMPORTS)
        for _ in range(2):
            attempt(world, dag, "counts")
    assert (world.folder / dag.spec.dag_id / "imports").read_text() == "xxx"


def test_an_import_is_answered_from_the_store(world):
    world.store_variable("shards", "2")
    dag = world.load("[EmptyOperator(task_id=f't{n}') for n in range(int(Variable.get('shards')))]")
    assert len(dag.spec.tasks) == 2


def test_where_forking_is_unsafe_an_attempt_gets_a_new_interpreter(world, monkeypatch):
    monkeypatch.setattr(repeatable, "FORK_IS_SAFE", False)
    ended = world.run("task(task_id='a')(lambda: hash('differs by interpreter'))()")
    monkeypatch.undo()
    assert ended.result("a") != world.run("task(task_id='a')(lambda: hash('differs by interpreter'))()").result("a")


@pytest.mark.parametrize(
    ("above", "message", "has_line"),
    [
        ("while True:\n    try: time.sleep(9)\n    except BaseException: pass", "more than 0.5 s", True),
        ("signal.signal(signal.SIGALRM, signal.SIG_IGN); time.sleep(60)", "more than 0.5 s", False),
        ("os._exit(0)", "exited with code 0", False),
    ],
)
def test_an_import_that_hangs_or_dies_is_a_problem(world, tmp_path, monkeypatch, above, message, has_line):
    monkeypatch.setattr("verdag.engine.agent.importing.BACKSTOP_SECONDS", 1.0 if not has_line else 60.0)
    path = write_dag(tmp_path, "pass", above)
    with world.isolation(None, import_timeout=0.5):
        [problem] = world.wait(world.runtime.compile(Code(str(tmp_path), path.name))).problems
    assert message in problem.message
    assert (problem.line is not None) == has_line


def test_a_file_that_no_longer_imports_fails_its_attempt(world):
    with world.isolation("fresh"):
        dag = world.load("task(task_id='a')(lambda: 1)()")
        (world.folder / dag.spec.dag_id / "dag.py").write_text("raise KeyError('gone')")
        report = attempt(world, dag, "a")
    assert (report.outcome, report.why) == ("failed", "could_not_start")
    assert "gone" in report.detail


def test_an_attempt_whose_import_is_killed_gets_another_process(world):
    with world.isolation("fresh"):
        dag = world.load(
            "if (HERE / 'kill').exists(): (HERE / 'kill').unlink(); os.kill(os.getpid(), 9)\n"
            "task(task_id='a')(lambda: 1)()"
        )
        (world.folder / dag.spec.dag_id / "kill").touch()
        assert attempt(world, dag, "a").outcome == "success"
        assert not (world.folder / dag.spec.dag_id / "kill").exists()


PARENT = "task(task_id='a')(lambda: (HERE / 'parent').write_text(str(os.getppid())))()"


def test_a_warm_parent_and_its_spares_are_replaced_when_they_die(world):
    dag = world.load(PARENT)
    first = int(world.run_loaded(dag).wrote("parent"))
    for spare in world.runtime._processes._parents[process_manager.key_of(dag.code)]._ready:
        os.kill(spare.pid, signal.SIGKILL)
    assert attempt(world, dag, "a").outcome == "success"
    os.kill(first, signal.SIGKILL)
    for _ in range(4):
        assert attempt(world, dag, "a").outcome == "success"
    assert int(world.run_loaded(dag).wrote("parent")) != first


KILLS_FORKS = """
def killed_while_a_marker_is_left():
    for marker in HERE.glob("kill-*"):
        if marker.name != "kill-all":
            marker.unlink(missing_ok=True)
        os.kill(os.getpid(), 9)
os.register_at_fork(after_in_child=killed_while_a_marker_is_left)
task(task_id="a", do_xcom_push=False)(lambda: None)()
"""


@pytest.mark.parametrize(("marker", "ending"), [("once", ("success", None)), ("all", ("failed", "could_not_start"))])
def test_a_process_that_is_killed_as_it_is_forked_costs_no_try_unless_every_one_is(world, monkeypatch, marker, ending):
    monkeypatch.setattr(forkserver, "_DEATH_SECONDS", 0.05)
    monkeypatch.setattr(warm_parent, "SPARES", 0)
    with world.isolation("fork"):
        dag = world.load(KILLS_FORKS)
        assert attempt(world, dag, "a").outcome == "success"  # a new parent forks once for itself
        (world.folder / dag.spec.dag_id / f"kill-{marker}").touch()
        report = attempt(world, dag, "a")
    assert (report.outcome, report.why) == ending
    assert not (world.folder / dag.spec.dag_id / "kill-once").exists()


def test_all_who_wait_for_a_fork_get_one_when_the_root_is_killed(world):
    count = forkserver.FORKS_IN_FLIGHT + 4  # some hear of the death only when the next root is starting

    async def killed_meanwhile():
        processes = world.runtime._processes
        (await processes.blank()).close()
        os.kill(processes.root_pid, signal.SIGSTOP)
        asyncio.get_running_loop().call_later(0.05, os.kill, processes.root_pid, signal.SIGKILL)
        forked = await asyncio.gather(*(processes.blank() for _ in range(count)))
        pids = {process.pid for process in forked if process.open}
        for process in forked:
            process.close()
        return pids

    with world.isolation("fork"):
        assert len(world.wait(killed_meanwhile())) == count


def test_a_task_outlives_its_warm_parent(world):
    ended = world.run("task(task_id='a')(lambda: os.kill(os.getppid(), 9) or time.sleep(0.2) or 'alive')()")
    assert ended.result("a") == "alive"


@pytest.mark.parametrize("bound", [{"warm_parents": 1}, {"warm_memory_mb": 1}])
def test_warm_parents_are_bounded(world, bound):
    with world.isolation("fork", **bound):
        dag = world.load(PARENT)
        first = world.run_loaded(dag).wrote("parent")
        world.run(PARENT)
        world.wait(until(lambda: is_gone(first)))
        assert world.run_loaded(dag)["a"].state == "success"


def test_more_files_than_warm_parents_can_start_at_the_same_moment(world):
    async def all_at_once():
        runs = asyncio.gather(*(world.runtime.run(assignment_for(dag, "a"), Forgetful(), len, id) for dag in dags))
        async with asyncio.timeout(60):
            while not runs.done():
                time.sleep(0.1)  # a busy agent hears of several imports in one turn of its loop
                await asyncio.sleep(0)
        return [report.outcome for report in runs.result()]

    with world.isolation("fork", warm_parents=1):
        dags = [world.load("task(task_id='a', do_xcom_push=False)(lambda: None)()") for _ in range(5)]
        assert world.wait(all_at_once()) == ["success"] * 5


def test_cancelling_calls_on_kill_and_no_callback(world):
    dag = world.load(
        "Waits(task_id='a', on_failure_callback=lambda _: (HERE / 'called').touch())",
        """
        class Waits(BaseOperator):
            def execute(self, context):
                try:
                    (HERE / "started").touch()
                    for _ in range(600):  # Python notices a signal that comes just before a sleep only after it
                        time.sleep(0.1)
                finally:
                    (HERE / "unwound").touch()
            def on_kill(self):
                Variable.set("asked", "from on_kill")
                (HERE / "killed").touch()
        """,
    )
    folder, events = world.folder / dag.spec.dag_id, []

    async def cancel():
        job = asyncio.create_task(world.runtime.run(assignment_for(dag, "a"), Forgetful(), len, events.append))
        await until((folder / "started").exists)
        job.cancel()
        await asyncio.wait([job])
        [started] = events
        await until(lambda: is_gone(started.pid))

    with world.isolation(None, kill_grace=30):
        world.wait(cancel())
    assert {path.name for path in folder.iterdir()} == {"dag.py", "started", "killed", "unwound"}
