"""Asks a task's weight strategy and `task_instance_mutation_hook` about a try, in the order in which Airflow does.

A hook that adds to a value gives another result each time that it is called, so the number of calls matters too.
"""

import operator
import time
from collections.abc import Callable
from typing import Annotated, Any

import msgspec
from airflow import settings
from airflow.sdk import DAG
from msgspec import Meta

from verdag.core.model import limits
from verdag.core.model.errors import InvalidInput, Unsupported, VerdagError
from verdag.core.model.policies import Mutation, NextTry, Occasion, deciders
from verdag.core.model.questions import Failure, Mutate, Mutated
from verdag.extractor.translate import weight_rule_of
from verdag.extractor.values import plain
from verdag.runtime import unstorable
from verdag.runtime.compiler.policies import strategy_of
from verdag.runtime.policies.stand_ins import DagRun, TaskInstance

PATIENCE_SECONDS = 2.0  # after which the rest is left for another question, so the time limit is each instance's

_HOOK, _STRATEGY = deciders(hook=True, strategy=False), deciders(hook=False, strategy=True)
_Name = Annotated[str, Meta(min_length=1, max_length=limits.ID_CHARS, pattern=r"^[^\x00]*$")]
_HONOURED: dict[str, tuple[Any, str]] = {
    "pool": (_Name, "a name"),
    "pool_slots": (Annotated[int, Meta(ge=1, lt=2**31)], "a whole number from 1"),
    "queue": (_Name, "a name"),
    "priority_weight": (Annotated[int, Meta(ge=-(2**63), le=2**63 - 1)], "a whole number"),
    "executor_config": (dict[str, Any], "a dictionary"),
    "run_as_user": (_Name, "a name"),
    "max_tries": (Annotated[int, Meta(ge=-1, lt=2**31 - 1)], "a whole number"),
}
# Airflow would store these, and then run something else than the try that was planned.
_REFUSED = ("dag_id", "run_id", "task_id", "map_index", "state", "try_number", "next_method", "next_kwargs")

FailureOf = Callable[[str, BaseException], Failure]


def answer(question: Mutate, dag: DAG, failure_of: FailureOf) -> list[Mutated]:
    answers, deadline = [], time.monotonic() + PATIENCE_SECONDS
    strategies: dict[str, Any] = {}
    for asked in question.tries:
        calls = _Calls(question, dag, asked, strategies)
        try:
            answers.append(Mutated(calls.mutation()))
        except (Exception, SystemExit) as error:
            answers.append(Mutated(failure=failure_of(calls.subject, error)))
        if time.monotonic() > deadline:
            break
    return answers


