"""One seed of the same world, in which people do all that they can, and every verdict is put to the oracle."""

from collections import Counter
from contextlib import suppress
from datetime import timedelta

from msgspec.structs import replace

from tests.simulation.invariants import require
from tests.simulation.old_airflow import OldAirflow
from tests.simulation.oracle import Oracle
from tests.simulation.world import World
from tests.support.engine import EPOCH
from tests.support.random_dags import random_dag, random_success
from tests.support.specs import task
from verdag.core.model.about import DagAbout
from verdag.core.model.attempts import Outcome, Report
from verdag.core.model.backfills import Backfill, Reprocess
from verdag.core.model.contract import Contract
from verdag.core.model.errors import Conflict
from verdag.core.model.schedule import CronInterval
from verdag.core.model.spec_format import checked
from verdag.core.model.states import RUN_ENDED, RunState, TaskState
from verdag.core.planner import Graph
from verdag.engine.dagruns import RunRequest, create_run
from verdag.engine.evidence_source import StoreSource
from verdag.engine.operations import backfills, clearing, editing, marking
from verdag.engine.operations.operation import begin
from verdag.engine.operations.selection import TaskSelection
from verdag.engine.store import dags
from verdag.engine.store.backfills import list_backfills
from verdag.gate import judge
from verdag.gate.audit import audit_run
from verdag.gate.sources.replies import Replies
from verdag.gate.sources.source import observe

ROUNDS = 6
DAY = timedelta(days=1)
TONIGHT = {
    "run_type": "scheduled",
    "logical_date": EPOCH - DAY,
    "data_interval_start": EPOCH - DAY,
    "data_interval_end": EPOCH,
}


