"""The real scheduler on a real store, with a made-up clock and executor."""

from datetime import UTC, datetime, timedelta

import msgspec
from sqlalchemy import select

from verdag.core.model.attempts import Lost, Outcome, Report, Started
from verdag.core.model.callbacks import Payload
from verdag.core.model.reasons import Why, label
from verdag.core.model.runs import Code, Run
from verdag.engine.scheduler.extension import SchedulerExtension
from verdag.engine.scheduler.lease import Lease
from verdag.engine.scheduler.scheduler import Scheduler
from verdag.engine.store import dialects, instances, runs, versions
from verdag.engine.store.tables.callbacks import callback
from verdag.engine.store.tables.dags import dag as dag_table

EPOCH = datetime(2026, 1, 1, tzinfo=UTC)


class Clock:
    def __init__(self, now=EPOCH):
        self.now = now

    def __call__(self):
        return self.now


class HandExecutor:
    """Runs nothing: it keeps what it is given, and the test says what comes of it."""

    claimant = None

    def __init__(self, parallelism=32, remote=False):
        self.parallelism, self.remote = parallelism, remote
        self.emit = None
        self.attempts = {}  # the live assignments, by token
        self.launched, self.watched, self.cancelled, self.released = [], [], [], []

    def launch(self, assignment):
        self.attempts[assignment.token] = assignment
        self.launched.append(assignment)

    def watch(self, assignment, deferral):
        self.attempts[assignment.token] = assignment
        self.watched.append(assignment)

    def cancel(self, token):
        self.attempts.pop(token, None)
        self.cancelled.append(token)

    def release(self, token):
        self.attempts.pop(token, None)
        self.released.append(token)

    def adopt(self, assignments):
        for assignment in assignments:
            if self.remote:
                self.attempts[assignment.token] = assignment
            else:
                self.emit(Lost(assignment.token, Why.INTERRUPTED if assignment.start_date else Why.NEVER_STARTED))


class Engine:
    """A server without its processes. After changing the store yourself, call `settle`."""

    def __init__(self, store, *, extension=None, clock=None, parallelism=32, remote=False):
        self.store, self.extension, self.clock = store, extension or SchedulerExtension(), clock or Clock()
        self.options = parallelism, remote
        self.start()

    def start(self):
        self.executor = HandExecutor(*self.options)
        self.lease = Lease(self.store.settings, serves=True)
        self.scheduler = Scheduler(self.store, self.executor, self.lease, self.extension, self.clock)
        self.executor.emit = self.scheduler.notice

    def restart(self):
        """As after kill -9."""
        self.lease.close()
        self.start()
        self.settle()

    def settle(self):
        self.scheduler.wake()
        self._catch_up()

    def advance(self, seconds):
        """Jumps ahead."""
        self.clock.now += timedelta(seconds=seconds)
        self._catch_up()

    def register(self, spec, contract=None):
        """An unpaused DAG with this as its latest version, whose key is returned."""
        now = self.clock()
        with self.store.write() as tx:
            key = versions.add_version(tx, spec, Code("/dags", f"{spec.dag_id}.py"), "", contract, now)
            latest = {"version_key": key, "max_active_runs": spec.max_active_runs}
            row = {
                "dag_id": spec.dag_id,
                "is_paused": False,
                "display_name": spec.dag_id,
                "owners": "",
                "parsed_at": now,
            }
            statement = dialects.insert_into(tx, dag_table).values(**row, **latest)
            tx.execute(statement.on_conflict_do_update(index_elements=["dag_id"], set_=latest))
        return key

    def trigger(self, spec, run_id="run", contract=None, **fields):
        """`spec` may also be the id of a DAG that is registered already."""
        if not isinstance(spec, str):
            self.register(spec, contract)
        with self.store.write() as tx:
            dag_id = spec if isinstance(spec, str) else spec.dag_id
            version = self.store.version(
                tx, tx.scalar(select(dag_table.c.version_key).where(dag_table.c.dag_id == dag_id))
            )
            run = Run(dag_id=dag_id, run_id=run_id, version_key=version.key, **{"run_after": self.clock(), **fields})
            run = runs.insert_run(tx, run, version.spec, self.clock())
        self.settle()
        return run

    def live(self, run=None):
        """The assignments that the executor has, by labels such as `load` or `shard[2]`."""
        attempts = self.executor.attempts.values()
        return {
            label(each.task_id, each.map_index): each for each in attempts if run is None or each.run.key == run.key
        }

    def send(self, event):
        if not isinstance(event, Started):
            self.executor.attempts.pop(event.token, None)
        self.scheduler.notice(event)
        self._catch_up()

    def begin(self, name, run=None):
        self.send(Started(self.live(run)[name].token, "worker", 1))

    def end(self, name, outcome="success", run=None, **fields):
        """`fields` are those of a `Report`, such as `decision` or `map_length`."""
        self.send(Report(token=self.live(run)[name].token, outcome=Outcome(outcome), **fields))

    def finish(self, run=None, **ends):
        """Ends attempts until none is left. Each succeeds, unless `ends` gives an outcome or a report's fields."""
        while live := self.live(run):
            name = next(iter(live))
            end = ends.get(name, "success")
            self.end(name, run=run, **(end if isinstance(end, dict) else {"outcome": end}))

    def read(self, run):
        with self.store.read() as tx:
            return runs.read_run(tx, run.key)

    def instances(self, run):
        with self.store.read() as tx:
            return {instance.label: instance for instance in instances.read_instances(tx, run.key)}

    def states(self, run):
        return {name: instance.state.value for name, instance in self.instances(run).items()}

    def callbacks(self):
        """The payloads that have been queued, in order."""
        with self.store.read() as tx:
            stored = tx.scalars(select(callback.c.payload).order_by(callback.c.key))
            return [msgspec.json.decode(each, type=Payload) for each in stored]

    def _catch_up(self):
        for _ in range(1000):
            self.scheduler.step()
            if self.scheduler.due_at > self.clock():
                return
        raise AssertionError("the scheduler never comes to rest")
