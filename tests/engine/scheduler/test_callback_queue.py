"""The queue's rules, with an agent that the test plays."""

from datetime import UTC, datetime, timedelta

import pytest
from msgspec.structs import replace
from sqlalchemy import update

from tests.support.engine import Clock, Engine
from tests.support.specs import dag, task
from verdag.core.model.about import DagAbout
from verdag.core.model.attempts import Assignment, Callback
from verdag.core.model.callbacks import CALLBACKS_AT_ONCE, CallbackEnd, CallbackNews
from verdag.core.model.listeners import ProjectListeners
from verdag.core.model.runs import Code, Run
from verdag.engine.agent.callback_records import CallbackRecord
from verdag.engine.operations.pruning import Pruning, prune
from verdag.engine.scheduler.callback_queue import CallbackQueue
from verdag.engine.store import callbacks
from verdag.engine.store.tables.callbacks import callback


class Caller(Engine):
    """A server with its queue."""

    def __init__(self, store, run_key=None):
        self.run_key = run_key
        super().__init__(store, clock=Clock(datetime.now(UTC)))

    def start(self):
        super().start()
        self.jobs = []
        locate, project = self.extension.locate, Code("/dags", "")
        self.queue = CallbackQueue(
            self.store, self.lease.id, self.jobs.append, locate, project, self.clock, self.run_key
        )

    def add(self, name, **options):
        run = Run(uid="0" * 32, dag_id="dag", run_id="run", version_key=0, run_after=self.clock())
        assignment = Assignment(token="", run=run, code=Code("/dags", "dag.py"), task_id="task")
        payload = Callback(of="dag", on="success", assignment=assignment, message=name)
        with self.store.write() as tx:
            return callbacks.add_callback(tx, payload, self.clock(), **options)

    def take(self):
        """The jobs that are handed out now."""
        self.jobs.clear()
        for _ in range(2):  # one that is lost is queued by the first look
            self.queue.look()
        return list(self.jobs)

    def tell(self, job, **news):
        with self.store.write() as tx:
            return callbacks.hear(tx, CallbackNews(token=job.token, **news), self.clock())

    def stored(self, key):
        with self.store.read() as tx:
            return callbacks.find_callback(tx, key)

    def stay_silent(self):
        for _ in range(int(self.store.settings.heartbeat_timeout / 5) + 1):
            self.queue.look()
            self.clock.now += timedelta(seconds=5)


@pytest.fixture
def server(any_store):
    return Caller(any_store)


def names(jobs):
    return [job.payload.message for job in jobs]


def test_a_dags_callback_outlives_a_kill_right_after_the_commit(server):
    server.trigger(dag(task("a"), about=DagAbout(callbacks=("success",))))
    server.finish()
    server.restart()
    [job] = server.take()
    assert (job.payload.of, job.payload.on, job.code.file) == ("dag", "success", job.assignment.code.file)
    assert not server.take()


def test_it_is_queued_only_if_its_transaction_commits_and_that_wakes_the_schedulers(server):
    woken = []
    server.store.on_wake = lambda: woken.append(True)
    with pytest.raises(ZeroDivisionError), server.store.write() as tx:
        callbacks.add_callback(tx, ProjectListeners(calls=()), server.clock())
        raise ZeroDivisionError
    assert not woken and not server.take()
    server.add("kept")
    assert woken and names(server.take()) == ["kept"]


def test_those_of_one_key_are_called_in_order_across_servers_whatever_becomes_of_each(server):
    other = Caller(server.store)
    for name in ("a1", "b1", "a2", "a3"):
        server.add(name, order_key=name[0])
    first, unrelated = server.take()
    assert names([first, unrelated]) == ["a1", "b1"] and not other.take()
    server.tell(first, end=CallbackEnd("no process", never_began=True))
    [again] = other.take()
    assert names([again]) == ["a1"] and not server.take()
    other.tell(again, begins_on="host", end=CallbackEnd("it raised"))
    assert names(server.take()) == ["a2"]


