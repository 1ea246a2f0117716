"""One step is one transaction: apply what has happened, plan, dispatch, store. Only then is the executor told.

A step does no waiting and reads no clock but the one it was given, so a simulation can drive it.
If a step fails, the memory of all runs is dropped and the next step reads them again.
"""

import heapq
import logging
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta

from sqlalchemy import Connection

from verdag.core.model.attempts import Event, Fired, Lost, Outcome, Report, Started
from verdag.core.model.changes import Changes
from verdag.core.model.errors import StoreUnavailable
from verdag.core.model.instances import Instance
from verdag.core.model.ports import Executor
from verdag.core.model.questions import Mutated
from verdag.core.model.reasons import Why
from verdag.core.model.set_aside import Kind
from verdag.core.model.states import RunState, TaskState
from verdag.core.planner.concurrency import PoolSize, Usage
from verdag.engine.dagruns import end_run, tell_listeners
from verdag.engine.scheduler import awaiting_input, dispatch, listener_waits, outcomes, policies
from verdag.engine.scheduler.active_run import ActiveRun
from verdag.engine.scheduler.claims import Claims
from verdag.engine.scheduler.extension import SchedulerExtension
from verdag.engine.scheduler.handover import Handover
from verdag.engine.scheduler.lease import Lease
from verdag.engine.scheduler.owned_runs import OwnedRuns
from verdag.engine.scheduler.set_aside import SetAside
from verdag.engine.store import admission, attempts, dialects, owners, runs
from verdag.engine.store.database import Store

log = logging.getLogger(__name__)

Clock = Callable[[], datetime]
# A short task's start is stored along with its end, which saves a transaction.
START_DELAY = timedelta(milliseconds=50)
# Another server does not announce that it has freed a slot or ended a task.
PEER_POLL = timedelta(milliseconds=500)


