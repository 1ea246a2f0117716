"""Why each instance of a run is as it is: its reason, what it waits for, and the first cause behind it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from copy import copy
from datetime import UTC, datetime
from functools import cached_property
from typing import NamedTuple

from verdag.core.model.instances import Instance, InstanceKey
from verdag.core.model.policies import INSTANCE_HOOK, deciders, describe_mutation, mutated, tasks_under_policy
from verdag.core.model.reasons import Why, describe, listing
from verdag.core.model.reasons_now import describe_now
from verdag.core.model.skip_decisions import Follow, Proceed, Skip, Stop
from verdag.core.model.spec import DagSpec
from verdag.core.model.states import BROKEN, HOLDS_SLOT, TERMINAL, WAITS_FOR_EVENT, TaskState
from verdag.core.planner import Graph, Planner
from verdag.core.planner.checks import Check
from verdag.core.planner.concurrency import Usage, limit_on
from verdag.reports.hitl import answers_told

_DECIDED_BY_A_TASK = {Why.BRANCH, Why.SHORT_CIRCUIT, Why.SKIPPED_BY_TASK, Why.FAIL_FAST}
_AWAITED = {
    Check.TRIGGER_RULE: "",
    Check.SETUPS: "its setup: ",
    Check.TEARDOWN_SCOPE: "the work that it tears down: ",
    Check.MAP_INPUT: "the list to map over, from ",
    Check.CLEARED_BRANCH: "the new decision of ",
}


class Surroundings(NamedTuple):
    """What lies outside a run's instances, and above all what can hold it up."""

    run_waits_for: str | None = None
    past: Mapping[str, str] = {}
    usage: Usage | None = None
    abandoned: bool = False  # its `verdag run` has stopped, and its tries with it
    without_triggerer: tuple[InstanceKey, ...] = ()  # deferred instances whose triggers nobody runs
    facts: tuple[str, ...] = ()  # sentences about the run as a whole, such as on its deadlines


class Link(NamedTuple):
    """One line of an explanation. A deeper link is a cause of the one above it."""

    depth: int
    instance: Instance
    sentence: str


