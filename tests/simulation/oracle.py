"""What really happened in a run: which code each attempt ran, what it had to work with, and what people did.

It watches launches, people and changes of state. It never reads what the engine records for the gate.
"""

from collections import Counter
from copy import copy
from dataclasses import dataclass, field

from verdag.core.model.instances import Instance
from verdag.core.model.states import BROKEN, TERMINAL
from verdag.core.planner import Graph, Planner

EAGER = ("one_success", "one_failed", "one_done")
PASSING = ("success", "skipped")

# Why an ACCEPT would be wrong.
NOT_DONE = "work was not done"
OTHER_CODE = "work ran on other code"
OLD_INPUT = "work never saw a parent's new result"
OLD_SKIP = "a skip has lost its reason"
DELETED = "a failure was deleted"
MARKED = "work was only marked as done"
TWO_TAGS = "the DAG claims two revisions"


def code_of(spec):
    return spec.about.tags, spec.about.source_sha256


def is_pinned(code, contract):
    tags, source = code
    has_tag = contract.graph_revision is None or tags == (f"graph_revision:{contract.graph_revision}",)
    return has_tag and contract.source_sha256 in (None, source)


@dataclass
class Work:
    """An instance, from when it leaves `none` until it is cleared."""

    was_around: set  # the code that its run had while it had not ended
    try_number: int = 0
    ran: set = field(default_factory=set)  # the code that the attempts of its latest try were given
    inputs: dict = field(default_factory=dict)  # the parents' instances that it began with, and their editions
    disturbed: bool = False  # something above it has been cleared, deleted or added since
    marked: str | None = None  # the state that it had