class _Calls:
    def __init__(self, question: Mutate, dag: DAG, asked: NextTry, strategies: dict[str, Any]) -> None:
        self.subject = question.subject  # whichever was called last
        self._question, self._dag, self._asked, self._strategies = question, dag, asked, strategies
        self._weight: object = None
        self._ignored: set[str] = set()

    def mutation(self) -> Mutation:
        asked = self._asked
        if asked.task_id not in self._dag.task_dict:
            raise VerdagError(
                f"{self.subject} cannot be asked: the DAG file no longer gives the task `{asked.task_id}`.",
                "Make every import of the file define the same tasks.",
            )
        self._task = self._dag.task_dict[asked.task_id]
        if asked.occasion in (Occasion.RETRY, Occasion.CLEAR):
            ti = self._new(asked.map_index)
            ti.try_number, ti.max_tries = asked.tries, asked.max_tries
            ti.state = "up_for_retry" if asked.occasion is Occasion.RETRY else None
            self._refresh(ti, ti.dag_run)
            if asked.occasion is Occasion.CLEAR:  # a clear gives the task its own retries again
                ti.max_tries = asked.max_tries
        elif asked.occasion is Occasion.CREATION:
            ti = self._created(asked.map_index)
        elif asked.map_index == 0:  # the instance that stood for the whole task becomes its first
            ti = self._created(-1)
            ti.map_index = 0
            self._call_hook(ti, ti.dag_run)
        else:
            ti = self._created(asked.map_index)
            self._refresh(ti, ti.dag_run)
        return self._result(ti)

    def _new(self, map_index: int) -> TaskInstance:
        run = self._question.run
        return TaskInstance(self._task, run, DagRun(run, self._dag), map_index, self._asked.tries + 1)

    def _created(self, map_index: int) -> TaskInstance:
        ti, is_weighed = self._new(map_index), False
        if self._question.hook:
            try:  # Airflow makes a first call before the instance has a run or a try number
                self._refresh(ti, None)
                is_weighed = True
            except (TypeError, AttributeError):  # much code does not expect that, and is spared it
                ti = self._new(map_index)
        ti.try_number, ti.max_tries = 0, self._asked.max_tries
        if not is_weighed:
            self._weigh(ti)
        self._call_hook(ti, ti.dag_run)
        return ti

    def _refresh(self, ti: TaskInstance, dag_run: DagRun | None) -> None:
        ti.take_from(self._task)
        self._weigh(ti)
        self._call_hook(ti, dag_run)

    def _weigh(self, ti: TaskInstance) -> None:
        weight = self._asked.weight
        if weight_rule_of(self._task) is None:
            self.subject = _STRATEGY
            if ti.task_id not in self._strategies:
                self._strategies[ti.task_id] = strategy_of(self._task)()
            weight = self._checked("priority_weight", self._strategies[ti.task_id].get_weight(ti))
        ti.priority_weight = self._weight = weight

    def _call_hook(self, ti: TaskInstance, dag_run: DagRun | None) -> None:
        if not self._question.hook:
            return
        self.subject = _HOOK
        before, run_before = dict(vars(ti)), vars(run := ti.dag_run) | {"conf": self._question.run.conf}
        settings.task_instance_mutation_hook(ti, dag_run)  # type: ignore[arg-type]
        changed = _changed(before, vars(ti)) - _HONOURED.keys()
        refused = [*changed.intersection(_REFUSED), *(f"dag_run.{name}" for name in _changed(run_before, vars(run)))]
        if refused:
            raise Unsupported(
                f"{_HOOK} changed {', '.join(sorted(refused))}, which Verdag cannot honour.",
                f"It may change {', '.join(_HONOURED)}.",
            )
        self._ignored |= changed | {f"task.{name}" for name in vars(ti.task)}

    def _result(self, ti: TaskInstance) -> Mutation:
        task = self._task
        own = {name: getattr(task, name) for name in ("pool", "pool_slots", "queue", "executor_config", "run_as_user")}
        own |= {"priority_weight": self._weight, "max_tries": self._asked.max_tries}
        changed = [name for name in _HONOURED if getattr(ti, name, None) != own[name]]
        if "run_as_user" in changed and not ti.run_as_user:  # a policy must not hand a task the server's own rights
            changed.remove("run_as_user")
            self._ignored.update(["run_as_user"] * bool(task.run_as_user))
        values = {"pool": plain(task.pool or "default_pool"), "pool_slots": task.pool_slots}
        values |= {"queue": plain(task.queue or "default")}
        values |= {"priority_weight": self._weight} if weight_rule_of(task) is None else {}
        values |= {name: self._checked(name, getattr(ti, name, None)) for name in changed}
        return Mutation(**values, changed=tuple(changed), ignored=tuple(sorted(self._ignored)))

    def _checked(self, name: str, value: Any) -> Any:
        kind, expected = _HONOURED[name]
        given: Any = {} if name == "executor_config" and value is None else value
        if isinstance(given, float) and given.is_integer():
            given = int(given)
        elif hasattr(type(given), "__index__") and not hasattr(given, "__len__"):  # such as numpy's
            given = operator.index(given)
        try:
            converted = msgspec.convert(plain(given), kind)
            if kind is _Name and not isinstance(given, str):
                raise msgspec.ValidationError
        except msgspec.ValidationError:
            shown = repr(value)[:100]
            raise InvalidInput(f"{self.subject} gave {shown} for `{name}`.", f"It must be {expected}.") from None
        unstorable.check(f"The `{name}`", converted)
        return converted


def _changed(before: dict[str, Any], after: dict[str, Any]) -> set[str]:
    missing = object()
    pairs = ((name, before.get(name, missing), after.get(name, missing)) for name in before.keys() | after.keys())
    return {name for name, old, new in pairs if old is not new and old != new}
