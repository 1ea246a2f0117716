"""What must hold of the stored rows after every transaction. Written apart from the planner.

The rules come from the table recorded from Airflow, not from `verdag.core.planner.rules`.
"""

from collections import Counter

from tests.support.recordings import rule_rows
from verdag.core.model.skip_decisions import Follow, Skip, Stop
from verdag.core.model.states import BROKEN, RUN_ENDED, TERMINAL, TRANSITIONS, Actor

_COLUMNS = ("success", "failed", "upstream_failed", "skipped", "active")
_NOT_RUN = ("none", "skipped", "upstream_failed", "removed")


def _recorded_rules():
    return {(row["rule"], *(int(row[name]) > 0 for name in _COLUMNS)): row["decision"] for row in rule_rows()}


def _reachable():
    """One transaction may hold several transitions of an instance."""
    steps = {state: set() for state in TRANSITIONS[Actor.PERSON]}
    for actor in (Actor.PLANNER, Actor.SCHEDULER):
        for state, targets in TRANSITIONS[actor].items():
            steps[state] |= targets if state not in TERMINAL - {"removed"} else set()
    for _ in steps:
        steps = {state: targets.union(*(steps[each] for each in targets)) for state, targets in steps.items()}
    return steps


RECORDED, REACHABLE = _recorded_rules(), _reachable()


class Broken(AssertionError):
    pass


def require(condition, invariant, *details):
    if not condition:
        raise Broken(invariant, *details)


class Invariants:
    def __init__(self, spec):
        self.spec = spec
        self.tasks = {task.task_id: task for task in spec.tasks}
        self.below = {task_id: set() for task_id in self.tasks}
        for task in reversed(spec.tasks):  # a random graph lists parents first
            for parent in task.depends_on:
                self.below[parent] |= {task.task_id} | self.below[task.task_id]

    def always(self, run, rows):
        for row in rows.values():
            why = row.reason and row.reason.why
            require(row.state == "none" or why, "a state has its reason", row)
            if self.tasks[row.task_id].branch and row.state == "success" and why != "marked":
                require(row.skip_decision is not None, "a branch's success has its decision", row)
        if run.decision == "ACCEPT":
            broken = [row for row in rows.values() if row.state in BROKEN and not self.tasks[row.task_id].may_fail]
            ended = all(row.state in TERMINAL for row in rows.values())
            require(run.state == "success" and ended and not broken, "nothing is accepted wrongly", run)

    def after_step(self, before, after, reports):
        """`reports` holds each report that was ever made, by its token. Each carries that token as a mark."""
        for key, row in after.items():
            old = before.get(key)
            if old == row:
                continue
            if old and old.state != row.state and row.state != "removed":
                require(row.state in REACHABLE[old.state], "states follow the transition table", old, row)
            if old and old.state == row.state and old.state in TERMINAL - {"removed"}:
                raise Broken("an ended instance stays as it is", old, row)
            if row.rendered_map_index not in (None, old and old.rendered_map_index):
                require(old and old.token == row.rendered_map_index, "a late report changes nothing", old, row)
                self._as_reported(old, row, reports[old.token])
            if (old is None or old.state == "none") and row.state not in ("none", "removed"):
                self._as_the_rules_say(row, after)

    def at_end(self, run, rows):
        require(all(row.state in TERMINAL for row in rows.values()), "every run ends", run)
        require(run.state in RUN_ENDED and run.decision, "a run that has ended has a verdict", run)

    def when_ended(self, run, rows):
        """Each time that the scheduler ends the run. A later mark leaves its state alone, as in Airflow."""
        self.at_end(run, rows)
        children = {name: [task for task in self.spec.tasks if name in task.depends_on] for name in self.tasks}
        counted = [name for name, task in self.tasks.items() if not task.may_fail]
        leaves = [name for name in counted if all(child.may_fail for child in children[name])]
        leaves = leaves or [name for name in self.tasks if not children[name]]
        red = any(row.state in BROKEN for row in rows.values() if row.task_id in leaves)
        require(run.state == ("failed" if red or run.marked_by else "success"), "the state follows the leaves", run)

    def _as_reported(self, old, row, report):
        if row.state == "success":
            require(report.outcome == "success", "only a reported success is stored as one", row, report)
            expected = report.skip_decision if self.tasks[row.task_id].branch else None
            require(row.skip_decision == expected, "the decision is the one reported", row, report)
        if report.outcome == "failed" and report.retryable and old.try_number <= old.max_tries:
            stopped = row.reason.why in ("fail_fast", "shorter_map")
            require(row.state not in TERMINAL or stopped, "a failure that will be retried is not terminal", row)

    def _as_the_rules_say(self, row, rows):
        task, why = self.tasks[row.task_id], row.reason.why
        if row.state not in _NOT_RUN and why != "map_too_long":
            require(not self._is_ruled_out(row, rows), "no unchosen task runs", row)
        if why != "rule" or (self.spec.fail_fast and any(each.state == "failed" for each in rows.values())):
            return
        parents = [each for each in rows.values() if each.task_id in task.depends_on and self._sees(row, each)]
        if any(each.state == "removed" or self.tasks[each.task_id].role == "setup" for each in parents):
            return  # the recorded table has neither
        counts = Counter(each.state if each.state in TERMINAL else "active" for each in parents)
        expected = RECORDED[(task.trigger_rule, *(counts[name] > 0 for name in _COLUMNS))]
        require(expected == (row.state if row.state in _NOT_RUN else "run"), "the trigger rule decides", row, parents)

    def _sees(self, row, other):
        return not self._grouped(row, other) or other.map_index in (-1, row.map_index)

    def _grouped(self, row, other):
        own, theirs = self.tasks[row.task_id].mapping, self.tasks[other.task_id].mapping
        return bool(own and theirs and own.group and own.group == theirs.group)

    def _is_ruled_out(self, row, rows):
        task = self.tasks[row.task_id]
        for other in rows.values():
            if other.map_index >= 0 and not (self._grouped(row, other) and other.map_index == row.map_index):
                continue
            is_child = other.task_id in task.depends_on
            match other.skip_decision:
                case Follow(chosen) if is_child:
                    if not any(row.task_id == each or row.task_id in self.below[each] for each in chosen):
                        return True
                case Skip(named) if row.task_id in named:
                    return True
                case Stop() if task.role != "teardown":
                    far = self.tasks[other.task_id].branch.ignore_downstream_trigger_rules
                    if is_child or (far and row.task_id in self.below[other.task_id]):
                        return True
        return False
