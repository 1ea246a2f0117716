"""Attempts that a server has inherited from an agent that it cannot reach, such as one on another machine.

A server there may look after them, and then tells of them through the database. With no such word, the agent stops its
tasks after `VERDAG_ORPHAN_TIMEOUT`. Only then is an attempt known to be lost.
"""

from dataclasses import dataclass
from datetime import UTC, datetime

from verdag.core.model.attempts import Assignment, Lost
from verdag.core.model.instances import Instance
from verdag.core.model.reasons import Why
from verdag.engine.executors.local_agent.protocol import PING_SECONDS, patience
from verdag.engine.store import attempts
from verdag.engine.store.database import Store


@dataclass
class Elsewhere:
    assignment: Assignment
    heard_at: datetime | None = None
    silence: float = 0.0

    def is_over(self, store: Store, seconds: float, *, live: bool, cancelled: bool) -> bool:
        """Call it at each look, with the time since the last. One that has been silent for too long is given up."""
        assignment, token, settings = self.assignment, self.assignment.token, store.settings
        if live and not self.heard_at:
            instance = Instance(task_id=assignment.task_id, map_index=assignment.map_index, token=token)
            with store.write(durable=False) as tx:
                attempts.add_busy_agent(tx, assignment.run.key, instance, datetime.now(UTC))
        with store.read() as tx:
            heard_at = attempts.busy_agent_heard_at(tx, token)
        self.silence = 0.0 if heard_at and heard_at != self.heard_at else self.silence + seconds
        self.heard_at = heard_at or self.heard_at
        is_silent = self.silence > patience(settings) + settings.kill_grace + 2 * PING_SECONDS
        if live and is_silent:
            with store.write(wake=True) as tx:
                attempts.post(tx, Lost(token, Why.INTERRUPTED, f"its machine was silent for {patience(settings):g} s"))
        if live or (cancelled and heard_at and not is_silent):
            return False
        with store.write(durable=False) as tx:
            attempts.remove_busy_agent(tx, token)
        return True