def test_one_that_a_dead_server_had_not_begun_goes_to_the_next_and_cannot_begin_twice(server):
    unbegun_key, begun_key = server.add("unbegun"), server.add("begun")
    unbegun, begun = server.take()
    assert server.tell(begun, begins_on="host")
    server.restart()
    [again] = server.take()
    assert names([again]) == ["unbegun"]
    assert not server.tell(unbegun, begins_on="host")
    assert server.tell(again, begins_on="host") and server.tell(again, begins_on="host")  # its answer was lost
    assert server.tell(begun, end=CallbackEnd())  # its agent has outlived the server
    assert (server.stored(unbegun_key).state, server.stored(begun_key).state) == ("running", "success")


def test_one_that_falls_silent_after_it_began_has_failed_and_late_news_changes_nothing(server):
    key = server.add("silent")
    [job] = server.take()
    server.tell(job, begins_on="host")
    server.clock.now += timedelta(hours=1)  # the server stood still, so this silence proves nothing
    assert not server.take() and server.stored(key).state == "running"
    server.stay_silent()
    assert not server.take() and not server.tell(job, end=CallbackEnd())
    assert server.stored(key).state == "failed" and "lost after it began" in server.stored(key).detail


def test_one_that_never_begins_is_placed_a_bounded_number_of_times(server):
    key, count = server.add("hopeless"), 0
    while jobs := server.take():
        count += server.tell(jobs[0], end=CallbackEnd("no process", never_began=True))
    assert (count, server.stored(key).state) == (callbacks.MOST_PLACEMENTS + 1, "failed")


def test_an_agents_record_tells_its_end_or_its_death_at_once(server):
    keys = [server.add(name) for name in ("ends", "dies")]
    jobs = server.take()
    records = [CallbackRecord(server.store.settings.home, job.token) for job in jobs]
    for job, record in zip(jobs, records, strict=True):
        record.hold()
        server.tell(job, begins_on="host")
    records[0].write(CallbackNews(token=jobs[0].token, log=b"last words\n", end=CallbackEnd()))
    server.take()
    assert [server.stored(key).state for key in keys] == ["running", "running"]
    for record in records:
        record.let_go()
    server.take()
    assert [server.stored(key).state for key in keys] == ["success", "failed"]
    with server.store.read() as tx:
        assert callbacks.read_log(tx, keys[0]) == b"last words\n"
    assert not list((server.store.settings.home / "callbacks").iterdir())


def test_a_piece_of_log_that_is_sent_again_is_kept_once(server):
    key = server.add("chatty")
    [job] = server.take()
    for offset, lines in [(0, b"a\n"), (0, b"a\n"), (0, b"a\nb\n"), (0, b"a\n"), (4, b"c\n"), (99, b"far\n")]:
        server.tell(job, log=lines, log_offset=offset)
    with server.store.read() as tx:
        assert callbacks.read_log(tx, key) == b"a\nb\nc\n"


def test_a_server_calls_only_so_many_at_once(server):
    for number in range(CALLBACKS_AT_ONCE + 2):
        server.add(str(number))
    jobs = server.take()
    assert len(jobs) == CALLBACKS_AT_ONCE
    server.tell(jobs[0], end=CallbackEnd())
    assert names(server.take()) == [str(CALLBACKS_AT_ONCE)]


def test_those_of_verdag_run_are_its_own(server):
    run = server.trigger(dag(task("a")))
    server.add("standalone", run=replace(run, standalone=True))
    server.add("served")
    assert names(server.take()) == ["served"]
    assert names(Caller(server.store, run.key).take()) == ["standalone"]


def test_a_newer_kind_is_left_alone_and_a_damaged_one_holds_up_nothing(server):
    newer, damaged, _ = server.add("newer"), server.add("damaged", order_key="k"), server.add("next", order_key="k")
    with server.store.write() as tx:
        tx.execute(update(callback).where(callback.c.key == newer).values(kind="of a newer release"))
        tx.execute(update(callback).where(callback.c.key == damaged).values(payload="{"))
    assert names(server.take()) == ["next"]
    assert (server.stored(newer).state, server.stored(damaged).state) == ("queued", "failed")


def test_pruning_takes_those_that_have_ended(server):
    ended, waiting = server.add("ended", order_key="k"), server.add("waiting", order_key="k")
    server.tell(server.take()[0], end=CallbackEnd())
    later = server.clock() + timedelta(days=1)
    assert prune(server.store, Pruning(later), "someone", later)["callbacks"] == 1
    assert not server.stored(ended) and server.stored(waiting)
