"""What a spec says of a DAG's deadline alerts. The arguments of a callback may be secret, and stay in the DAG file."""

from datetime import datetime
from typing import Annotated, Literal

from msgspec import Meta, Struct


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
