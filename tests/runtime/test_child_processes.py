"""Requests from the processes and threads that a task starts."""

import pytest

from tests.runtime.world import assignment_for, until
from verdag.core.model.configuration import SavedConnection
from verdag.engine.secret_key import Cipher
from verdag.engine.store import connections
from verdag.engine.taskapi import TaskApi

ABOVE = """
import multiprocessing
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from airflow.sdk.execution_time.xcom import XCom

FORK = multiprocessing.get_context("fork")
KEYS = [f"v{number % 8}" for number in range(80)]

def get(key):
    return Variable.get(key, default="nothing")

def get_in_a_pool(keys):
    with FORK.Pool(2) as pool:
        return pool.map(get, keys, chunksize=1)

def everything(place):
    XCom.set("note", "x" * 100_000, **place)
    Variable.set("of_" + place["task_id"], "set")
    password = Connection.get("stored").password
    print("the password is", password, flush=True)
    return [len(XCom.get_one(key="note", **place)), get("of_" + place["task_id"]), password[::-1]]

def place_of(ti):
    return {"dag_id": ti.dag_id, "run_id": ti.run_id, "task_id": ti.task_id}
"""

BODY = """
@task
def forks():
    with FORK.Pool(4) as pool:
        theirs = pool.map_async(get, KEYS, chunksize=1)
        own = list(map(get, KEYS))
        return [theirs.get(30), own]

@task
def grandchildren():
    with ProcessPoolExecutor(2, FORK) as pool:
        return list(pool.map(get_in_a_pool, [KEYS, KEYS]))

@task
def threads_that_fork():
    def in_a_child(key):
        if not (child := os.fork()):
            os._exit(int(get(key)[1:]))
        return [get(key), f"v{os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])}"]

    get("v0")  # or a fork could inherit the lock of an import that another thread is making
    with ThreadPoolExecutor(4) as pool:
        return [list(each) for each in zip(*pool.map(in_a_child, KEYS[:24]))]

@task
def signal_handler():
    found = []
    signal.signal(signal.SIGUSR1, lambda *_: found.append(get("v1")))
    get("v0")
    subprocess.Popen(["sh", "-c", f"sleep 0.05; kill -USR1 {os.getpid()}"])
    own = set()
    while not found:
        own.add(len(get("large")))
    return [found, list(own)]

@task
def every_kind(ti=None):
    with FORK.Pool(1) as pool:
        return pool.apply_async(everything, [place_of(ti)]).get(30)

@task
def missing():
    with FORK.Pool(1) as pool:
        pool.apply_async(Variable.get, ["missing"]).get(30)

@task
def tells_a_secret():
    with FORK.Pool(1) as pool:
        raise ValueError("refused: " + pool.apply_async(get, ["child_token"]).get(30))

@task
def kills(ti=None):
    def asks_for_ever(started):
        while True:
            ti.xcom_push("large", "x" * 1_000_000)
            started.set()
            get("large")

    found = []
    for number in range(8):
        child = FORK.Process(target=asks_for_ever, args=[started := FORK.Event()])
        child.start()
        assert started.wait(30)
        time.sleep(number / 1000)
        child.kill()
        found += [get(f"v{number}")]
    return [found, get_in_a_pool(found)]

@task
def copy_returns():
    reading, writing = os.pipe()
    if os.fork():
        return "the task's"
    os.close(writing)
    os.read(reading, 1)  # until the task's process has ended
    try:
        (HERE / "late").write_text(get("v1"))
    except Exception as error:
        (HERE / "late").write_text(str(error))
    return "the copy's"

@task
def pushes(item, ti=None):
    child = FORK.Process(target=ti.xcom_push, args=["return_value", item])
    child.start()
    child.join()

forks(), grandchildren(), threads_that_fork(), every_kind(), missing(), tells_a_secret(), kills(), copy_returns()
task(task_id="after")(lambda item: item).expand(item=pushes.expand(item=[1, 2]))
signal_handler()
"""

KEYS = [f"v{number % 8}" for number in range(80)]
PASSWORD = "only-a-child-reads-this"


@pytest.fixture(scope="module")
def stored(world):
    for key, value in {**dict(zip(KEYS, KEYS, strict=True)), "large": "x" * 1_000_000, "child_token": PASSWORD}.items():
        world.store_variable(key, value)
    with world.store.write() as tx:
        connection = SavedConnection(conn_id="stored", conn_type="http", password=PASSWORD)
        connections.save_connection(tx, Cipher(world.store.settings), connection)
    return world


@pytest.fixture(scope="module")
def ended(stored):
    return stored.run(BODY, ABOVE)


@pytest.mark.parametrize(
    ("task_id", "expected"),
    [
        ("forks", [KEYS] * 2),
        ("grandchildren", [KEYS] * 2),
        ("threads_that_fork", [KEYS[:24]] * 2),
        ("kills", [KEYS[:8]] * 2),
        ("signal_handler", [["v1"], [1_000_000]]),
    ],
)
def test_each_process_gets_the_value_that_it_asked_for(ended, task_id, expected):
    assert ended.result(task_id) == expected