class PeopleWorld(World):
    """Tonight's run is played in rounds. In each, people act on it, and it then runs on, often to its end."""

    run_fields = TONIGHT

    def __init__(self, store, seed, tally=None):
        self.tally = Counter() if tally is None else tally
        self.specs, self.contracts, self.versions = [], [], {}
        super().__init__(store, seed)
        self.luck = self.rng.choice([0.5, 0.8, 1])
        self.source = StoreSource(store.settings)
        self.source._opened = store

    def first_version(self):
        timeout = self.rng.choice([None] * 9 + [100])
        spec = replace(
            random_dag(self.rng, 6), schedule=CronInterval("@daily"), start_date=EPOCH - DAY, dagrun_timeout=timeout
        )
        key = self.deploy(spec, ("v1",), "1")
        self.oracle, self.airflow = Oracle(self.specs[0]), OldAirflow(self)
        return self.specs[0], key

    def deploy(self, spec, revisions, source):
        about = DagAbout(tags=tuple(f"graph_revision:{each}" for each in revisions), source_sha256=source.zfill(64))
        spec = checked(replace(spec, about=about, requires=()), "dag")
        self.specs.append(spec)
        self.contracts.append(self.contract_for(spec, revisions[0]))
        key = self.register(spec, self.rng.choice([None, self.contracts[-1]]))
        with self.store.read() as tx:
            version = self.store.version(tx, key)
        self.versions[version.number] = version
        return key

    def contract_for(self, spec, revision):
        names, rng = [each.task_id for each in spec.tasks], self.rng
        named = rng.sample(names, rng.choice([len(names), rng.randint(1, len(names))]))
        required = [name for name in named if rng.random() < 0.2]
        tag, source = {"graph_revision": revision}, {"source_sha256": spec.about.source_sha256}
        return Contract(
            dag_id="dag",
            **rng.choice([tag, tag, source, tag | source]),
            task_inventory=tuple(names),
            required_success=tuple(required),
            not_failed=tuple(name for name in named if name not in required),
            one_of=(tuple(rng.sample(names, min(2, len(names)))),) * (rng.random() < 0.2),
            allow_marked=rng.random() < 0.15,
            allow_outdated=rng.random() < 0.1,
        )

    def play(self):
        moves = [self.work] * 8 + [self.deliver] * 6 + [self.step] * 6 + [self.wait, self.step_and_fail]
        deeds = [self.clear] * 8 + [self.edit] * 4 + [self.mark] * 4 + [self.delete] * 2
        deeds += [self.mark_run, self.backfill, self.run_another]
        try:
            for number in range(ROUNDS):
                for _ in range(self.rng.choice([1, 1, 2]) if number else self.rng.random() < 0.1):
                    self.rng.choice(deeds)()
                for _ in range(self.rng.choice([0, 0, 10, 25])):
                    self.rng.choice(moves)()
                if number == ROUNDS - 1 or self.rng.random() < 0.75:
                    self.calm_down()
            require(self.run.state in RUN_ENDED, "every run ends", self.run)
        finally:
            self.lease.close()

    def step(self):
        self.clock.now += timedelta(seconds=3)
        super().step()

    def report(self, assignment, calm):
        if assignment.task_id not in self.graph.tasks:  # the run has moved to a version without it
            return Report(token=assignment.token, outcome=Outcome.SUCCESS)
        if self.rng.random() > self.luck:
            failure = Report(token=assignment.token, outcome=Outcome.FAILED, retryable=self.rng.random() < 0.5)
            return self.rng.choice([failure, super().report(assignment, calm)])
        fields = random_success(self.rng, self.graph, assignment.task_id)
        return Report(token=assignment.token, outcome=Outcome.SUCCESS, **fields)

    def observe(self, *, by_person=False):
        rows = self.read_rows()
        with self.store.read() as tx:
            self.version = self.store.version(tx, self.run.version_key)
        self.oracle.saw(self.version.spec, rows, by_person=by_person)
        self.airflow.saw(rows, by_person=by_person)
        self.graph = self.oracle.graph
        return rows

    def check(self):
        had_ended, self.rows = self.run.state in RUN_ENDED, self.observe()
        if self.run.state in RUN_ENDED and not had_ended:
            self.ask_the_gate()

    def take_assignments(self):
        for each in [each for each in self.executor.launched if each.run.key != self.run.key]:
            self.executor.launched.remove(each)
            with self.store.read() as tx:
                graph = Graph(self.store.version(tx, each.run.version_key).spec)
            fields = random_success(self.rng, graph, each.task_id)
            self.scheduler.notice(Report(token=each.token, outcome=Outcome.SUCCESS, **fields))
        for each in self.executor.launched:
            self.oracle.launched(each, self.version.spec)
        super().take_assignments()

    def ask_the_gate(self):
        require(self.source.newest_run("dag") == "run", "`latest` is tonight's run")
        require(self.source.run_at("dag", EPOCH - DAY) == "run", "a logical date names its served run")
        if self.run.state not in RUN_ENDED:
            return
        seen = observe(StoreSource, Replies(self.source.fetch), "dag", "run")
        self.compare(self.run.decision == "ACCEPT", self.version.contract, "the stored verdict")
        for contract in (None, *self.contracts):
            verdict = judge(contract, seen, "run")
            self.compare(verdict.accepted, contract, verdict)
            if verdict.accepted and any(self.oracle.work[key].marked for key in self.passing()):
                require("marked" in "".join(verdict.reasons), "a verdict that rests on a mark says so", verdict)
        if self.run.state == "success":
            self.compare(audit_run(None, seen, "dag", "run") is None, None, "the audit")
        self.airflow.compare()

    def passing(self):
        return [key for key, row in self.rows.items() if row.state in ("success", "skipped")]

    def compare(self, accepted, contract, answer):
        denials = self.oracle.denials(self.run, contract, self.clock())
        require(not (accepted and denials), denials and denials[0], answer, contract, self.rows)
        healthy = self.oracle.is_healthy(self.run, contract)
        require(accepted or not healthy, "a healthy run is accepted", answer, contract, self.rows)
        self.tally["denied" if denials else "healthy" if healthy else "either"] += 1
        self.tally["healthy after a clear"] += healthy and self.run.clear_number > 0

    def act(self, action):
        """`action` gives the instances that it marked, if any."""
        self.clock.now += timedelta(seconds=10)
        before = self.rows
        with begin(self.store, "someone", self.clock()) as op:
            marked = action(op) or ()
        self.rows = self.observe(by_person=True)
        for key in marked:
            self.oracle.marked(key, before[key].state)
        self.clock.now += timedelta(seconds=10)
        self.scheduler.wake()
        self.ask_the_gate()

    def some_tasks(self):
        rows = [self.rows[key] for key in sorted(self.rows)]
        failed = [row for row in rows if row.state == "failed"]
        if not rows:
            return TaskSelection([])
        row = self.rng.choice(failed if failed and self.rng.random() < 0.7 else rows)
        return TaskSelection([self.rng.choice([row.task_id, row.key])], downstream=self.rng.random() < 0.5)

    def clear(self):
        tasks = self.rng.choice([None, *[self.some_tasks()] * 3])
        only_failed, latest = self.rng.random() < 0.15, self.rng.random() < 0.7
        wanted = clearing.Clear(tasks=tasks, only_failed=only_failed, latest_version=latest)
        self.act(lambda op: clearing.clear(op, [self.run], wanted) and self.airflow.log("post_clear_task_instances"))

    def mark(self):
        tasks, state = self.some_tasks(), TaskState(self.rng.choice(["success"] * 4 + ["failed", "skipped"]))

        def marks(op):
            keys = [each.instance.key for each in marking.mark_tasks(op, [self.run], tasks, state)]
            self.airflow.log_mark(keys, tasks, state)
            return keys

        self.act(marks)

    def mark_run(self):
        state = self.rng.choice([RunState.SUCCESS] * 3 + [RunState.FAILED])

        def marks(op):
            self.airflow.log("patch_dag_run", state=state)
            return [each.instance.key for each in marking.mark_run(op, self.run, state)]

        self.act(marks)

    def delete(self):
        failed = [key for key, row in self.rows.items() if row.state == "failed"]
        if keys := sorted(failed or self.rows):
            key = self.rng.choice([keys[-1], self.rng.choice(keys)])
            self.act(lambda op: editing.delete_instances(op, self.run, [key]))

    def edit(self):
        """A new revision, a comment, a revert, a second tag, or a change to the graph."""
        spec, number = self.specs[-1], str(len(self.specs) + 1)
        tasks, revisions = list(spec.tasks), (f"v{number}",)
        match self.rng.choice(["tag", "tag", "comment", "revert", "two tags", "add", "drop"]):
            case "comment":
                revisions = _revisions(spec)
            case "revert":
                spec = self.rng.choice(self.specs)
                tasks, revisions, number = spec.tasks, _revisions(spec), spec.about.source_sha256
            case "two tags":
                revisions += _revisions(spec)[:1]
            case "add":
                place = self.rng.randrange(len(tasks))
                tasks[place] = replace(tasks[place], depends_on=(*tasks[place].depends_on, f"new{number}"))
                tasks.insert(0, task(f"new{number}"))
            case "drop" if len(tasks) > 1:
                tasks.pop()
        self.clock.now += timedelta(seconds=10)
        self.deploy(replace(spec, tasks=tuple(tasks)), revisions, number)

    def backfill(self):
        """Of an earlier day, or of tonight's once more. An earlier backfill is cancelled first."""
        day = EPOCH - DAY * self.rng.choice([1, 30])
        request = Backfill(dag_id="dag", from_date=day, to_date=day, reprocess_behavior=Reprocess.COMPLETED)

        def cancel(op):
            waiting = [key for key, row in self.rows.items() if row.state == "none"]
            for each in list_backfills(op.tx, "dag", only_open=True):
                backfills.cancel_backfill(op.store, op.tx, each.key, op.now)
            return (key for key in waiting if self.rows[key].state != "none")  # asked once the rows are read again

        self.act(cancel)
        self.act(lambda op: backfills.create_backfill(op.store, op.tx, request, op.now) and None)

    def run_another(self):
        """By `verdag run`, or by hand for an earlier day."""
        alone = self.rng.random() < 0.5
        wanted = RunRequest(logical_date=EPOCH - DAY * (self.rng.choice([0, 1]) if alone else 40), standalone=alone)

        def start(op):
            with suppress(Conflict):
                create_run(op.store, op.tx, self.specs[-1], dags.get_dag(op.tx, "dag").version_key, wanted, op.now)

        self.act(start)


def _revisions(spec):
    return tuple(tag.partition(":")[2] for tag in spec.about.tags)
