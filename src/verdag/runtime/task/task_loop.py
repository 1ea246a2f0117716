"""Carries out the agent's orders to run attempts, callbacks and triggers, as well as all others."""

import sys

from verdag.core.model import wire
from verdag.runtime import exit_handlers, forkserver, logs, speedups
from verdag.runtime.channel import Channel
from verdag.runtime.main_loop import MainLoop
from verdag.runtime.sdk import task_patches
from verdag.runtime.sdk.comms import Comms
from verdag.runtime.task import callback_kinds, termination, trials, trigger_loop, triggers, watchers
from verdag.runtime.task.attempt import Attempt


class TaskLoop(MainLoop):
    runs_tasks = True

    def __init__(self, channel: Channel, *, foreground: bool) -> None:
        super().__init__(channel, foreground=foreground)
        if foreground:
            sys.stdout, sys.stderr = logs.Masked(sys.stdout), logs.Masked(sys.stderr)
        termination.install()
        task_patches.install()
        speedups.install(speedups.FOR_TASKS)

    def _handle(self, order: wire.Order) -> bool:
        match order:
            case wire.RunAttempt(assignment, reuse, trial):
                assert self._loaded
                self._has_worked = True
                attempt = Attempt(assignment, self._comms, self._loaded)
                is_fit = trials.run(attempt, self._loaded, trial) if trial else attempt.run()
                if not self._finish(reusable=is_fit and reuse):
                    return False
                attempt.forget()
            case wire.CallBack():
                self._has_worked = True
                return self._finish(reusable=False, failure=callback_kinds.call(order, self._loaded))
            case wire.RunTrigger() | wire.RunWatchers():
                trigger_loop.serve(self._channel, order, _run_trigger)
            case _:
                return super()._handle(order)
        return True

    def _finish(self, *, reusable: bool, failure: str | None = None) -> bool:
        if not reusable:
            exit_handlers.run()
        forkserver.flush_output()
        self._channel.send(wire.Done(reusable, failure=failure))
        self._channel.close_for_children()
        return reusable


async def _run_trigger(order: trigger_loop.Start, comms: Comms) -> None:
    if isinstance(order, wire.RunWatchers):
        await watchers.run(order, comms)
    else:
        await triggers.watch(order.assignment, order.deferral, comms)
