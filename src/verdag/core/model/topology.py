"""The shape of a DAG, as far as any source of evidence can tell it."""

from collections.abc import Iterable

from msgspec import Struct

from verdag.core.model.spec import DagSpec, TaskSpec


class TaskShape(Struct, frozen=True, gc=False):
    task_id: str
    parents: tuple[str, ...] = ()
    trigger_rule: str = "all_success"
    mapped: bool = False
    may_fail: bool = False  # a teardown whose failure does not count against the run

    @classmethod
    def of(cls, task: TaskSpec) -> "TaskShape":
        return cls(task.task_id, task.depends_on, task.trigger_rule.value, task.mapping is not None, task.may_fail)


class Topology:
    def __init__(self, tasks: Iterable[TaskShape]) -> None:
        self.tasks = {task.task_id: task for task in tasks}
        self.children: dict[str, list[str]] = {task_id: [] for task_id in self.tasks}
        for task in self.tasks.values():
            for parent in task.parents:
                self.children.setdefault(parent, []).append(task.task_id)

    @classmethod
    def of(cls, spec: DagSpec) -> "Topology":
        return cls(map(TaskShape.of, spec.tasks))

    def parents(self, task_id: str) -> tuple[str, ...]:
        return self.tasks[task_id].parents if task_id in self.tasks else ()

    def leaves(self) -> list[str]:
        return sorted(task_id for task_id in self.tasks if not self.children[task_id])

    def edges(self) -> set[tuple[str, str]]:
        return {(parent, task.task_id) for task in self.tasks.values() for parent in task.parents}

    def decides_run(self, task_id: str) -> bool:
        """Whether the task is a leaf once the teardowns that may fail are left out."""
        below = self.children[task_id]
        return not self.tasks[task_id].may_fail and all(self.tasks[child].may_fail for child in below)
