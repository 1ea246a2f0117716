"""What a server does for a triggerer: it compares what that has with what it should have, and gives it its orders."""

from datetime import datetime, timedelta
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection

from verdag.core.model.callbacks import CALLBACKS_AT_ONCE, CallbackEnd, CallbackState
from verdag.core.model.errors import InvalidInput, Unsupported
from verdag.core.model.spec import DEFAULT_QUEUE
from verdag.core.model.triggerers import AnyGrant, Orders, Presence, WatcherNews
from verdag.engine.api.agents.grants import Grants
from verdag.engine.api.agents.service import AgentService, redis_xcom_refusal
from verdag.engine.scheduler.callback_queue import claimant_for
from verdag.engine.store import callbacks, triggerers, watcher_offers
from verdag.engine.store.triggerers import Held, Triggerer, Waiting
from verdag.engine.store.watcher_offers import Offer

TRIGGERS_AT_ONCE = 50  # for each answer, so that triggerers share a burst
WATCHERS_AT_ONCE = 4


class _Changes(NamedTuple):
    """What is to be written before a triggerer gets its orders."""

    is_due: bool  # its heartbeat
    dropped_claims: list[str]
    stopped_watchers: list[str]
    triggers: list[Waiting]
    watchers: list[str]
    callbacks: int


class TriggererService:
    """Any thread may call it."""

    def __init__(self, agents: AgentService) -> None:
        self._store = agents.store
        self._grants = Grants(agents)
        self._timeout = timedelta(seconds=self._store.settings.heartbeat_timeout)
        self._gone: dict[str, None] = {}  # a request that one of these had left waiting must claim nothing

    def orders(self, presence: Presence, now: datetime) -> Orders:
        settings = self._store.settings
        if settings.triggers_and_callbacks != "workers" or presence.id in self._gone:
            return Orders(stop=dict.fromkeys(presence.running, False), is_needed=False)
        if refusal := redis_xcom_refusal(settings, presence.hostname, redis_xcom=presence.redis_xcom):
            raise InvalidInput(refusal.message, refusal.remedy)
        return self._leave(presence, now) if presence.leaving else self._orders(presence, now)

    def hear_watcher(self, token: str, news: WatcherNews) -> None:
        with self._store.write(durable=False) as tx:
            watcher_offers.hear(tx, token, news)

    def _orders(self, presence: Presence, now: datetime) -> Orders:
        with self._store.read() as tx:
            needs_write = any(self._changes(tx, presence, now))
            if not needs_write and not self._owes_orders(tx, presence):
                return Orders()
        with self._store.write(durable=False) as tx:
            triggerers.take_turn(tx)
            self._apply(tx, presence, self._changes(tx, presence, now), now)
            claims, offers = triggerers.claims_of(tx, presence.id), _offers_of(tx, presence)
            start: tuple[AnyGrant | None, ...] = (
                *(self._grants.trigger(tx, token, now) for token in _unstarted(presence, claims, {})),
                *(self._grants.watcher(tx, token) for token in _unstarted(presence, {}, offers)),
                *(self._grants.callback(tx, token, now) for token in self._uncalled(tx, presence)),
            )
            return Orders(tuple(each for each in start if each), _to_stop(presence, claims, offers))

    def _owes_orders(self, tx: Connection, presence: Presence) -> bool:
        claims, offers = triggerers.claims_of(tx, presence.id), _offers_of(tx, presence)
        owed = _to_stop(presence, claims, offers) or _unstarted(presence, claims, offers)
        return bool(owed or self._uncalled(tx, presence))

    def _changes(self, tx: Connection, presence: Presence, now: datetime) -> _Changes:
        known, has = triggerers.read_triggerers(tx), presence.running | presence.stopping
        others = [each for each in known if each.id != presence.id]
        heard_at = next((each.heard_at for each in known if each.id == presence.id), None)
        takes_any = _takes_any_queue(presence.queues, [each.queues for each in others])

        claims = triggerers.claims_of(tx, presence.id)
        versions = [key for key in triggerers.waiting_versions(tx, presence.queues) if self._can_run(tx, presence, key)]
        dropped = [token for token, held in claims.items() if not held.is_live and token not in has]
        if (claims or versions) and triggerers.some_server_runs_triggers(tx):
            versions = []
            dropped += [token for token, held in claims.items() if held.is_live and not held.is_over]
        offers = watcher_offers.read_offers(tx)
        # One that is still to stop may be the forerunner of any other.
        has_turn = takes_any and not any(each.is_withdrawn and each.triggerer for each in offers)
        return _Changes(
            is_due=heard_at is None or now - heard_at > self._timeout / 6,
            dropped_claims=dropped,
            stopped_watchers=[
                each.token
                for each in offers
                if each.triggerer == presence.id and not each.is_to_run and each.token not in has
            ],
            triggers=triggerers.waiting(tx, presence.queues, versions, TRIGGERS_AT_ONCE) if versions else [],
            watchers=[each.token for each in offers if has_turn and each.is_to_run and not each.triggerer],
            callbacks=self._room_for_callbacks(tx, presence, takes_any=takes_any),
        )

    def _apply(self, tx: Connection, presence: Presence, changes: _Changes, now: datetime) -> None:
        triggerers.renew(tx, Triggerer(presence.id, presence.hostname, presence.queues, now))
        triggerers.drop_claims(tx, changes.dropped_claims)
        triggerers.claim(tx, changes.triggers, presence.id)
        watcher_offers.note_stopped(tx, changes.stopped_watchers)
        if changes.watchers:
            watcher_offers.claim(tx, changes.watchers[:WATCHERS_AT_ONCE], presence.id)
        if changes.callbacks:
            others = [each.queues for each in triggerers.read_triggerers(tx)]
            which = self._callable(tx, presence, takes_any=_takes_any_queue(presence.queues, others))
            callbacks.claim(tx, which, claimant_for(presence.id), changes.callbacks, now)

    def _leave(self, presence: Presence, now: datetime) -> Orders:
        self._gone = dict.fromkeys([*self._gone, presence.id][-1_000:])
        with self._store.write(durable=False, wake=True) as tx:
            triggerers.take_turn(tx)
            triggerers.remove(tx, presence.id)
            for token in self._uncalled(tx, presence):
                callbacks.end(tx, token, CallbackEnd("Its worker was shut down.", never_began=True), now)
        return Orders(is_needed=False)

    def _can_run(self, tx: Connection, presence: Presence, version_key: int) -> bool:
        try:
            return presence.features.issuperset(self._store.version(tx, version_key).spec.requires)
        except (Unsupported, InvalidInput):  # left to a server that can read it
            return False

    def _callable(self, tx: Connection, presence: Presence, *, takes_any: bool) -> ColumnElement[bool]:
        has_project = self._grants.sent.of_project(tx) is not None
        return callbacks.for_triggerer(
            presence.callback_kinds, presence.queues, any_queue=takes_any, has_project=has_project
        )

    def _room_for_callbacks(self, tx: Connection, presence: Presence, *, takes_any: bool) -> int:
        if not callbacks.any_ready(tx, callbacks.served()):  # the usual answer, for one query
            return 0
        claimant = claimant_for(presence.id)
        if not callbacks.any_to_claim(tx, self._callable(tx, presence, takes_any=takes_any), claimant):
            return 0
        return max(CALLBACKS_AT_ONCE - len(callbacks.under_way(tx, callbacks.claimed_by(claimant))), 0)

    def _uncalled(self, tx: Connection, presence: Presence) -> list[str]:
        its_own = callbacks.under_way(tx, callbacks.claimed_by(claimant_for(presence.id)))
        return [
            each.token for each in its_own if each.state == CallbackState.CLAIMED and each.token not in presence.calling
        ]


