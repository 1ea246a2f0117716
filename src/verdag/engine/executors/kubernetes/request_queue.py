"""Sends requests to the API server side by side, so that one that hangs or fails holds up no other."""

import logging
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from verdag.engine.executors.kubernetes.cluster import CONNECTIONS, ClusterAway, ClusterError, QuotaFull

log = logging.getLogger(__name__)

AT_ONCE = CONNECTIONS - 1  # the watch has one
REPEATS_AT_ONCE = AT_ONCE // 2  # a webhook may take 30 s over each, and new requests must find room
FIRST_DELAY, LONGEST_DELAY = 0.5, 10.0
QUOTA_DELAY = 0.5

Answered = Callable[[ClusterError | None], None]


@dataclass(eq=False)
class _Request:
    send: Callable[[], None]
    answered: Answered
    due: float
    delay: float = 0.0  # after its last failure


class RequestQueue:
    """A request is repeated until it succeeds or is dropped. Use it on one thread, on which `soon` runs chores."""

    def __init__(self, soon: Callable[[Callable[[], None]], None]) -> None:
        self._soon = soon
        self._requests: dict[str, _Request] = {}
        self._under_way: set[_Request] = set()
        # All that wait for a quota go in one round, oldest first. New requests join it, and so do not jump the line.
        self._next_round = 0.0

    def __contains__(self, key: str) -> bool:
        return key in self._requests

    def add(self, key: str, send: Callable[[], None], answered: Answered) -> None:
        """Nothing changes if the key has a request. `answered` hears of each failure, and of the success as None."""
        if key not in self._requests:
            self._requests[key] = _Request(send, answered, self._next_round)
            self.send_due()

    def drop(self, key: str) -> None:
        """One that is under way may still take effect."""
        self._requests.pop(key, None)

    def send_due(self) -> None:
        if len(self._under_way) >= AT_ONCE:
            return
        now = time.monotonic()
        due = [(key, each) for key, each in self._requests.items() if each.due <= now and each not in self._under_way]
        repeats = sum(bool(each.delay) for each in self._under_way)
        for key, request in sorted(due, key=lambda pair: pair[1].due):
            if len(self._under_way) < AT_ONCE and not (request.delay and repeats >= REPEATS_AT_ONCE):
                # Not a pool's thread, which would keep the server from exiting.
                threading.Thread(target=self._send, args=(key, request), name="verdag-request", daemon=True).start()
                self._under_way.add(request)
                repeats += bool(request.delay)

    def _send(self, key: str, request: _Request) -> None:
        failure = None
        try:
            request.send()
        except ClusterError as error:
            failure = error
        except Exception as error:  # the client runs the kubeconfig's plugins, which can raise anything
            log.debug("A request to Kubernetes failed.", exc_info=True)
            failure = ClusterAway(repr(error))
        self._soon(partial(self._answered, key, request, failure))

    def _answered(self, key: str, request: _Request, failure: ClusterError | None) -> None:
        self._under_way.remove(request)
        if self._requests.get(key) is request:
            now = time.monotonic()
            if failure is None:
                del self._requests[key]
            elif isinstance(failure, QuotaFull):
                if self._next_round <= now:
                    self._next_round = now + QUOTA_DELAY
                request.due, request.delay = self._next_round, 0.0
            else:
                request.delay = min(max(2 * request.delay, FIRST_DELAY), LONGEST_DELAY)
                request.due = now + max(request.delay, failure.retry_after)
            request.answered(failure)
        self.send_due()
