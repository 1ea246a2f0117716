"""One seed of the same world, in which tasks also ask people, who answer early, late, twice or never."""

from contextlib import suppress

from tests.simulation.invariants import require
from tests.simulation.world import World
from tests.support.hitl import ADA, GO_ON, request
from verdag.core.model.attempts import Outcome, Report
from verdag.core.model.errors import Conflict, NotFound
from verdag.engine.operations import answering
from verdag.engine.operations.operation import begin
from verdag.engine.store import hitl
from verdag.engine.taskapi import TaskApi


class AskingWorld(World):
    def __init__(self, store, seed):
        super().__init__(store, seed)
        self.api = TaskApi(store, self.clock)
        self.resumed = []  # the events with which attempts went on
        self.is_calm = False

    def report(self, assignment, calm):
        if calm or self.rng.random() < 0.5:
            return super().report(assignment, calm)
        self.api.answer(assignment, request(defaults=self.rng.choice([None, ["Reject"]])))
        if self.rng.random() < 0.3:  # before the task has parked
            self.answer((assignment.task_id, assignment.map_index))
        token, timeout = assignment.token, self.rng.choice([None, 4])
        fields = {"resumption": GO_ON, "response_timeout": timeout, "rendered_map_index": token}
        return Report(token=token, outcome=Outcome.AWAITING_INPUT, **fields)

    def answer(self, key):
        with suppress(Conflict, NotFound), begin(self.store, "ada", self.clock()) as op:
            answering.answer(op, answering.open_request(op, self.run, key), ADA, ["Approve"], {})
        self.rows = self.observe()
        if self.rng.random() < 0.7:
            self.scheduler.wake()

    def deliver(self, calm=False):
        super().deliver(calm)
        if not calm and self.rng.random() < 0.3:
            self.answer(self.rng.choice(sorted(self.rows)))

    def step(self):
        super().step()
        if self.is_calm:
            for key in [key for key, row in self.rows.items() if row.state == "awaiting_input" and not row.due_at]:
                self.answer(key)

    def calm_down(self):
        self.is_calm = True
        super().calm_down()

    def observe(self):
        rows = super().observe()
        for row in (each for each in rows.values() if each.state == "awaiting_input"):
            require(row.token is None, "a task that awaits input has no attempt", row)
            require(self._stored_answer(row) is None, "an answered task does not wait", row)
        return rows

    def take_assignments(self):
        for assignment in self.executor.launched:
            if event := assignment.resumption and assignment.resumption.event:
                row = self.rows[assignment.task_id, assignment.map_index]
                self.resumed.append(event)
                if "error" not in event:
                    given = self._stored_answer(row)
                    is_same = given and list(given.chosen_options) == event["chosen_options"]
                    require(is_same and row.answers[-1] == given, "a task goes on with the answer in its evidence", row)
        super().take_assignments()

    def _stored_answer(self, row):
        with self.store.read() as tx:
            detail = hitl.find_detail(tx, hitl.latest_try(self.run.key, row))
        return detail and detail.answer
