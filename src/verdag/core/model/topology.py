"""The shape of a DAG, as far as any source of evidence can tell it."""

from collections.abc import Iterable, Mapping, Sequence, Set

from msgspec import Struct

from verdag.core.model.spec import DagSpec, TaskSpec


def leaves(children: Mapping[str, Sequence[str]], may_fail: Set[str]) -> list[str]:
    """The tasks that decide a run's state, as in Airflow's `DagRun._tis_for_dagrun_state`.

    The teardowns that may fail are looked through, unless the DAG has nothing else.
    """
    counted = [task_id for task_id, below in children.items() if task_id not in may_fail and may_fail >= set(below)]
    return counted or [task_id for task_id, below in children.items() if not below]


class TaskShape(Struct, frozen=True, gc=False):
    task_id: str
    parents: tuple[str, ...] = ()
    trigger_rule: str = "all_success"
    mapped: bool = False
    may_fail: bool = False  # a teardown whose failure does not count against the run
    is_setup: bool = False

    @classmethod
    def of(cls, task: TaskSpec) -> "TaskShape":
        rule, mapped = task.trigger_rule.value, task.mapping is not None
        return cls(task.task_id, task.depends_on, rule, mapped, task.may_fail, task.role == "setup")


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
        may_fail = {task_id for task_id, task in self.tasks.items() if task.may_fail}
        return sorted(leaves({task_id: self.children[task_id] for task_id in self.tasks}, may_fail))

    def childless(self) -> list[str]:
        """What a bundle and `verdag diff` list as `leaves`, like Airflow's `DAG.leaves`. Teardowns are among them.

        Every source agrees on these, whereas Airflow's REST API does not show which teardowns may fail.
        """
        return sorted(task_id for task_id in self.tasks if not self.children[task_id])

    def edges(self) -> set[tuple[str, str]]:
        return {(parent, task.task_id) for task in self.tasks.values() for parent in task.parents}
