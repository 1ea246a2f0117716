"""The patches that running a task needs. A process that only compiles does not import this."""

import sys
from collections.abc import Callable
from contextlib import AbstractContextManager
from types import SimpleNamespace
from typing import Any

from verdag.core.model import wire
from verdag.extractor.targets import Target
from verdag.runtime import failures
from verdag.runtime.sdk import masking
from verdag.runtime.task import skipping, termination, triggers, virtualenv_relay
from verdag.runtime.task.attempt import Attempt

_RUNNER = "airflow.sdk.execution_time.task_runner"
_STANDARD = "airflow.providers.standard"

_PREPARE = Target(f"{_RUNNER}:_prepare", "Replaces the SDK's handler of SIGTERM, and serves `start_from_trigger`.")
_EXECUTE = Target(f"{_RUNNER}:_run_execute_callable", "Time limits and virtualenv scripts.")
_EXPORT = Target(f"{_RUNNER}:context_to_airflow_vars", "The AIRFLOW_CTX_* variables must not reach the next attempt.")
_MAP_INDEX = Target(f"{_RUNNER}:_render_map_index", "A name that is not text would crash the SDK's last message.")
_PUSH = Target(f"{_RUNNER}:_xcom_push_to_db", "An extra link is stored as an XCom, but is for people and so is masked.")
_STATS = Target(
    f"{_RUNNER}:stats", "Tasks emit no StatsD metrics, since the scheduler's half of them would be missing."
)
_PARAMS = Target(f"{_RUNNER}:process_params", "A callback must run even if invalid params are the failure.")
_NESTED = Target(
    "airflow.sdk.definitions._internal.templater:Templater._render_nested_template_fields",
    "An object that is rendered in place makes the process unfit for another attempt.",
)
# The SDK's messages do not carry a decision to skip: some decisions send none, and none names the chosen tasks.
# The SDK and the standard provider each have these classes.
_SKIPPING: list[tuple[Target, Callable[..., Any]]] = [
    (Target(path, why), wrapper)
    for name, module, wrapper, why in (
        ("SkipMixin.skip", "utils.skipmixin", skipping.skip, "Records the tasks that are skipped."),
        ("SkipMixin.skip_all_except", "utils.skipmixin", skipping.skip_all_except, "Checks and records the choice."),
        ("BranchMixIn.do_branch", "operators.branch", skipping.do_branch, "Keeps a branch's return value."),
    )
    for path in (f"airflow.sdk:{name}", f"{_STANDARD}.{module}:{name}")
]
_CONDITION = Target(
    f"{_STANDARD}.operators.python:ShortCircuitOperator.execute_callable", "Keeps a short circuit's return value."
)
_SCRIPT = Target(
    f"{_STANDARD}.operators.python:write_python_script", "The forks of a virtualenv script would share its socket."
)


def install() -> None:
    _PREPARE.wrap(_prepare)
    _EXECUTE.wrap(_execute)
    _EXPORT.wrap(_export)
    _MAP_INDEX.wrap(_render_map_index)
    _PUSH.wrap(_push)
    _NESTED.wrap(_render_nested)
    _STATS.set(SimpleNamespace(incr=_nothing, timing=_nothing))
    _SCRIPT.wrap(virtualenv_relay.write_script)
    _CONDITION.wrap(skipping.condition)
    for target, wrapper in _SKIPPING:
        target.wrap(wrapper)


def accepting_invalid_params() -> AbstractContextManager[None]:
    strict = _PARAMS.get()
    return _PARAMS.replaced(lambda *args, **_: strict(*args, suppress_exception=True))


def _nothing(*_args: object, **_kwargs: object) -> None:
    pass


def _prepare(original: Callable[..., Any], ti: Any, log: Any, context: Any) -> Any:
    attempt = Attempt.current
    termination.handle_with(attempt.on_terminate)
    early_exit = original(ti, log, context)
    if not (early_exit or attempt.assignment.resumption):
        triggers.defer_if_it_starts_from_trigger(ti.task, context)
    return early_exit


def _execute(original: Callable[..., Any], context: Any, execute: Any, operator: Any) -> Any:
    attempt = Attempt.current
    limit = operator.execution_timeout
    if limit:
        attempt.comms.channel.send(wire.Deadline(limit.total_seconds()))
    try:
        with attempt.surroundings(operator):
            result = original(context, execute, operator)
        attempt.leave_if_copy()
        return result
    except BaseException:
        attempt.error = sys.exception()
        attempt.leave_if_copy(attempt.error)
        raise
    finally:
        if limit:
            attempt.comms.channel.send(wire.Deadline(None))


def _export(original: Callable[..., dict[str, str]], *args: Any, **kwargs: Any) -> dict[str, str]:
    Attempt.current.exported = original(*args, **kwargs)
    return Attempt.current.exported


def _render_map_index(original: Callable[..., Any], *args: Any, **kwargs: Any) -> str | None:
    """The SDK puts the name in each of its last messages, and crashes on one that is not text."""
    name = original(*args, **kwargs)
    if isinstance(name, str):
        return failures.storable(name)
    if name is None or sys.exception():  # the task's own error matters more
        return None
    raise TypeError(f"map_index_template gave a {type(name).__name__}, and must give text. Join or format the value.")


def _push(original: Callable[..., None], ti: Any, key: str, value: Any) -> None:
    """A link may need a token of its own to work, so only known secrets are masked."""
    if isinstance(value, str) and any(key == link.xcom_key for link in ti.task.operator_extra_links):
        value = masking.secrets.hide_known(value)
    original(ti, key, value)


def _render_nested(original: Callable[..., Any], templater: Any, value: Any, *args: Any, **kwargs: Any) -> Any:
    """The SDK renders such an object in place, so its templates would be gone for the next attempt."""
    if getattr(value, "template_fields", None) and hasattr(Attempt, "current"):
        Attempt.current.spent = True
    return original(templater, value, *args, **kwargs)
