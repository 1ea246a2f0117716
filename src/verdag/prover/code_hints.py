"""The same graph under other assumptions about its tasks' code."""

import re
from collections.abc import Collection
from typing import Any

from msgspec.structs import replace

from verdag.core.model.about import TaskAbout
from verdag.core.model.spec import DagSpec

_EXIT_99 = re.compile(r"\bexit\s+99\b")


def with_hints(spec: DagSpec, changes: dict[str, dict[str, Any]]) -> DagSpec:
    """`changes` has fields of `TaskAbout`, by task."""
    changed: dict[str, TaskAbout] = {name: replace(spec.about_task(name), **own) for name, own in changes.items()}
    return replace(spec, about=replace(spec.about, tasks=spec.about.tasks | changed)) if changed else spec


def with_written_code(spec: DagSpec) -> DagSpec:
    """No compiler has read the tasks of a hand-written spec."""
    changes = {}
    for task in spec.tasks:
        if task.type in ("python", "bash") and not spec.about_task(task.task_id).can_skip:
            exits = _EXIT_99.search(task.command or "")
            unread = {"unfollowed": "the code of a hand-written spec is not read"}
            changes[task.task_id] = {"can_skip": "its command can exit with 99"} if exits else unread
    return with_hints(spec, changes)


def unfollowed(spec: DagSpec) -> list[str]:
    """The tasks of which it is not known whether they can skip themselves."""
    working = (task.task_id for task in spec.tasks if task.type != "empty")
    return [name for name in working if spec.about_task(name).unfollowed and not spec.about_task(name).can_skip]


def if_they_skip(spec: DagSpec, task_ids: Collection[str]) -> DagSpec:
    return with_hints(spec, {name: {"can_skip": spec.about_task(name).unfollowed} for name in task_ids})


def if_all_can_succeed(spec: DagSpec) -> DagSpec:
    raising = (name for name, about in spec.about.tasks.items() if about.never_succeeds)
    return with_hints(spec, {name: {"never_succeeds": False} for name in raising})
