"""Tasks share one import of their file only if it is shown to be repeatable."""

import json
import time
from pathlib import Path

import pytest

from tests.runtime.world import HEADER
from verdag.dagfiles.load import load_dag

ONE_TASK = "task(task_id='a')(lambda: 1)()"
TWO_TASKS = "task(task_id='a')(lambda: seen())() >> task(task_id='b')(lambda: seen())()"
FIRST_LINE = HEADER.count("\n") + 1
WORKLOADS = Path(__file__).parents[2] / "benchmarks/workloads"


@pytest.mark.parametrize(
    ("above", "cause"),
    [
        # The clock.
        ("time.time()", "calls `time.time`"),
        ("time.strftime('%d')", "calls `time.strftime`"),
        ("import datetime; datetime.date.today()", "calls `date.today`"),
        ("import pendulum; pendulum.yesterday()", "calls `datetime.now`, through `yesterday`"),
        ("from airflow.sdk import timezone; timezone.utcnow()", "calls `datetime.now`"),
        ("import datetime, functools; DAY = functools.partial(datetime.date.today)()", "refers to `date.today`"),
        ("import collections; YEAR = collections.defaultdict(time.gmtime)[None].tm_year", "refers to `time.gmtime`"),
        ("import ctypes; DAY = ctypes.CDLL(None).time(0) // 86400", "ctypes"),
        ("import dateutil.parser; dateutil.parser.parse('06:00')", "calls `datetime.now`"),
        ("eval('time.time_ns()')", "calls `time.time_ns`"),
        # Chance.
        ("import random; random.choice('ab')", "calls `Random.getrandbits`"),
        ("import random; random.seed(1)", "calls `Random.seed`"),
        ("import secrets; secrets.token_hex()", "calls `os.urandom`"),
        ("import uuid; uuid.uuid1()", "through `uuid1`"),
        ("import _random; RNG = _random.Random()", "leaves a `_random.Random` in `RNG`"),
        # The process.
        ("os.getpid()", "calls `os.getpid`"),
        ("import socket; socket.gethostname()", "gethostname"),
        ("import atexit; atexit.register(print)", "calls `atexit.register`"),
        ("signal.signal(signal.SIGUSR1, print)", "calls `_signal.signal`"),
        ("import threading; threading.Thread(target=time.sleep, args=[60]).start()", "through `Thread.start`"),
        ("import multiprocessing; LOCK = multiprocessing.Lock()", "calls"),
        ("import mmap; SHARED = mmap.mmap(-1, 8)", "mmap"),
        ("subprocess.run('true')", "through `Popen.__init__`"),
        ("from airflow.sdk import get_parsing_context; get_parsing_context()", "asks which task"),
        # Files.
        ("Path(__file__).read_text()", "opens `dag.py`"),
        ("import io; io.FileIO(__file__).close()", "opens `dag.py`"),
        ("import linecache; linecache.getline(str(HERE.parent / 'home/verdag.db'), 1)", "opens `verdag.db`"),
        ("__loader__.get_data(str(HERE.parent / 'home/verdag.db'))", "opens `verdag.db`"),
        ("Path('/dev/fd').resolve()", "follows a link"),
        ("(HERE / 'flag').exists()", "calls `os.stat`"),
        ("list(HERE.glob('*.yaml'))", "through `Path.glob`"),
        ("import tempfile; WORK = tempfile.TemporaryDirectory()", "through `TemporaryDirectory.__init__`"),
        # Services.
        ("import sqlite3; sqlite3.connect(HERE / 'control.db').close()", "connect"),
        ("import socket; PAIR = socket.socketpair()", "socketpair"),
        ("import psycopg2", "psycopg2"),
        ("Variable.get('region')", "reads the Variable `region`"),
        ("Variable.get('absent', None)", "reads the Variable `absent`"),
        ("Connection.get('warehouse')", "reads the Connection `warehouse`"),
    ],
)
def test_an_import_that_reaches_outside_is_told_with_its_line(world, above, cause):
    found = world.load(ONE_TASK, above).compiled.unrepeatable
    assert cause in found.what
    assert (found.file, found.line) == ("dag.py", FIRST_LINE)


def test_what_no_trace_can_see_is_found_by_comparing_two_imports(world):
    hidden = "import functools, operator\nPID = functools.partial(operator.itemgetter('getpid')(vars(os)))()"
    found = world.load(ONE_TASK, hidden).compiled.unrepeatable
    assert (found.what, found.line) == ("gives `PID` another value each time", FIRST_LINE + 1)


def test_a_helper_and_a_constructor_are_judged_too(world):
    helper = "import time\nfrom airflow.sdk import BaseOperator\nclass Stamped(BaseOperator):\n"
    helper += "    def __init__(self, **options):\n        super().__init__(**options)\n        self.at = time.time()"
    found = world.load("Stamped(task_id='a')", "from stamps import Stamped", stamps=helper).compiled.unrepeatable
    assert (found.file, found.line) == ("stamps.py", 6)


def test_a_template_is_blamed_on_its_task(world):
    found = world.load("BashOperator(task_id='a', bash_command='run.sh')").compiled.unrepeatable
    assert ("template of `a`" in found.what, found.line) == (True, FIRST_LINE + 2)


