"""Records which code ran each instance, when a run moves to another version."""

from collections.abc import Iterable

from verdag.core.model.changes import Changes
from verdag.core.model.instances import Instance
from verdag.core.model.spec_format import revision_of
from verdag.core.model.states import TERMINAL, TaskState
from verdag.core.model.versions import Version


def record_versions(rows: Iterable[Instance], left: Version, target: Version, changes: Changes) -> None:
    """A try that is under way may go on with either code: a worker may fetch it late, or a deferral may resume."""
    old, new = revision_of(left.spec, left.code.commit), revision_of(target.spec, target.code.commit)
    for instance in filter(_has_begun, rows):
        is_over = instance.state in TERMINAL or instance.state == TaskState.UP_FOR_RETRY
        ran_on = (*(instance.ran_on or [old]), *([] if is_over else [new]))
        changes.set(instance, version_key=instance.version_key or left.key, ran_on=tuple(dict.fromkeys(ran_on)))


def _has_begun(instance: Instance) -> bool:
    if instance.state == TaskState.SCHEDULED:
        return instance.start_date is not None  # between two pokes, or back from a deferral
    return instance.state != TaskState.NONE
