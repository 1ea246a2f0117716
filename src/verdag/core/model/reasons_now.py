"""An instance's stored reason as it reads today, when a person may have cleared or marked what it rests on."""

from collections.abc import Mapping

from msgspec.structs import replace

from verdag.core.model.instances import InstanceKey
from verdag.core.model.reasons import Cause, Reason, describe, label, listing
from verdag.core.model.states import RULED_OUT, TaskState

_SINCE = {
    TaskState.SUCCESS: "succeeded",
    TaskState.FAILED: "failed",
    TaskState.UPSTREAM_FAILED: "been blocked",
    TaskState.SKIPPED: "been skipped",
    TaskState.REMOVED: "been removed",
}
_CLEAR = "so this task is still to be cleared"


def describe_now(
    reason: Reason, state: str, outdated_by: tuple[str, ...] | None, states: Mapping[InstanceKey, TaskState]
) -> str:
    """It never gives a cause a state that it no longer has, and says if the instance is still to be cleared."""
    now = {cause: states.get((cause.task_id, cause.map_index)) for cause in reason.causes}
    standing = tuple(cause for cause in reason.causes if now[cause] == cause.state)
    if standing or not reason.causes:
        told = describe(reason if len(standing) == len(now) else replace(reason, causes=standing))
        return f"{told}; it rests on an earlier try of {listing(outdated_by)}, {_CLEAR}" if outdated_by else told
    changes = " and ".join(_since(cause, now[cause]) for cause in reason.causes)
    return f"{changes}, {_CLEAR}" if outdated_by or state in RULED_OUT else changes


def _since(cause: Cause, now: TaskState | None) -> str:
    what = _SINCE.get(now, "been cleared") if now else "been replaced or deleted"
    return f"`{label(cause.task_id, cause.map_index)}` has since {what}"