@pytest.mark.parametrize(
    "above",
    [
        "import json, logging, re; logging.getLogger('x').warning('%s', re.compile(json.dumps([1]))); print('hello')",
        "import pendulum; START = pendulum.datetime(2026, 1, 1, tz='Europe/Berlin').add(days=1)",
        "import dataclasses, enum\n@dataclasses.dataclass\nclass Table: name: str\nT = Table(enum.Enum('E', 'a').a)",
        "from time import time as now\nREGION = os.environ.get('REGION', str(HERE.resolve()))\ndef late(): now()",
        "import datetime; START = datetime.datetime.strptime('2026-01-01', '%Y-%m-%d')",
        "import zoneinfo; ZONE = zoneinfo.ZoneInfo('Asia/Tokyo')",
        "from airflow.sdk import CronTriggerTimetable as Cron; AT = Cron('0 6 * * *', timezone='UTC')",
        "from airflow.sdk import Param; SIZE = Param(1, type='integer'); SIZE.resolve()",
    ],
)
def test_a_plain_import_is_shared(world, above):
    ended = world.run(TWO_TASKS, f"{above}\ndef seen(): return os.getppid()")
    assert ended.result("a") == ended.result("b") != world.runtime._processes.root_pid


@pytest.mark.parametrize("name", ["chain", "fan", "mapped", "cascade"])
def test_the_workloads_are_shared(world, name):
    assert (
        world.wait(load_dag(WORKLOADS / f"{name}.py", None, world.runtime, keep_warm=True)).compiled.unrepeatable
        is None
    )


def test_an_import_that_passed_is_checked_again_when_its_source_differs(world, monkeypatch):
    monkeypatch.setattr("verdag.engine.agent.process_manager.LIFETIME_IN_STARTS", 0)
    with world.isolation(None, warm_age=1e-9):
        dag = world.load(TWO_TASKS, "def seen(): return os.getppid()")
        assert world.run_loaded(dag).result("b") != world.runtime._processes.root_pid
        with Path(dag.code.root, "dag.py").open("a") as file:
            file.write("\ntime.time()")
        assert world.run_loaded(dag).result("b") == world.runtime._processes.root_pid


def test_checking_an_import_does_not_repeat_what_it_does(world):
    dag = world.load(ONE_TASK, "with (HERE / 'imports').open('a') as imports: imports.write('x')")
    assert (world.folder / dag.spec.dag_id / "imports").read_text() == "x"


def test_each_task_has_its_own_open_file_generator_and_uuid(world):
    above = """
        import random, uuid
        SOURCE, RNG, BATCH = open(__file__), random.Random(), uuid.uuid4().hex
        def seen(): return [len(SOURCE.read()) > 0, RNG.random(), BATCH]
    """
    ended = world.run(TWO_TASKS, above)
    assert [one == other for one, other in zip(ended.result("a"), ended.result("b"), strict=True)] == [
        True,
        False,
        False,
    ]


def test_the_next_task_sees_a_change_to_json_outside_the_folder(world):
    outside = world.folder / "outside.json"
    outside.write_text(json.dumps("old"))
    above = f"""
        import json
        VALUE = json.loads(Path({str(outside)!r}).read_text())
        def seen(): return subprocess.run(['sed', '-i', 's/old/new/', {str(outside)!r}], check=True) and VALUE
    """
    ended = world.run(TWO_TASKS, above)
    assert [ended.result("a"), ended.result("b")] == ["old", "new"]


def test_a_time_sensor_just_after_midnight_waits_for_the_coming_morning(world):
    midnight = int(time.time()) + 4
    above = f"""
        import datetime, pendulum
        from airflow.providers.standard.sensors.time import TimeSensor
        START = pendulum.datetime(2024, 1, 1, tz=pendulum.FixedTimezone({(43200 - midnight) % 86400 - 43200}))
    """
    body = f"""
        evening = task(task_id='evening')(lambda: time.sleep(max({midnight + 0.1} - time.time(), 0)))()
        evening >> TimeSensor(task_id='six', target_time=datetime.time(6), poke_interval=0.1, timeout=0.2)
    """
    ended = world.run(body, above, "start_date=START")
    assert (ended["six"].state, ended["six"].reason.why) == ("failed", "timed_out")


@pytest.mark.parametrize("isolation", [None, "fork"])
def test_an_exit_handler_of_the_import_runs_in_each_task(world, isolation):
    above = """
        import atexit
        def seen(): return os.getpid()
        atexit.register(lambda: (HERE / f"left_{os.getpid()}").touch())
    """
    with world.isolation(isolation):
        ended = world.run(TWO_TASKS, above)
    assert all((ended.folder / f"left_{ended.result(name)}").exists() for name in "ab")


def test_a_failed_tasks_temporary_folder_is_removed(world):
    body = """
        @task
        def leaks():
            scratch = tempfile.TemporaryDirectory(dir=HERE)
            raise RuntimeError(scratch.name)
        leaks()
    """
    ended = world.run(body, "import tempfile")
    assert str(ended.folder / "tmp") in ended["leaks"].error
    assert [path.name for path in ended.folder.iterdir()] == ["dag.py"]


def test_under_fork_a_temporary_folder_of_the_import_outlives_the_first_task(world):
    above = "import tempfile\nWORK = tempfile.TemporaryDirectory(dir=HERE)\ndef seen(): return os.path.isdir(WORK.name)"
    with world.isolation("fork"):
        dag = world.load(ONE_TASK.replace("1", "seen()"), above)
        assert [world.run_loaded(dag).result("a") for _ in range(2)] == [True, True]


def test_a_run_of_one_file_keeps_its_code_through_an_edit(world):
    above = """
        NOW, WORD = time.time(), "old"
        def seen(): return subprocess.run(["sed", "-i", "s/old/new/", __file__], check=True) and WORD
    """
    assert world.run(TWO_TASKS, above).result("b") == "old"
