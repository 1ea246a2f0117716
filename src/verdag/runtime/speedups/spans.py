"""Skips the SDK's search for a tracing span. None is started in these processes, so it would find none."""

from contextlib import nullcontext

from verdag.runtime.sdk.targets import Target

_SPAN = Target("airflow.sdk.execution_time.task_runner:detail_span._make_ctx", "It runs for each step of an attempt.")
_NO_SPAN = nullcontext()


def install() -> None:
    _SPAN.set(lambda _: _NO_SPAN)