class Oracle:
    def __init__(self, spec):
        self.graph, self.rows, self.work = Graph(spec), {}, {}
        self.edition = Counter()
        self.absent = set()  # instances that were deleted, and have not come back
        self.deleted = set()  # instances that had not succeeded, and whose task has not been decided again

    def saw(self, spec, rows, *, by_person=False):
        before, self.rows = self.rows, rows
        if spec is not self.graph.spec:
            self.graph = Graph(spec)
        for key in before.keys() | rows.keys():
            old, new = before.get(key), rows.get(key)
            is_new_task = by_person and not old
            if is_new_task or (old and _starts_afresh(old, new)):
                self._reset(key, disturbs=by_person)
            if by_person and not new and old.state not in ("success", "removed"):
                self.deleted.add(key)
            if by_person and not new:
                self.absent.add(key)
            if new:
                self.absent.discard(key)
                self.deleted.discard(key)
            if new and new.state != "none" and key not in self.work:
                self.work[key] = Work({code_of(spec)})
                self.deleted = {each for each in self.deleted if each[0] != key[0] or by_person}
            if new and new.state not in (*TERMINAL, "none"):
                self.work[key].was_around.add(code_of(spec))

    def launched(self, assignment, spec):
        key = assignment.task_id, assignment.map_index
        work = self.work[key]
        if work.try_number != assignment.try_number:
            work.try_number, work.ran = assignment.try_number, set()
            work.inputs = {each: self.edition[each] for each in self._inputs(key)}
        work.ran.add(code_of(spec))

    def marked(self, key, was):
        self.work[key].marked = self.work[key].marked or was

    def denials(self, run, contract, now):
        """The reasons for which an ACCEPT would be wrong."""
        counted = self.counted(contract)
        rows = [row for row in self.rows.values() if row.task_id in counted and row.state != "removed"]
        marks = [row for row in rows if self.work.get(row.key, Work(set())).marked]
        own = [row for row in rows if row.state in PASSING and row not in marks]
        any_mark = any(work.marked for work in self.work.values())
        excused = contract and (contract.allow_outdated or (contract.allow_marked and any_mark))
        checks = {
            NOT_DONE: not self._states_pass(run, contract),
            TWO_TAGS: len(self.graph.spec.about.tags) > 1,
            DELETED: any(task_id in counted for task_id, _ in self.deleted),
            MARKED: marks and not (contract and contract.allow_marked),
            OTHER_CODE: contract and not all(is_pinned(code, contract) for row in own for code in self._ran(row)),
            OLD_INPUT: not excused and any(self.has_old_input(row.key) for row in own),
            OLD_SKIP: not (excused or any_mark) and any(self._would_run(row, now) for row in own),
        }
        return [reason for reason, holds in checks.items() if holds]

    def is_healthy(self, run, contract):
        """Then nothing but ACCEPT is right. Between this and a denial lies what a careful gate may hold."""
        works = self.work.values()
        if not self._states_pass(run, contract) or run.marked_by or len(self.graph.spec.about.tags) > 1:
            return False
        if any(work.marked or work.disturbed for work in works) or not self._has_every_row():
            return False
        if any(row.reason and row.reason.why == "run_timeout" for row in self.rows.values()):
            return False
        if contract is None:
            return True
        if any(row.state == "removed" and row.task_id in contract.task_inventory for row in self.rows.values()):
            return False
        counted = contract.constrained()
        codes = {code for key, work in self.work.items() if key[0] in counted for code in work.was_around}
        return all(is_pinned(code, contract) for code in {*codes, code_of(self.graph.spec)})

    def has_old_input(self, key):
        work = self.work.get(key)
        if work is None or work.marked:
            return False
        return any(self.edition[each] != edition or self.has_old_input(each) for each, edition in work.inputs.items())

    def counted(self, contract):
        if contract:
            winners = [self._winners(group) for group in contract.one_of]
            return {*contract.required_success, *contract.not_failed}.union(
                *(each for each in winners if len(each) == 1)
            )
        return {task.task_id for task in self.graph.spec.tasks if not task.may_fail}

    def _winners(self, group):
        states = {name: {row.state for row in self.rows.values() if row.task_id == name} for name in group}
        return [name for name in group if states[name] - {"removed"} == {"success"}]

    def _states_pass(self, run, contract):
        counted, required = self.counted(contract), contract.required_success if contract else ()
        rows = self.rows.values()
        present = {row.task_id for row in rows if row.state != "removed"}
        return (
            run.state == "success"
            and all(row.state in TERMINAL for row in rows)
            and not any(row.state in BROKEN for row in rows if row.task_id in counted)
            and all(row.state in ("success", "removed") for row in rows if row.task_id in required)
            and counted <= {row.task_id for row in rows}
            and not (contract and not present <= set(contract.task_inventory) <= {row.task_id for row in rows})
            and all(map(self._winners, contract.one_of if contract else ()))
        )

    def _has_every_row(self):
        """A deleted instance may not have come back, and indexes that were ruled out early may be of an older list."""
        ends = {}
        for row in (each for each in self.rows.values() if each.end_date):
            ends[row.task_id] = max(ends.get(row.task_id, row.end_date), row.end_date)
        early = (
            row
            for row in self.rows.values()
            if row.map_index >= 0 and row.state in ("skipped", "upstream_failed") and row.task_id in self.graph.tasks
            if any(ends.get(each, row.end_date) >= row.end_date for each in self.graph.producers[row.task_id])
        )
        is_rerun = any(self.edition.values())
        return self.graph.tasks.keys() <= ends.keys() and not self.absent and not (is_rerun and any(early))

    def _ran(self, row):
        return self.work[row.key].ran

    def _inputs(self, key):
        task = self.graph.tasks[key[0]]
        parents = [] if task.trigger_rule == "always" else task.depends_on
        tasks = {*self._work_among(parents, task.trigger_rule in EAGER), *self.graph.producers[key[0]]}
        return [
            each
            for each, row in self.rows.items()
            if each[0] in tasks
            and row.state != "removed"
            and (each[1] in (-1, key[1]) or not self.graph.share_indexes(each[0], key[0]))
            # A task that does not wait for all its parents is owed only what was there when it was let go.
            and (task.trigger_rule not in EAGER or row.state in TERMINAL)
        ]

    def _work_among(self, parents, eager):
        """A setup yields nothing itself, and hands on what the work above it yields."""
        for name in parents:
            task = self.graph.tasks[name]
            if task.role != "setup":
                yield name
            elif task.trigger_rule == "all_success" and not (eager or task.mapping):
                yield from self._work_among(task.depends_on, eager)

    def _reset(self, key, *, disturbs):
        had = self.work.pop(key, None)
        if not disturbs:
            return
        self.edition[key] += 1
        tasks, name = self.graph.tasks, key[0]
        below = self.graph.descendants([name]) | set(self.graph.consumers[name]) if name in tasks else set()
        for (task_id, _), work in self.work.items():
            only_served = task_id in below and tasks[name].role == "setup" and not self.graph.consumers[name]
            only_served = only_served and had and not had.disturbed
            work.disturbed |= self.graph.spec.fail_fast or (task_id in below and not (only_served and work.ran))
            work.disturbed |= task_id == name and key not in self.rows

    def _would_run(self, row, now):
        """Whether a task that was skipped without running would run, if it alone were cleared."""
        if row.state != "skipped" or row.reason.why == "skipped_itself":
            return False
        rows = [copy(each) for each in self.rows.values() if each is not row]
        planner = Planner(self.graph, [*rows, Instance(task_id=row.task_id, map_index=row.map_index)])
        planner.plan(now)
        again = planner.upstream.instances[row.task_id].get(row.map_index)
        return again is None or again.state in ("scheduled", "success")


def _starts_afresh(old, new):
    return new is None or (new.state == "none" != old.state) or (old.state == "removed" != new.state)