class Scheduler:
    def __init__(
        self, store: Store, executor: Executor, lease: Lease, extension: SchedulerExtension, clock: Clock
    ) -> None:
        self.store, self.executor, self.lease, self.extension, self.clock = store, executor, lease, extension, clock
        self.draining = False
        self.set_aside = SetAside(store, lease.id)
        self.owned = OwnedRuns(store, extension, lease.id, self.set_aside)
        self._claims = Claims(store, lease.id, self.set_aside, extension)
        self._handover = Handover(executor)
        self._events: list[tuple[Event, datetime]] = []
        self._held_events: list[tuple[Event, datetime]] = []  # of runs that are set aside
        self.questions: list[policies.Batch] = []  # for whoever drives the steps to take, and have `answered`
        self._answers: list[tuple[policies.Batch, list[Mutated]]] = []
        self._urgent = False  # whether an event is more than a start
        self._look_at = clock()
        self._pools: dict[str, PoolSize] = {}
        self._listener_waits: dict[int, datetime] = {}
        self._dispatched = 0
        self._unhanded: set[str] = set()
        self._started_at = clock()
        self._failed_at: datetime | None = None

    def notice(self, event: Event) -> None:
        self._events.append((event, self.clock()))
        self._urgent |= not isinstance(event, Started)

    def answered(self, batch: policies.Batch, answers: list[Mutated]) -> None:
        self._answers.append((batch, answers))
        self._urgent = True

    def wake(self) -> None:
        """Another process has written something."""
        self._look_at = min(self._look_at, self.clock())

    def note_absence(self) -> None:
        """It was frozen or kept waiting, perhaps with the other servers and the API. Their silence proves nothing."""
        self._failed_at = self.clock()

    @property
    def due_at(self) -> datetime:
        """When the next step is needed at the latest."""
        if self._answers:
            return self.clock()
        first_event = self._events[0][1] + (timedelta() if self._urgent else START_DELAY) if self._events else None
        return min(filter(None, [first_event, self._look_at, self.owned.next_alarm]))

    @property
    def attempts_in_flight(self) -> int:
        return sum(active.in_flight.total() for active in self.owned.active.values() if active.live)

    @property
    def has_attempts(self) -> bool:
        """Or triggers. Unlike their count, this is known after a step has failed."""
        return bool(self._handover.run_of)

    def step(self) -> None:
        now = self.clock()
        looks, alarm = self._look_at <= now, self.owned.next_alarm
        lease_until = self.lease.until
        self.owned.begin()
        self.set_aside.current = None
        durable = self._urgent or looks or bool(alarm and alarm <= now)
        try:
            with self.store.write(durable=durable) as tx:
                if self.lease.renewal_due(now) <= now:
                    lease_until = self.lease.renew(tx, now)
                if looks:
                    self._look_at = (lease_until or now) - self.lease.term * 2 / 3
                saved = self._work(tx, now, looks=looks, durable=durable)
                still_live = attempts.live(tx, self._handover.tokens_besides(self.owned.active))
            self.lease.until = lease_until
            if self.lease.serves and lease_until and lease_until < self.clock():
                still_live = self._fence()
            self._hand_over(saved, still_live)
        except BaseException as error:
            self._recover(now, error)
            raise
        if looks:
            self.set_aside.end_trials(now)

    def _fence(self) -> set[str]:
        """The lease ran out around the commit, so another server may have taken runs, with what was just queued."""
        self.note_absence()
        with self.store.write(durable=False) as tx:
            until = self.lease.renew(tx, self.clock())
            for key in self.owned.active.keys() - {each.key for each in owners.owned_runs(tx, self.lease.id)}:
                self.owned.forget(key)
            still_live = attempts.live(tx, self._handover.tokens_besides(self.owned.active))
        self.lease.until = until
        return still_live

    def _work(self, tx: Connection, now: datetime, *, looks: bool, durable: bool) -> list[tuple[ActiveRun, Changes]]:
        events = list(self._events)
        if looks:
            self._look(tx, now)
            events = [*self._held_events, *events, *((event, now) for event in self._posted(tx))]
        for event, at in events:
            self._apply(tx, event, at)
        while self._answers:  # a run that has been read again has been asked about again
            batch, answers = self._answers.pop(0)
            if self.owned.active.get(key := batch.active.run.key) is batch.active is self.owned.open(tx, key):
                policies.apply(batch, answers, now)
        self.set_aside.current = None
        if looks and self.executor.remote:
            self._reap(tx, now)
        for key in self.owned.ringing(now):
            self.owned.open(tx, key)
        for key, active in list(self.owned.opened.items()):
            self.set_aside.current = Kind.RUN, key
            self._advance(tx, active, now)
        self.set_aside.current = None
        if durable and not self.draining:  # a task would begin again if a crash undid its dispatch
            self._dispatch(tx, now)
        saved = [(active, self._save(tx, active, now)) for active in list(self.owned.opened.values())]
        self.set_aside.current = None
        if looks:
            self.set_aside.show(tx)
        return saved

    def _posted(self, tx: Connection) -> Iterator[Event]:
        for key, text in attempts.take_posted(tx, self.lease.id, self.set_aside.runs):
            if key in self.owned.active:
                self.set_aside.current = Kind.RUN, key
                yield attempts.read_event(text)

    def _look(self, tx: Connection, now: datetime) -> None:
        """Reads what other processes may have written."""
        self.set_aside.begin_trials(now)
        self._look_by(self.set_aside.next_retry)
        if self.lease.serves and not self.draining:
            # After an outage every lease has run out, so the others get a term in which to renew theirs.
            settled = self._failed_at is None or now > self._failed_at + self.lease.term
            self.lease.look_at_owners(tx, now, trust_expiry=settled)
            self._look_by(self.extension.look(tx, now, self.set_aside))
            self._look_by(self._claims.take(tx, now))
            self._pools = admission.pool_sizes(tx)
        self.owned.refresh(tx)
        if self.extension.has_listeners or self._listener_waits:
            self._listener_waits = listener_waits.find(tx, self.owned.active.values(), now)
            self._look_by(min(self._listener_waits.values(), default=None))
        if self.lease.has_peers and any(active.held for active in self.owned.active.values()):
            self._look_by(now + PEER_POLL)

    def _look_by(self, moment: datetime | None) -> None:
        self._look_at = min(self._look_at, moment or self._look_at)

    def _apply(self, tx: Connection, event: Event, at: datetime, *, from_executor: bool = True) -> None:
        key = self._handover.run_of.get(event.token)
        if key is None:  # an attempt that we inherited in this very step, or one that is over
            key = next((key for key in self.owned.loaded if event.token in self.owned.opened[key].live), None)
        active = None if key is None else self.owned.open(tx, key)
        if active is None or (instance := active.live.get(event.token)) is None:
            return
        outcomes.apply(active, instance, event, at, rerun_lost=self.store.settings.rerun_lost_attempts)
        if instance.state == TaskState.AWAITING_INPUT:
            awaiting_input.parked(tx, active, instance, at)
        # After a restart, another copy of a fired trigger may still run, so it is left to be cancelled.
        if from_executor and instance.token != event.token and not isinstance(event, Fired):
            active.reported.append(event.token)
        has_succeeded = instance.state == TaskState.SUCCESS
        if isinstance(event, Report) and has_succeeded and (event.task_outlets or active.task(instance).outlets):
            self.extension.task_succeeded(tx, active.run, active.version, instance, event, at)
            self._look_by(at)

    def _reap(self, tx: Connection, now: datetime) -> None:
        settings = self.store.settings
        heard_before = now - timedelta(seconds=settings.heartbeat_timeout)
        if (self._failed_at or self._started_at) > heard_before:
            return  # heartbeats may have had nowhere to go
        for token, started in attempts.silent(
            tx, self.lease.id, heard_before, now - timedelta(seconds=settings.queued_timeout)
        ):
            no_heartbeat = Report(token=token, outcome=Outcome.FAILED, why=Why.NO_HEARTBEAT, callbacks_pending=True)
            self._apply(tx, no_heartbeat if started else Lost(token), now, from_executor=False)

    def _advance(self, tx: Connection, active: ActiveRun, now: datetime) -> None:
        for instance in active.due(now):
            if instance.state == TaskState.AWAITING_INPUT:
                awaiting_input.time_is_up(tx, active, instance, now)
            else:
                outcomes.time_is_up(active, instance, now)
        active.plan(now)
        if (deadline := active.deadline) and deadline <= now and active.planner.run_state() == RunState.RUNNING:
            runs.time_out(tx, active.run, now)
            active.planner.time_out(now)
            active.plan(now)

    def _dispatch(self, tx: Connection, now: datetime) -> None:
        ready = [active for active in self.owned.active.values() if active.lanes and not active.paused]
        if self._listener_waits:
            ready = [active for active in ready if active.run.key not in self._listener_waits]
        if not ready or (free := self.executor.parallelism - self.attempts_in_flight) <= 0:
            return
        usage = self._usage(tx) if self.lease.serves else None
        turns = [(active.turn, active.run.key) for active in ready]  # each run's true turn is found when it is popped
        heapq.heapify(turns)
        while turns and free:
            expected, key = heapq.heappop(turns)
            active = self.owned.active[key]
            self.set_aside.current = Kind.RUN, key
            if (instance := dispatch.next_in_run(active, usage)) is None:
                if active.lanes and self.lease.has_peers:
                    self._look_by(now + PEER_POLL)
                continue
            active.turn = dispatch.turn(active, instance)
            if active.turn == expected:
                if self.owned.open(tx, key) is not active:
                    self._reloaded_late(tx, key, now)
                    return
                self._queue(active, instance, usage, now)
                free -= 1
            heapq.heappush(turns, (active.turn, key))

    def _reloaded_late(self, tx: Connection, key: int, now: datetime) -> None:
        """Someone changed the run, so the usage is out of date too. The next step dispatches again."""
        if active := self.owned.opened.get(key):
            self._advance(tx, active, now)
        self._look_by(now)

    def _usage(self, tx: Connection) -> Usage:
        holdings = list(dispatch.holdings_of(self.owned.active.values()))
        if self.lease.has_peers:
            dialects.advisory_lock(tx, "claims")
            holdings += admission.holdings(tx, besides_owner=self.lease.id)
        if set_aside := self.set_aside.runs:  # their tasks go on
            holdings += admission.holdings_of_runs(tx, self.lease.id, set_aside)
        return Usage(self._pools, holdings)

    def _queue(self, active: ActiveRun, instance: Instance, usage: Usage | None, now: datetime) -> None:
        token = outcomes.new_token()
        self._unhanded.add(token)
        self._dispatched += 1
        active.served_at = self._dispatched
        active.queue(instance, token, now)
        if usage:
            usage.add(dispatch.taken_by(active, instance))

    def _save(self, tx: Connection, active: ActiveRun, now: datetime) -> Changes:
        self.set_aside.current = Kind.RUN, active.run.key
        changes = active.save(tx, now, self.executor.claimant)
        lost, active.lost_tries = active.lost_tries, []
        if lost and self.extension.has_listeners:
            tell_listeners(self.store, tx, active.run, now, tries=lost)
        if (state := active.planner.run_state(active.run.state_policy)) != RunState.RUNNING:
            # A run that a person marked failed has gone on only for its teardowns.
            self._finish(tx, active, RunState.FAILED if active.run.timed_out or active.run.marked_by else state, now)
        elif changes and "depends_on_past" in active.graph.spec.requires:
            self._look_by(now)  # a later run may be waiting for this change
        active.queue_callbacks(tx, now)
        return changes

    def _finish(self, tx: Connection, active: ActiveRun, state: RunState, now: datetime) -> None:
        run, instances = active.run, active.planner.instances
        notify = bool(self.store.settings.webhook_url)
        end_run(self.store, tx, run, state, now, instances=instances + active.removed, notify=notify)
        if self.extension.has_listeners:
            tell_listeners(self.store, tx, run, now, of_state=True)
        self.extension.run_ended(tx, run, active.version, now)
        active.call_back_dag()
        self.owned.forget(run.key)
        self._look_by(now)

    def _hand_over(self, saved: list[tuple[ActiveRun, Changes]], still_live: set[str]) -> None:
        set_aside, run_of = self.set_aside.runs, self._handover.run_of
        if set_aside or self._held_events:
            events = [*self._held_events, *self._events]
            self._held_events = [each for each in events if run_of.get(each[0].token) in set_aside]
        # The executor may emit from inside these calls.
        self._events, self._urgent = [], False
        for active, _ in saved:  # first, since nothing could make up for them after a failure
            while active.reported:
                self._handover.ended(active.reported.pop())
        for active, changes in saved:
            if active.run.state != RunState.RUNNING or active.run.key in self.owned.active:  # else it was fenced
                self._follow(active, changes)
        self.set_aside.current, self._unhanded = None, set()
        left = self._handover.tokens_besides(self.owned.active)
        # The attempts of a run that is set aside stay with the executor, unless a person has cleared or marked them.
        self._handover.let_go(
            [each for each in left if not (run_of[each] in set_aside and each in still_live)], still_live
        )
        for active, changes in saved:
            changed = [*(change.instance for change in changes.changed.values()), *changes.added.values()]
            self.extension.stored(active.run, changed)
        for key in self.owned.take_released():
            self.extension.released(key)

    def _follow(self, active: ActiveRun, changes: Changes) -> None:
        self.set_aside.current = Kind.RUN, active.run.key
        if active.run.key in self.owned.loaded:
            self._handover.catch_up(active, self._unhanded)
        else:
            self._handover.follow(active, changes)
        if active.run.state == RunState.RUNNING:
            self.owned.set_alarm(active)
            self.questions += filter(None, [policies.next_batch(active)])

    def _recover(self, now: datetime, error: BaseException) -> None:
        """The commit may have landed or not. The events are kept, and applying one twice changes nothing."""
        self.owned.forget_all()
        self._look_at = now
        if isinstance(error, StoreUnavailable) or self.set_aside.current is None:
            self.note_absence()
