"""A task that misbehaves fails, says why, and hurts no other."""

import signal

import pytest

from tests.runtime.world import is_gone
from verdag.core.model import limits

FAULTS = """
def note(context):
    (HERE / f"{context['ti'].task_id}.callback").write_text(str(context["exception"]))

@task
def raises():
    def inner():
        raise ValueError("bad \\0 row \\udc80")
    inner()

@task(on_failure_callback=note)
def segfaults():
    import ctypes
    ctypes.string_at(0)

@task
def exits_zero():
    os._exit(0)

@task
def calls_exit():
    sys.exit(0)

@task
def closes_everything():
    os.closerange(0, 100)
    time.sleep(60)

@task(execution_timeout=timedelta(seconds=0.2))
def sleeps():
    time.sleep(60)

@task(execution_timeout=timedelta(seconds=0.2), on_failure_callback=note)
def ignores_signals():
    signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
    time.sleep(60)

@task
def dies_leaving_a_child():
    child = subprocess.Popen(["sleep", "60"], start_new_session=True)
    (HERE / "left.pid").write_text(str(child.pid))
    os._exit(1)

@task
def forks():
    if pid := os.fork():
        os.waitpid(pid, 0)
    return "once"

@task
def uses_a_pool():
    import multiprocessing
    with multiprocessing.Pool(2) as pool:
        return pool.map(abs, [-1, -2])

@task
def unstorable():
    return object()

@task
def healthy():
    return 1

for each in (raises, segfaults, exits_zero, calls_exit, closes_everything, sleeps, ignores_signals,
             dies_leaving_a_child, forks, uses_a_pool, unstorable, healthy):
    each()
"""


@pytest.fixture(scope="module")
def ended(world):
    return world.run(FAULTS)


@pytest.mark.parametrize(
    ("task_id", "why", "detail"),
    [
        ("raises", "raised", "ValueError: bad \\x00 row \\udc80"),
        ("segfaults", "process_died", "SIGSEGV"),
        ("exits_zero", "process_died", "exited with code 0"),
        ("calls_exit", "raised", "SystemExit"),
        ("closes_everything", "process_died", "closed its channel"),
        ("sleeps", "timed_out", "0.2 s"),
        ("ignores_signals", "timed_out", "0.2 s"),
        ("unstorable", "raised", "TypeError"),
    ],
)
def test_each_fault_has_its_reason(ended, task_id, why, detail):
    assert (ended[task_id].state, ended[task_id].reason.why) == ("failed", why)
    assert detail in ended[task_id].reason.detail


def test_the_others_are_not_hurt(ended):
    assert [ended.result(task_id) for task_id in ("healthy", "forks", "uses_a_pool")] == [1, "once", [1, 2]]


def test_a_traceback_begins_in_the_users_code(ended):
    files = [line for line in ended["raises"].error.splitlines() if line.startswith("  File")]
    assert [line.rpartition(" ")[2] for line in files] == ["raises", "inner"]
    [detail] = [line["error_detail"] for line in ended.lines("raises") if "error_detail" in line]
    assert [frame["name"] for frame in detail[0]["frames"]] == ["raises", "inner"]


def test_a_segfault_shows_its_line(ended):
    assert "in segfaults" in ended["segfaults"].error
    assert "/verdag/" not in ended["segfaults"].error


def test_failure_callbacks_are_called_for_a_process_that_died(ended):
    assert "SIGSEGV" in ended.wrote("segfaults.callback")
    assert "timed out" in ended.wrote("ignores_signals.callback")


def test_what_a_dead_task_started_is_ended(ended):
    assert is_gone(ended.wrote("left.pid"))


def test_a_process_that_a_task_forks_obeys_sigterm_from_its_first_moment(world):
    """A pool's `terminate` waits for ever on a worker that has missed it."""
    ended = world.run("""
        def stop_a_new_child():
            if not (child := os.fork()):
                time.sleep(2)
                os._exit(0)
            os.kill(child, signal.SIGTERM)
            return child

        def endings(children):
            return sorted({os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) for child in children})

        @task
        def plain():
            return endings([stop_a_new_child() for _ in range(20)])

        @task
        def from_threads():
            from concurrent.futures import ThreadPoolExecutor
            with ThreadPoolExecutor(4) as threads:
                return endings(threads.map(lambda _: stop_a_new_child(), range(20)))

        @task
        def with_its_own_handler():
            signal.signal(signal.SIGTERM, lambda *_: os._exit(7))
            if not (child := os.fork()):
                signal.raise_signal(signal.SIGTERM)
                os._exit(0)
            return endings([child])

        @task
        def keeps_its_mask():
            def blocked_after_a_fork():
                endings([os.fork() or os._exit(0)])
                return signal.SIGTERM in signal.pthread_sigmask(signal.SIG_BLOCK, ())
            at_first = blocked_after_a_fork()
            signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGTERM})
            return [at_first, blocked_after_a_fork()]

        plain(), from_threads(), with_its_own_handler(), keeps_its_mask()
    """)
    assert ended.result("plain") == ended.result("from_threads") == [-signal.SIGTERM]
    assert ended.result("with_its_own_handler") == [7]
    assert ended.result("keeps_its_mask") == [False, True]


def test_all_output_reaches_the_log_in_order(world):
    ended = world.run("""
        @task
        def talks():
            import logging
            print("printed")
            logging.getLogger("mine").warning("logged %s", "this")
            subprocess.run("echo from a child; printf 'bad \\\\377 byte\\\\n'; echo on stderr >&2", shell=True)
            print('{"timestamp":"now","level":"info","event": broken')
            print("no newline", end="")
        talks()
    """)
    lines = [(line["logger"], line["level"], line["event"]) for line in ended.lines("talks")]
    assert ("task.stderr", "error", "on stderr") in lines
    assert [line for line in lines if line[0] in ("task.stdout", "mine")] == [
        ("task.stdout", "info", "printed"),
        ("mine", "warning", "logged this"),
        ("task.stdout", "info", "from a child"),
        ("task.stdout", "info", "bad \ufffd byte"),
        ("task.stdout", "info", '{"timestamp":"now","level":"info","event": broken'),
        ("task.stdout", "info", "no newline"),
    ]


def test_a_flood_is_capped_and_the_error_is_kept(world, monkeypatch):
    monkeypatch.setattr(limits, "LOG_BYTES", 200_000)
    ended = world.run("""
        @task
        def floods():
            subprocess.run("yes flood | head -c 20000000", shell=True)
            raise ValueError("after the flood")
        floods()
    """)
    *flood, notice, error = ended.lines("floods")
    assert 1_000 < len(flood) < 3_000
    assert "reached its limit" in notice["event"]
    assert "after the flood" in error["event"]


def test_each_try_has_its_log_and_its_callbacks(world):
    ended = world.run("""
        def note(kind):
            def callback(context):
                with (HERE / "calls").open("a") as calls:
                    calls.write(f"{kind}{context['ti'].try_number} ")
            return callback

        @task(retries=2, retry_delay=timedelta(seconds=0.3), on_retry_callback=note("retry"),
              on_success_callback=note("success"), on_failure_callback=note("failure"))
        def flaky(ti):
            print(f"this is try {ti.try_number}")
            if ti.try_number == 1:
                raise OSError
            if ti.try_number == 2:
                os._exit(3)
        flaky()
    """)
    assert sorted(ended.wrote("calls").split()) == ["retry1", "retry2", "success3"]
    for number in (1, 2, 3):
        assert [line["event"] for line in ended.lines("flaky", number) if line["logger"] == "task.stdout"] == [
            f"this is try {number}"
        ]