def _takes_any_queue(queues: frozenset[str] | None, others: list[frozenset[str] | None]) -> bool:
    """What has no queue goes to the default one's triggerers, since others may lack packages. Without those, to any."""
    has_default = [each is None or DEFAULT_QUEUE in each for each in (queues, *others)]
    return has_default[0] or not any(has_default)


def _offers_of(tx: Connection, presence: Presence) -> dict[str, Offer]:
    return {each.token: each for each in watcher_offers.read_offers(tx) if each.triggerer == presence.id}


def _unstarted(presence: Presence, claims: dict[str, Held], offers: dict[str, Offer]) -> list[str]:
    tokens = [token for token, held in claims.items() if held.is_live and not held.is_over]
    tokens += [token for token, offer in offers.items() if offer.is_to_run]
    return [token for token in tokens if token not in presence.running and token not in presence.stopping]


def _to_stop(presence: Presence, claims: dict[str, Held], offers: dict[str, Offer]) -> dict[str, bool]:
    """What another triggerer has taken over, or another copy has ended, stops without `on_kill`."""
    stop = dict.fromkeys(presence.running - claims.keys() - offers.keys(), False)
    stop |= {token: not held.is_over for token, held in claims.items() if not held.is_live}
    stop |= {token: bool(offer.stop_for_good) for token, offer in offers.items() if not offer.is_to_run}
    return {token: for_good for token, for_good in stop.items() if token in presence.running}
