"""One seed: the real scheduler and store, among workers, a network and people that are all made up."""

import random
import shutil
from contextlib import contextmanager
from datetime import timedelta
from types import MappingProxyType

from sqlalchemy import bindparam, select

from tests.simulation.invariants import Invariants, require
from tests.support.engine import Engine
from tests.support.random_dags import random_dag, random_success
from verdag.core.model.attempts import Fired, Lost, Outcome, Report, Started
from verdag.core.model.errors import StoreUnavailable
from verdag.core.model.instances import Deferral, Resumption
from verdag.core.model.runs import Run
from verdag.core.model.skip_decisions import Follow
from verdag.core.model.states import RUN_ENDED, RunState, TaskState
from verdag.core.planner import Graph
from verdag.engine.operations import clearing, marking
from verdag.engine.operations.operation import begin
from verdag.engine.operations.selection import TaskSelection
from verdag.engine.store import attempts, instances, runs
from verdag.engine.store.tables import metadata
from verdag.engine.store.tables.runs import dag_run, task_instance

STORMY_MOVES = 60  # after these there are no more faults, and the run has to end
CALM_MOVES = 2_000
_RUN = select(*runs.RUN_COLUMNS).where(dag_run.c.key == bindparam("key"))
_ROWS = select(*instances.INSTANCE_COLUMNS).where(task_instance.c.run_key == bindparam("key"))
_USED = ("dag_run", "backfill", "notice", "dag", "dag_version", "owner", "event_log")


class Crash(BaseException):
    """Stands for kill -9, so nothing may catch it."""


