"""What a spec says of a DAG's deadline alerts. The arguments of a callback may be secret, and stay in the DAG file."""

from collections.abc import Iterable
from datetime import datetime
from typing import Annotated, Literal

from msgspec import Meta, Struct

from verdag.core.model.errors import InvalidInput, Unsupported


class _Reference(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, tag_field="kind"):
    pass


class LogicalDate(_Reference, frozen=True, tag="logical_date"):
    pass


class QueuedAt(_Reference, frozen=True, tag="queued_at"):
    pass


class FixedDatetime(_Reference, frozen=True, tag="fixed_datetime"):
    at: Annotated[datetime, Meta(tz=True)]


class AverageRuntime(_Reference, frozen=True, tag="average_runtime"):
    """The run's creation, plus the mean duration of the latest successful runs."""

    max_runs: Annotated[int, Meta(ge=0, lt=2**31)]
    min_runs: Annotated[int, Meta(ge=1, lt=2**31)]


class CustomReference(_Reference, frozen=True, tag="custom"):
    """A reference that is user code."""

    name: str


Reference = LogicalDate | QueuedAt | FixedDatetime | AverageRuntime | CustomReference


class DeadlineAlert(Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """Its callback is called if a run has not succeeded by the reference's time plus the interval."""

    name: str | None = None
    reference: Reference
    interval: Annotated[float, Meta(ge=-1e11, le=1e11)] | None = None  # in seconds
    interval_variable: str | None = None  # the key of a Variable that holds them
    callback: str  # its dotted path
    callback_type: Literal["async", "sync"]

    @property
    def needs_user_code(self) -> bool:
        """A Variable may lie in a secrets backend, which is user code too."""
        return self.interval_variable is not None or isinstance(self.reference, CustomReference)


def check_handwritten(alerts: Iterable[DeadlineAlert]) -> None:
    """A spec for a proof may lack an interval, so this is asked only of a dag.json that is to run."""
    for alert in alerts:
        subject = f"The deadline alert `{alert.name or alert.callback}`"
        if isinstance(alert.reference, CustomReference):
            raise Unsupported(
                f"{subject} has a custom reference, whose code a dag.json cannot hold.",
                "Use another kind of reference, or write this DAG as an Airflow file.",
            )
        if (alert.interval is None) == (alert.interval_variable is None):
            raise InvalidInput(f"{subject} needs either `interval` or `interval_variable`.", "Give exactly one.")
