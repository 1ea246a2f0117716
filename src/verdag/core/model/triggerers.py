"""What a triggerer and a server say to each other. A triggerer runs triggers, asset watchers and callbacks.

It says what it has, and is told what to start and to stop. So an answer that is lost is made good by the next one.
These cross releases, so unknown fields are ignored and new ones need a default.
"""

from typing import Annotated

from msgspec import Meta, Struct

from verdag.core.model import limits
from verdag.core.model.attempts import Assignment
from verdag.core.model.callbacks import CallbackJob
from verdag.core.model.instances import Deferral
from verdag.core.model.remote import Name
from verdag.core.model.watchers import WatcherJob

WATCHER_LOG_BYTES = limits.MIB  # that may wait for a server


class Presence(Struct, frozen=True, kw_only=True):
    """It is also the triggerer's heartbeat."""

    id: Name  # new at each start
    hostname: Annotated[str, Meta(max_length=253)]
    queues: frozenset[str] | None  # None for all
    features: frozenset[str]
    callback_kinds: frozenset[str]
    redis_xcom: bool = False
    running: frozenset[str] = frozenset()  # the tokens of triggers and watchers, also of those that have ended
    stopping: frozenset[str] = frozenset()
    calling: frozenset[str] = frozenset()  # the tokens of callbacks
    leaving: bool = False  # its triggers and watchers have stopped, and it takes nothing more


class TriggerGrant(Struct, frozen=True, tag="trigger"):
    assignment: Assignment
    deferral: Deferral
    ticket: str


class CallbackGrant(Struct, frozen=True, tag="callback"):
    job: CallbackJob
    ticket: str


class WatcherGrant(Struct, frozen=True, tag="watcher"):
    job: WatcherJob
    ticket: str


AnyGrant = TriggerGrant | CallbackGrant | WatcherGrant


class Orders(Struct, frozen=True, omit_defaults=True):
    start: tuple[AnyGrant, ...] = ()
    stop: dict[str, bool] = {}  # by token, whether it is for good, so that `on_kill` is called
    is_needed: bool = True  # False from a server that runs all this itself


class WatcherNews(Struct, frozen=True, omit_defaults=True):
    log: Annotated[bytes, Meta(max_length=WATCHER_LOG_BYTES)] = b""
    failure: Annotated[str, Meta(max_length=limits.ERROR_CHARS)] | None = None  # its job has broken, and is over