class World(Engine):
    run_fields = MappingProxyType({})

    def __init__(self, store, seed):
        self.rng = random.Random(seed)
        with store.write(durable=False) as tx:
            for name in _USED:
                tx.execute(metadata.tables[name].delete())
        shutil.rmtree(store.settings.home / "owners", ignore_errors=True)  # their files go with their rows
        self.remote = self.rng.random() < 0.5
        self.workers = {}  # the assignments that are being worked on, by token; remote ones outlive a crash
        self.network = []  # events on their way
        self.reports = {}
        self.launches = set()
        super().__init__(store, parallelism=self.rng.choice([1, 3, 32, 32]), remote=self.remote)
        self.spec, version_key = self.first_version()
        self.graph, self.invariants = Graph(self.spec), Invariants(self.spec)
        run = Run(dag_id="dag", run_id="run", version_key=version_key, run_after=self.clock(), **self.run_fields)
        with store.write(durable=False) as tx:
            self.run = runs.insert_run(tx, run, self.spec, self.clock())
        self.rows = self.observe()

    def first_version(self):
        spec = random_dag(self.rng, 8)
        return spec, self.register(spec)

    def play(self):
        moves = [self.work] * 8 + [self.deliver] * 6 + [self.step] * 6 + [self.wait, self.step_and_fail, self.meddle]
        try:
            for _ in range(STORMY_MOVES):
                if self.run.state in RUN_ENDED and self.rng.random() < 0.3:
                    break
                self.rng.choice(moves)()
            self.calm_down()
            self.invariants.at_end(self.run, self.rows)
        finally:
            self.lease.close()

    def calm_down(self):
        self.scheduler.wake()
        for _ in range(CALM_MOVES):
            while self.workers:
                self.work(calm=True)
            while self.network:
                self.deliver(calm=True)
            self.step()
            if self.run.state in RUN_ENDED:
                return
            if not self.workers:
                self.clock.now += timedelta(seconds=301)

    def read_rows(self):
        with self.store.read() as tx:
            self.run = runs.as_run(tx.execute(_RUN, {"key": self.run.key}).one())
            return {row.key: row for row in map(instances.as_instance, tx.execute(_ROWS, {"key": self.run.key}))}

    def observe(self):
        rows = self.read_rows()
        self.invariants.always(self.run, rows)
        return rows

    def check(self):
        had_ended = self.run.state in RUN_ENDED
        before, self.rows = self.rows, self.observe()
        self.invariants.after_step(before, self.rows, self.reports)
        if self.run.state in RUN_ENDED and not had_ended:
            self.invariants.when_ended(self.run, self.rows)

    def step(self):
        if self.scheduler.due_at <= self.clock():
            self.scheduler.step()
            self.check()
            self.take_assignments()

    def take_assignments(self):
        executor = self.executor
        for token in executor.cancelled:
            self.workers.pop(token, None)
        for assignment in executor.launched:
            require(assignment.token not in self.launches, "an attempt is launched once", assignment)
            self.launches.add(assignment.token)
            key = assignment.task_id, assignment.map_index
            require(self.rows[key].token == assignment.token, "only a stored attempt is launched", assignment)
            beside = [each for each, _ in self.workers.values() if (each.task_id, each.map_index) == key]
            require(self.remote or not beside, "an attempt never runs beside its replacement", assignment)
            self.workers[assignment.token] = assignment, "queued"
        self.workers.update({assignment.token: (assignment, "deferred") for assignment in executor.watched})
        executor.cancelled, executor.launched, executor.watched = [], [], []

    def step_and_fail(self):
        """The process dies, or the database goes away, just before or just after one of the step's commits."""
        fault, lands = self.rng.choice([Crash(), StoreUnavailable("gone")]), self.rng.random() < 0.5
        write = self.store.write

        @contextmanager
        def failing(**options):
            with write(**options) as tx:
                yield tx
                if not lands:
                    raise fault
            raise fault

        self.store.write = failing
        try:
            self.scheduler.step()
        except Crash:
            self.workers = {
                token: each for token, each in self.workers.items() if self.remote and each[1] != "deferred"
            }
            self.lease.close()
            self.start()
        except StoreUnavailable:
            pass
        finally:
            del self.store.write
        self.check()

    def wait(self):
        self.clock.now += timedelta(seconds=self.rng.choice([1, 5, 70, 700]))
        beating = [
            token for token, (_, stage) in self.workers.items() if stage == "running" and self.rng.random() < 0.8
        ]
        if self.remote and beating:
            with self.store.write(durable=False) as tx:
                for token in beating:
                    attempts.heartbeat(tx, token, self.clock())

    def work(self, calm=False):
        if not self.workers:
            return
        token = self.rng.choice(list(self.workers))
        assignment, stage = self.workers.pop(token)
        if stage == "deferred":
            self.network.append(Fired(token, Resumption("resume")))
        elif stage == "running":
            self.reports[token] = self.report(assignment, calm)
            self.network.append(self.reports[token])
        elif not calm and self.rng.random() < 0.05:
            self.network.append(Lost(token))
        elif self.claim(token):
            self.workers[token] = assignment, "running"
            self.network.append(Started(token))

    def claim(self, token):
        if not self.remote:
            return True
        with self.store.write(durable=False) as tx:
            return attempts.claim(tx, token, "worker", self.clock())

    def report(self, assignment, calm):
        pauses = [] if calm else ["rescheduled", "deferred"]
        outcome = self.rng.choice(["success"] * 10 + ["failed"] * 3 + ["skipped", *pauses])
        fields = {
            "success": random_success(self.rng, self.graph, assignment.task_id),
            "failed": {"retryable": self.rng.random() < 0.9},
            "rescheduled": {"reschedule_at": self.clock() + timedelta(seconds=3)},
            "deferred": {"deferral": Deferral("Wait", "resume", timeout=self.rng.choice([None, 4]))},
        }.get(outcome, {})
        if outcome == "success" and self.rng.random() < 0.05:  # an old or confused worker
            fields["skip_decision"] = self.rng.choice([None, Follow(("no such task",))])
        return Report(token=assignment.token, outcome=Outcome(outcome), rendered_map_index=assignment.token, **fields)

    def deliver(self, calm=False):
        if not self.network:
            return
        event = self.network.pop(self.rng.randrange(len(self.network)))
        chance = 1 if calm else self.rng.random()
        if chance < 0.3:
            self.network.append(event)  # it comes again, perhaps much later
        elif chance < 0.38 and self.remote and not isinstance(event, Fired):
            return  # lost
        if self.remote and self.rng.random() < 0.5:
            with self.store.write(durable=False) as tx:
                attempts.post(tx, event)
            self.scheduler.wake()
        else:
            self.scheduler.notice(event)

    def meddle(self):
        row = self.rng.choice([self.rows[key] for key in sorted(self.rows)])
        tasks = TaskSelection(
            [self.rng.choice([row.task_id, row.key])], self.rng.random() < 0.2, self.rng.random() < 0.5
        )
        with begin(self.store, "someone", self.clock()) as op:
            if (chance := self.rng.random()) < 0.6:
                clearing.clear(op, [self.run], clearing.Clear(tasks=tasks, only_failed=chance < 0.1))
            elif chance < 0.93:
                marking.mark_tasks(op, [self.run], tasks, TaskState(self.rng.choice(["success", "failed", "skipped"])))
            else:
                marking.mark_run(op, self.run, self.rng.choice([RunState.SUCCESS, RunState.FAILED]))
        self.rows = self.observe()
        if self.rng.random() < 0.7:  # or else the scheduler learns of it only when it next touches the run
            self.scheduler.wake()
