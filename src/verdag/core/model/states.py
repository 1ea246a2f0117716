"""The states of task instances and runs, and every way in which one may become another."""

from enum import StrEnum


class TaskState(StrEnum):
    NONE = "none"
    SCHEDULED = "scheduled"
    QUEUED = "queued"
    RUNNING = "running"
    DEFERRED = "deferred"
    AWAITING_INPUT = "awaiting_input"
    UP_FOR_RETRY = "up_for_retry"
    UP_FOR_RESCHEDULE = "up_for_reschedule"
    SUCCESS = "success"
    FAILED = "failed"
    SKIPPED = "skipped"
    UPSTREAM_FAILED = "upstream_failed"
    REMOVED = "removed"


class RunState(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    SUCCESS = "success"
    FAILED = "failed"


class RunStatePolicy(StrEnum):
    """Which tasks decide whether a run ends `failed`."""

    LEAVES = "leaves"
    ALL_TASKS = "all_tasks"


class Actor(StrEnum):
    """Who may make a transition."""

    PLANNER = "planner"
    SCHEDULER = "scheduler"  # dispatch, timers, and what attempts report
    PERSON = "person"  # clear, mark and answer


_S = TaskState
BROKEN = frozenset({_S.FAILED, _S.UPSTREAM_FAILED})
TERMINAL = BROKEN | {_S.SUCCESS, _S.SKIPPED, _S.REMOVED}
PASSED = frozenset({_S.SUCCESS, _S.SKIPPED})
RULED_OUT = frozenset({_S.SKIPPED, _S.UPSTREAM_FAILED})
UNFINISHED = frozenset(_S) - TERMINAL
HOLDS_SLOT = frozenset({_S.QUEUED, _S.RUNNING})
WAITS_FOR_EVENT = frozenset({_S.DEFERRED, _S.AWAITING_INPUT})  # from a trigger, or from a person
RUN_ENDED = frozenset({RunState.SUCCESS, RunState.FAILED})

_OUTCOMES = {_S.SUCCESS, _S.FAILED, _S.SKIPPED, _S.UP_FOR_RETRY}
_PAUSES = {_S.UP_FOR_RESCHEDULE, *WAITS_FOR_EVENT}
_STOPPED = {_S.SKIPPED, _S.REMOVED}  # by fail_fast, by the run's timeout, or by a shorter expansion
_SET_BY_HAND = {_S.NONE, _S.SUCCESS, _S.FAILED, _S.SKIPPED, _S.REMOVED}

TRANSITIONS: dict[Actor, dict[TaskState, set[TaskState]]] = {
    Actor.PLANNER: {
        _S.NONE: {_S.SCHEDULED, _S.SUCCESS, _S.FAILED, _S.UPSTREAM_FAILED} | _STOPPED,
        _S.SCHEDULED: _STOPPED,
        _S.QUEUED: _STOPPED,
        _S.RUNNING: {_S.FAILED} | _STOPPED,
        _S.DEFERRED: _STOPPED,
        _S.AWAITING_INPUT: _STOPPED,
        _S.UP_FOR_RETRY: _STOPPED,
        _S.UP_FOR_RESCHEDULE: _STOPPED,
        **{state: {_S.REMOVED} for state in TERMINAL - {_S.REMOVED}},
        _S.REMOVED: {_S.NONE},  # a longer expansion brings an index back
    },
    Actor.SCHEDULER: {
        _S.SCHEDULED: {_S.QUEUED, _S.FAILED, _S.UP_FOR_RETRY},  # a try fails there if its policy does
        # A report may overtake the news that its attempt started.
        _S.QUEUED: {_S.RUNNING, _S.SCHEDULED} | _OUTCOMES | _PAUSES,
        _S.RUNNING: {_S.SCHEDULED} | _OUTCOMES | _PAUSES,
        _S.DEFERRED: {_S.SCHEDULED} | _OUTCOMES,
        _S.AWAITING_INPUT: {_S.SCHEDULED},
        _S.UP_FOR_RETRY: {_S.SCHEDULED},
        _S.UP_FOR_RESCHEDULE: {_S.SCHEDULED},
    },
    Actor.PERSON: {state: _SET_BY_HAND | ({_S.SCHEDULED} if state in WAITS_FOR_EVENT else set()) for state in _S},
}

_R = RunState
RUN_TRANSITIONS: dict[Actor, dict[RunState, set[RunState]]] = {
    # A running run starts again when another scheduler takes it over.
    # It is queued again when it gives its place under `max_active_runs` to an earlier run.
    Actor.SCHEDULER: {_R.QUEUED: {_R.RUNNING}, _R.RUNNING: {_R.QUEUED, _R.RUNNING, *RUN_ENDED}},
    Actor.PERSON: {
        _R.QUEUED: {*RUN_ENDED},
        _R.RUNNING: {*RUN_ENDED},
        _R.SUCCESS: {_R.QUEUED, *RUN_ENDED},
        _R.FAILED: {_R.QUEUED, *RUN_ENDED},
    },
}


def allowed_for_run(actor: Actor, old: RunState, new: RunState) -> bool:
    return new in RUN_TRANSITIONS.get(actor, {}).get(old, ())


def allowed(actor: Actor, old: TaskState, new: TaskState) -> bool:
    return new in TRANSITIONS[actor].get(old, ())
