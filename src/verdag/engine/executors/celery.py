"""Sends each attempt's token to its task's queue.

The broker is trusted with nothing: a token is sent again until someone has claimed it, and the claim, not the
message, is what lets an attempt run.
"""

import time
from collections.abc import Sequence
from dataclasses import dataclass

from verdag.core.model.attempts import Assignment
from verdag.engine.agent.remote.broker import TASK, celery_app
from verdag.engine.agent.remote.client import check_worker_token
from verdag.engine.executors.local import LocalExecutor
from verdag.engine.executors.remote import Outage, RemoteExecutor
from verdag.engine.store import attempts
from verdag.engine.store.database import Store

FIRST_REPEAT = 5.0
LONGEST_REPEAT = 120.0


@dataclass
class _Unclaimed:
    queue: str
    due: float = 0.0
    patience: float = FIRST_REPEAT


class CeleryExecutor(RemoteExecutor):
    def __init__(self, store: Store, on_server: LocalExecutor) -> None:
        super().__init__(store, on_server)
        self._app = celery_app(self.settings)
        check_worker_token(self.settings)
        self._unclaimed: dict[str, _Unclaimed] = {}
        self._outage = Outage("the broker")
        self._connection = self._app.connection_for_write()

    def place(self, assignments: Sequence[Assignment]) -> None:
        self._unclaimed.update({each.token: _Unclaimed(each.queue) for each in assignments})
        if not self._outage.ongoing:
            self._send([each.token for each in assignments])

    def withdraw(self, token: str) -> None:
        """A running agent learns of it from its next heartbeat."""
        self._unclaimed.pop(token, None)

    def tick(self) -> None:
        if self._unclaimed:
            with self.store.read() as tx:
                free = [token for token, each in attempts.placed(tx).items() if not each.claimed_by]
            self._unclaimed = {token: self._unclaimed[token] for token in free if token in self._unclaimed}
            self._send([token for token, each in self._unclaimed.items() if each.due <= time.monotonic()])

    def _send(self, tokens: Sequence[str]) -> None:
        from kombu.exceptions import KombuError
        from redis import RedisError

        for token in tokens:
            waiting = self._unclaimed[token]
            try:
                self._app.send_task(TASK, [token], queue=waiting.queue, connection=self._connection, ignore_result=True)
            except (KombuError, RedisError, OSError) as error:
                self._outage.began(error)
                self._connection.collect()
                self._connection = self._app.connection_for_write()
                for each in self._unclaimed.values():  # it may come back empty
                    each.due, each.patience = 0.0, FIRST_REPEAT
                return
            self._outage.ended()
            waiting.due = time.monotonic() + waiting.patience
            waiting.patience = min(2 * waiting.patience, LONGEST_REPEAT)