class Explanation:
    def __init__(
        self,
        spec: DagSpec,
        instances: Iterable[Instance],
        around: Surroundings | None = None,
        *,
        graph: Graph | None = None,
    ) -> None:
        self.spec, self.graph, self.around = spec, graph or Graph(spec), around or Surroundings()
        last = len(self.graph.rank)
        self.instances = sorted(instances, key=lambda each: (self.graph.rank.get(each.task_id, last), each.key))
        self.by_key = {instance.key: instance for instance in self.instances}
        self._states = {key: instance.state for key, instance in self.by_key.items()}
        self._origins: dict[InstanceKey, Instance] = {}

    def sentence(self, instance: Instance) -> str:
        return "; ".join(filter(None, [self._of_state(instance), describe_mutation(instance.mutation)]))

    def _of_state(self, instance: Instance) -> str:
        if instance.state not in TERMINAL:
            return self.waiting(instance)
        reason, outdated_by = instance.reason, instance.outdated_by
        task = self.graph.tasks.get(instance.task_id)
        decided = _decided(instance, is_approval=bool(task and self.spec.is_approval(task)))
        parts = [describe_now(reason, instance.state, outdated_by, self._states) if reason else "", decided]
        if instance.answers:
            parts.insert(1, answers_told(instance.answers))
        if reason and reason.why == Why.SUCCEEDED and parts[1] and not outdated_by:
            del parts[0]
        if instance.try_number > 1:
            parts.append(f"try {instance.try_number} of {max(instance.max_tries + 1, instance.try_number)}")
        return "; ".join(filter(None, parts))

    def waiting(self, instance: Instance) -> str:
        """For an instance that has not ended."""
        if instance.state not in (TaskState.NONE, TaskState.SCHEDULED):
            return "; ".join(filter(None, [self._progress(instance), self._run_is_held()]))
        if instance.state == TaskState.NONE and (awaited := self.awaited(instance)):
            on, others, total = awaited
            named = [f"`{other.label}`, {self._in_brief(other)}" for other in others[:3]]
            rest = [f"{total - 3:,} more"] if total > 3 else []
            return f"waits for {_AWAITED[on]}{'; '.join(named + rest)}"
        return f"waits for {self._limit(instance)}"

    def origin(self, instance: Instance) -> Instance:
        """The first cause: the task that broke, skipped itself or decided, at the top of this one's reasons."""
        path = []
        while instance.key not in self._origins:
            path.append(instance.key)
            self._origins[instance.key] = instance
            if (cause := next(self._inherited(instance), None)) is None:
                break
            if instance.reason and instance.reason.why in _DECIDED_BY_A_TASK:
                self._origins[instance.key] = cause
                break
            instance = cause
        found = self._origins[instance.key]
        self._origins.update(dict.fromkeys(path, found))
        return found

    def chain(self, instance: Instance) -> list[Link]:
        """The instance, then what it rests on or waits for, depth first. Each instance appears once."""
        links, seen, stack = [], {instance.key}, [(0, instance)]
        while stack:
            depth, current = stack.pop()
            links.append(Link(depth, current, self.sentence(current)))
            above = [other for other in self._above(current) if other.key not in seen]
            seen.update(other.key for other in above)
            stack += [(depth + 1, other) for other in reversed(above)]
        return links

    def _progress(self, instance: Instance) -> str:
        if self.around.abandoned and instance.state in HOLDS_SLOT:
            return f"try {instance.try_number} was cut off"
        if instance.key in self.around.without_triggerer:
            queue = self.graph.tasks[instance.task_id].queue
            return f"{progress(instance)}; its trigger waits for a triggerer or a worker of the queue `{queue}`"
        return progress(instance)

    def _in_brief(self, instance: Instance) -> str:
        if instance.state == TaskState.AWAITING_INPUT:
            return "which awaits input"
        return self._progress(instance).partition(", since ")[0]

    def _run_is_held(self) -> str | None:
        return self.around.run_waits_for and f"the run waits for {self.around.run_waits_for}"

    def _above(self, instance: Instance) -> list[Instance]:
        if instance.state == TaskState.NONE:
            awaited = self.awaited(instance)
            return [self.by_key[other.key] for other in awaited[1][:3] if other.key in self.by_key] if awaited else []
        return list(self._inherited(instance))

    def _inherited(self, instance: Instance) -> Iterator[Instance]:
        """The causes that are part of the story, and are still as they were."""
        reason = instance.reason
        if reason is None or instance.state not in TERMINAL:
            return
        for cause in reason.causes:
            other = self.by_key.get((cause.task_id, cause.map_index))
            telling = reason.why in _DECIDED_BY_A_TASK or cause.state in BROKEN or cause.state == TaskState.SKIPPED
            if other and other.state == cause.state and telling:
                yield other

    def awaited(self, instance: Instance) -> tuple[Check, list[Instance], int] | None:
        return self._planner.waits_for(instance) if instance.task_id in self.graph.tasks else None

    def _limit(self, instance: Instance) -> str:
        if self.around.run_waits_for:
            return self.around.run_waits_for
        if instance.state == TaskState.NONE:
            return self.around.past.get(instance.task_id, "the scheduler to plan it")
        if self.awaited_policy:
            return self.awaited_policy
        task, away = mutated(self.graph.tasks[instance.task_id], instance.mutation), self.away[instance.task_id]
        resumes = instance.resumption is not None
        limit = limit_on(self.spec, task, self.in_flight, self.around.usage, away=away, resumes=resumes)
        return limit or "a free slot (parallelism)"

    @cached_property
    def awaited_policy(self) -> str | None:
        """No task of the run is queued until every scheduled one has its answer."""
        tasks = tasks_under_policy(self.spec)
        scheduled = (each for each in self.instances if each.state == TaskState.SCHEDULED and each.task_id in tasks)
        if not (unasked := [each for each in scheduled if not each.mutation]):
            return None
        strategy = any(self.spec.about_task(each.task_id).weight_strategy for each in unasked)
        who = deciders(hook=INSTANCE_HOOK in self.spec.about.policies, strategy=strategy).removeprefix("The ")
        return f"the {who} to answer for {listing([each.label for each in unasked], most=3)}"

    @cached_property
    def _planner(self) -> Planner:
        return Planner(self.graph, map(copy, self.instances), resumed=True)

    @cached_property
    def in_flight(self) -> Counter[str]:
        return Counter(instance.task_id for instance in self.instances if instance.state in HOLDS_SLOT)

    @cached_property
    def away(self) -> Counter[str]:
        away = (each for each in self.instances if each.state in (*WAITS_FOR_EVENT, TaskState.SCHEDULED))
        return Counter(each.task_id for each in away if each.deferral or each.resumption)


def progress(instance: Instance) -> str:
    """Where an instance that has been scheduled stands, so that a pause does not look like a hang."""
    tries, reason = instance.max_tries + 1, describe(instance.reason) if instance.reason else ""
    match instance.state:
        case TaskState.UP_FOR_RETRY:
            return f"try {instance.try_number + 1} of {tries} at {clock_time(instance.due_at)}, since {reason}"
        case TaskState.UP_FOR_RESCHEDULE:
            return f"poke {instance.reschedules + 1} at {clock_time(instance.due_at)}"
        case TaskState.DEFERRED | TaskState.AWAITING_INPUT:
            return reason + (f", until {clock_time(instance.due_at)} at the latest" if instance.due_at else "")
        case TaskState.RUNNING:
            return f"try {instance.try_number} of {tries}, running since {clock_time(instance.start_date)}"
        case TaskState.QUEUED:
            return f"try {instance.try_number} of {tries}, queued since {clock_time(instance.queued_at)}"
    return "not started"


def clock_time(moment: datetime | None) -> str:
    """In the reader's time zone, with the date unless it is today."""
    if moment is None:
        return "an unknown time"
    local = moment.astimezone()
    return local.strftime("%H:%M:%S" if local.date() == datetime.now(UTC).astimezone().date() else "%Y-%m-%d %H:%M:%S")


def _decided(instance: Instance, *, is_approval: bool) -> str:
    match instance.skip_decision:
        case Follow(task_ids):
            return f"chose {listing(task_ids) or 'nothing'}"
        case Skip(task_ids):
            return f"asked to skip {listing(task_ids) or 'nothing'}"
        case Stop() if instance.answers:
            return "it skipped what follows"
        case Proceed() if instance.answers:
            return ""
        case Stop() if is_approval:
            return "its request was rejected"
        case Proceed() if is_approval:
            return "its request was approved"
        case Stop():
            return "its condition was false"
        case Proceed():
            return "it skipped nothing"
    return ""
