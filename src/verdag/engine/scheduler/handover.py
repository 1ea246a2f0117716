"""Keeps the executor in step with the committed rows: each live token is there once, and no other is."""

from collections.abc import Container, Iterable

from verdag.core.model.attempts import Assignment
from verdag.core.model.changes import Changes
from verdag.core.model.instances import Instance
from verdag.core.model.ports import Executor
from verdag.engine.scheduler.active_run import ActiveRun


class Handover:
    def __init__(self, executor: Executor) -> None:
        self.executor = executor
        self.run_of: dict[str, int] = {}  # for each token that the executor has, its run's key
        self._by_run: dict[int, dict[str, None]] = {}  # the same, in the order handed over

    def ended(self, token: str) -> None:
        """The executor itself said so, and its process may still be calling callbacks: do not cancel it."""
        if (key := self.run_of.pop(token, None)) is not None:
            del self._by_run[key][token]
            if not self._by_run[key]:
                del self._by_run[key]

    def cancel(self, tokens: Iterable[str]) -> None:
        for token in list(tokens):
            if token in self.run_of:
                self.ended(token)
                self.executor.cancel(token)

    def tokens_besides(self, run_keys: Iterable[int]) -> list[str]:
        return [token for key in sorted(self._by_run.keys() - run_keys) for token in self._by_run[key]]

    def let_go(self, tokens: Iterable[str], live: Container[str]) -> None:
        """Their runs have left this scheduler. What is still live belongs to the next owner, and must not be killed."""
        for token in tokens:
            self.ended(token)
            if token in live:
                self.executor.release(token)
            else:
                self.executor.cancel(token)

    def follow(self, active: ActiveRun, changes: Changes) -> None:
        changed = changes.changed.values()
        self.cancel(each.was_token for each in changed if each.was_token and each.was_token != each.instance.token)
        for instance in [*(each.instance for each in changed), *changes.added.values()]:
            if instance.token and instance.token not in self.run_of:
                self._hand(active, instance)

    def catch_up(self, active: ActiveRun, ours: set[str]) -> None:
        """For a run that was read afresh. `ours` are tokens that this scheduler made and has not handed over."""
        self.cancel(token for token in self._by_run.get(active.run.key, ()) if token not in active.live)
        inherited: list[Assignment] = []
        for token, instance in active.live.items():
            if token in self.run_of:
                continue
            if token in ours or instance.deferral:
                self._hand(active, instance)
            else:
                inherited.append(active.assignment(instance))
        if inherited:
            self.executor.adopt(inherited)
        for assignment in inherited:
            self._note(assignment.token, active.run.key)

    def _hand(self, active: ActiveRun, instance: Instance) -> None:
        assignment = active.assignment(instance)
        if instance.deferral:
            self.executor.watch(assignment, instance.deferral)
        else:
            self.executor.launch(assignment)
        self._note(assignment.token, active.run.key)  # last, so that after a failure it is handed over again

    def _note(self, token: str, key: int) -> None:
        self.run_of[token] = key
        self._by_run.setdefault(key, {})[token] = None