def test_a_child_makes_every_kind_of_request_and_its_secrets_are_masked(ended):
    assert ended.result("every_kind") == [100_000, "set", PASSWORD[::-1]]
    assert "the password is ***" in ended.log("every_kind")
    assert ended["tells_a_secret"].reason.detail == "ValueError: refused: ***"
    assert PASSWORD not in ended["tells_a_secret"].error + ended.log("tells_a_secret")


def test_a_workers_error_reaches_the_task(ended):
    assert "Variable missing not found" in ended["missing"].reason.detail


def test_a_result_that_a_child_pushes_counts(ended):
    assert [ended.result("after[0]"), ended.result("after[1]")] == [1, 2]


def test_a_task_whose_children_push_no_result_does_not_look_for_one(stored):
    plane = Results(stored)
    dag = stored.load("task(task_id='a')(lambda: print(get_in_a_pool(['v1'])))()", ABOVE)
    assert stored.wait(stored.runtime.run(assignment_for(dag, "a"), plane, len, id)).outcome == "success"
    assert "GetVariable" in plane.kinds and "GetXCom" not in plane.kinds


def test_a_child_that_outlives_its_task_is_refused_and_gets_no_default(world, ended):
    late = ended.folder / "late"
    world.wait(until(lambda: late.exists() and late.read_text()))
    assert "cannot reach Verdag: the task has ended" in late.read_text()
    assert ended.result("copy_returns") == "the task's"


def test_a_child_cannot_speak_for_the_next_attempt_in_a_reused_process(stored):
    body = """
        @task
        def first():
            global pool
            pool = FORK.Pool(1)
            return [os.getpid(), pool.apply(get, ["v1"])]

        @task
        def second():
            try:
                return [os.getpid(), pool.apply(get, ["v1"])]
            except PermissionError as error:
                return [os.getpid(), str(error), get_in_a_pool(["v2"])]
            finally:
                pool.terminate()

        first(), second()
    """
    plane = Results(stored)
    with stored.isolation("reuse"):
        dag = stored.load(body, ABOVE)
        for name in ("first", "second"):
            stored.wait(stored.runtime.run(assignment_for(dag, name), plane, len, id))
    (pid, value), (same_pid, refusal, values) = plane.results
    assert (same_pid, value, values) == (pid, "v1", ["v2"])
    assert "the task has ended" in refusal


class Results:
    """Reads the stored Variables, and keeps a task's result for itself."""

    def __init__(self, world):
        self._api, self.results, self.kinds = TaskApi(world.store), [], []

    async def ask(self, assignment, request):
        self.kinds.append(request["type"])
        if request["type"] == "SetXCom":
            self.results.append(request["value"])
        return self._api.answer(None, request) if request["type"] == "GetVariable" else None


def test_the_children_of_an_import_and_of_a_trigger_are_served(stored):
    ended = stored.run(
        """
        class Forks(BaseTrigger):
            def serialize(self):
                return f"{__name__}.Forks", {}

            async def run(self):
                yield TriggerEvent(get_in_a_pool(KEYS))

        class Defers(BaseOperator):
            def execute(self, context):
                self.defer(trigger=Forks(), method_name="resume")

            def resume(self, context, event):
                return [event, AT_IMPORT]

        Defers(task_id="a")
        """,
        ABOVE + "from airflow.triggers.base import BaseTrigger, TriggerEvent\nAT_IMPORT = get_in_a_pool(KEYS[:8])",
    )
    assert ended.result("a") == [KEYS, KEYS[:8]]


@pytest.mark.slow
def test_a_new_interpreter_is_served_and_finds_the_functions_of_the_dag_file(stored):
    ended = stored.run(
        """
        @task
        def starts(method, ti=None):
            with ProcessPoolExecutor(1, multiprocessing.get_context(method)) as pool:
                light = pool.submit(eval, "'airflow' in __import__('sys').modules").result()
                answers = pool.submit(everything, place_of(ti)).result()
                return [light, answers, pool.submit(get_in_a_pool, KEYS).result()]

        starts.override(task_id="spawn")("spawn"), starts.override(task_id="forkserver")("forkserver")
        """,
        ABOVE,
    )
    for method in ("spawn", "forkserver"):
        assert ended.result(method) == [False, [100_000, "set", PASSWORD[::-1]], KEYS]
        assert "the password is ***" in ended.log(method)


@pytest.mark.slow
def test_the_forks_of_a_virtualenv_script_get_their_own_answers(stored):
    ended = stored.run(
        """
        @task.external_python(python=sys.executable, expect_airflow=False)
        def script(keys):
            import multiprocessing
            from airflow.sdk import Variable
            fork = multiprocessing.get_context("fork")
            results = fork.SimpleQueue()
            children = [fork.Process(target=lambda: results.put(list(map(Variable.get, keys)))) for _ in range(3)]
            [each.start() for each in children]
            return [list(map(Variable.get, keys)), *(results.get() for _ in children)]

        script(KEYS)
        """,
        ABOVE,
    )
    assert ended.result("script") == [KEYS] * 4
