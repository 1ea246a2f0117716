"""The instances of one run whose next try has no answer yet from its weight strategy or the mutation hook."""

from itertools import chain, islice

from verdag.core.model.instances import Instance, InstanceKey
from verdag.core.model.policies import tasks_under_policy
from verdag.core.model.spec import DagSpec
from verdag.core.model.states import TaskState


class Unasked:
    """An instance is asked about as soon as it exists, so that it seldom waits. If that fails, again when it is due."""

    def __init__(self, spec: DagSpec) -> None:
        self.tasks = tasks_under_policy(spec)
        self._early: dict[InstanceKey, Instance] = {}
        self._due: dict[InstanceKey, Instance] = {}
        self._is_asking = False

    def note(self, instance: Instance) -> bool:
        """Whether it needs an answer."""
        if instance.mutation or instance.task_id not in self.tasks:
            return False
        if instance.state == TaskState.SCHEDULED:
            self._early.pop(instance.key, None)
            self._due[instance.key] = instance
        elif instance.state == TaskState.NONE:
            self._early[instance.key] = instance
        return True

    def forget(self, key: InstanceKey) -> None:
        self._early.pop(key, None)

    def holds_dispatch(self) -> bool:
        """Until every scheduled instance has its weight, it is not known which goes first."""
        while self._due:
            if _is_due(next(reversed(self._due.values()))):
                return True
            self._due.popitem()
        return False

    def take(self, most: int) -> list[Instance]:
        if self._is_asking or not (self._due or self._early):
            return []
        self._due = {key: instance for key, instance in self._due.items() if _is_due(instance)}
        taken = list(islice(chain(self._due.values(), self._early.values()), most))
        for instance in taken:
            self.forget(instance.key)
        self._is_asking = bool(taken)
        return taken

    def answered(self, left_out: list[Instance]) -> None:
        self._is_asking = False
        for instance in left_out:
            self.note(instance)


def _is_due(instance: Instance) -> bool:
    return instance.state == TaskState.SCHEDULED and not instance.mutation
