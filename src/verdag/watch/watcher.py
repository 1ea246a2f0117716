"""One poll: find the runs that have changed, judge them, and store what is to be told."""

import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import lru_cache

import msgspec

from verdag.core.model.contract import Contract
from verdag.core.model.evidence import Decision
from verdag.core.model.reasons import listing
from verdag.core.model.states import RunState
from verdag.gate.sources.replies import Unreadable
from verdag.gate.ui_links import link_to_run
from verdag.watch.delivery import Outbox
from verdag.watch.judging import Judge, Judged, digest, digest_of_states, ending
from verdag.watch.notices import Event, Notice
from verdag.watch.server import Listed, RunKey, Server, api
from verdag.watch.state import Place, Run, State

MINUTE, DAY = 60, 86_400
OVERLAP = 5 * MINUTE  # a scheduler's clock may be behind, and it dates a row before it commits it
MARK_OVERLAP = 10  # a mark is dated by the API server itself, within one request
SWEEP_EVERY = 10  # polls; no index helps the server with that request
PATIENCE, FEWEST_TRIES = 15 * MINUTE, 3  # before a run that cannot be read is told of
LONGEST_PAUSE = DAY / 4  # between the tries after that
REMEMBER, REMEMBER_TOLD = DAY, 90 * DAY
BATCH = 200  # runs that are judged between two listings
VERDICTS = "verdicts"  # among the state's totals
_UNANSWERED_IN_A_ROW = 3
_CLOCK_AHEAD = (
    f"The `Date` of the server's replies is over {OVERLAP // MINUTE} minutes ahead of this machine's clock. If it is "
    "ahead of Airflow's schedulers too, as a proxy's may be, no run will be seen. Set the clock that is wrong."
)
_TEXTS = {
    Event.NOT_ACCEPTED: "ended success and was not accepted: {}.",
    Event.ACCEPTED: "was not accepted before, and is accepted now.",
    Event.FAILED: "is no longer green: it ended failed.",
}


class Watcher:
    def __init__(
        self,
        server: Server,
        state: State,
        outbox: Outbox,
        contracts: Mapping[str, Contract],
        warn: Callable[[str], None],
    ) -> None:
        self._server, self._state, self._outbox, self._contracts = server, state, outbox, contracts
        self._judge = Judge(server.client, contracts)
        self._warn, self._warn_once = warn, lru_cache(1_000)(warn)
        self._polls = 0
        self.sweeps_work = True
        self.false_greens = 0  # that it has found since it started

    def begin(self, since: float | None) -> Place:
        """Only a `since` before all earlier ones goes back, so that it can stay in a service's command line."""
        place = self._state.place()
        if place is None:
            now = self._server.greet()
            place = Place(self._server.client.url, since=now, listed_at=now, swept_at=now)
        if since is not None and since < place.since:
            place = place._replace(since=since, listed_at=since)
        before, dag_ids = place.dag_ids.split(), self._server.dag_ids
        if before and not (dag_ids and set(before).issuperset(dag_ids)):
            self._warn(
                f"The last start with this state watched only {listing(before)}, so the runs of other DAGs that ended "
                "before it stopped may go untold. Give each choice of --dag its own --state."
            )
        self._state.move(place := place._replace(dag_ids=" ".join(dag_ids)))
        return place

    def poll(self) -> bool:
        """Whether more runs are due at once. Raises `Unreadable`, and the next poll then starts from the same place."""
        place = self._state.place()
        assert place
        now, listed = self._server.ended_runs(max(place.since, place.listed_at - OVERLAP))
        if now > time.time() + OVERLAP:
            self._warn_once(_CLOCK_AHEAD)
        with self._state.transaction():
            for key, each in listed.items():
                self._note_ending(key, each, now)
            self._state.move(place := place._replace(since=min(place.since, now), listed_at=now))
        if self._polls % SWEEP_EVERY == 0:
            place = self._sweep(place, now)
        self._polls += 1
        due, unanswered = self._state.due(now, BATCH), 0
        for run in due:
            answered = self._look_at(run, listed.get((run.dag_id, run.run_id)), place)
            if (unanswered := 0 if answered else unanswered + 1) == _UNANSWERED_IN_A_ROW:
                raise Unreadable(f"The server did not answer for {unanswered} runs in a row.")
        return len(due) == BATCH

    def _note_ending(self, key: RunKey, listed: Listed, now: float) -> None:
        state = listed.run.state
        run, new = self._state.run(*key) or Run(*key, now), ending(state, listed.run.start_date, listed.run.end_date)
        if run.ending != new:
            due_at = now if state == RunState.SUCCESS or run.told else None
            run.ending, run.seen_at, run.due_at, run.failures, run.failing_since = new, now, due_at, 0, None
            run.check_again = False
            self._state.save(run)

    def _sweep(self, place: Place, now: float) -> Place:
        """Finds marks on instances that had ended by the last sweep. Each run that ended since is checked once."""
        try:
            marked = self._server.runs_with_late_writes(place.swept_at, max(place.since, place.swept_at - MARK_OVERLAP))
        except Unreadable as error:
            self._warn(f"Marks on the tasks of runs that stay green are not seen until this works: {error}")
            marked = None
        self.sweeps_work = marked is not None
        with self._state.transaction():
            if marked is not None:
                for key in marked:
                    run = self._state.run(*key) or Run(*key, now)
                    run.due_at = run.due_at or now
                    self._state.save(run)
                self._state.check_again(now)
                self._state.move(place := place._replace(swept_at=now))
            self._state.prune(now - REMEMBER, now - REMEMBER_TOLD)
        return place

    def _look_at(self, run: Run, listed: Listed | None, place: Place) -> bool:
        """Whether the server answered."""
        if self._is_as_judged(run):
            run.due_at, run.failures, run.failing_since = None, 0, None
            self._state.save(run)
            return True
        judged = self._judge.judge(run.dag_id, run.run_id, listed, place.listed_at)
        for warning in judged.seen.warnings:
            self._warn_once(warning)
        with self._state.transaction():
            if judged.finding and judged.seen.evidence.run_state in (None, RunState.SUCCESS) and not judged.is_whole:
                self._put_off(run, judged, judged.finding.first_cause, place.listed_at)
            else:
                self._settle(run, judged, place)
        return judged.was_answered

    def _is_as_judged(self, run: Run) -> bool:
        with suppress(Unreadable):
            if run.judged and run.judged == run.ending and not run.failures:
                return digest_of_states(self._server.instances(run.dag_id, run.run_id)) == run.instances
        return False

    def _put_off(self, run: Run, judged: Judged, cause: str, now: float) -> None:
        """Each pause is as long as the trouble has lasted."""
        run.failures, run.failing_since = run.failures + 1, run.failing_since or now
        lasted = now - run.failing_since
        run.due_at = now + min(max(lasted, 1), LONGEST_PAUSE)
        name = f"{run.dag_id} {run.run_id}"
        if lasted < PATIENCE or run.failures < FEWEST_TRIES:
            self._warn(f"{name} cannot be judged yet, and will be tried again: {cause}")
        elif judged.is_gone:
            self._warn(f"{name} is no longer on the server, and is given up.")
            self._state.forget(run)
            return
        elif not (run.told and run.judged == run.ending):  # or else all that is known has been told
            run.judged = None
            self._tell(run, judged, Event.NOT_ACCEPTED, run.ending, "unread")
        self._state.save(run)

    def _settle(self, run: Run, judged: Judged, place: Place) -> None:
        state, instances = judged.seen.evidence.run_state, digest_of_states(judged.seen.evidence.tasks)
        contract, ended_at = self._contracts.get(run.dag_id), judged.origin.end_date
        if state == RunState.FAILED and run.told:
            self._tell(run, judged, Event.FAILED, judged.ending)
        elif state == RunState.SUCCESS and judged.finding:
            self._tell(run, judged, Event.NOT_ACCEPTED, judged.ending, instances)
        elif state == RunState.SUCCESS:
            # Only a mark changes a run that does not end again. That repairs nothing, even where the log lacks it.
            was_marked = run.judged == judged.ending and not (contract and contract.allow_marked)
            if run.told and not was_marked:
                self._tell(run, judged, Event.ACCEPTED, judged.ending, instances)
            elif run.judged != judged.ending:
                self._state.count(VERDICTS, Decision.ACCEPT)
        run.ending, run.seen_at = judged.ending, place.listed_at
        run.judged, run.instances = (judged.ending, instances) if state == RunState.SUCCESS else (None, None)
        run.check_again = state == RunState.SUCCESS and (not ended_at or ended_at.timestamp() > place.swept_at)
        run.due_at, run.failures, run.failing_since = None, 0, None
        self._state.save(run)

    def _tell(self, run: Run, judged: Judged, event: Event, *about: object) -> None:
        """The id depends only on what is told, so that a watcher which has lost its state gives the same."""
        client, contract = self._server.client, self._contracts.get(run.dag_id)
        finding = judged.finding if event == Event.NOT_ACCEPTED else None
        decision = finding.decision if finding else Decision.ACCEPT if event == Event.ACCEPTED else Decision.REPAIR
        notice_id = digest(client.url, run.dag_id, run.run_id, event, *about)
        if notice_id == run.told_id:
            return
        run.told, run.told_id = decision if finding else None, notice_id
        self.false_greens += bool(finding)
        if event != Event.FAILED:
            self._state.count(VERDICTS, decision)
        notice = Notice(
            id=notice_id,
            event=event,
            text=f"{run.dag_id} {run.run_id} {_TEXTS[event].format(decision)}",
            dag_id=run.dag_id,
            run_id=run.run_id,
            logical_date=judged.origin.logical_date,
            ended_at=judged.origin.end_date,
            state=judged.seen.evidence.run_state or RunState.SUCCESS,
            decision=decision,
            reasons=finding.reasons if finding else [],
            owners=msgspec.to_builtins(contract.owners) if contract and contract.owners else {},
            airflow_url=client.url,
            run_url=link_to_run(client.url, run.dag_id, run.run_id, is_airflow_2=api(client).is_airflow_2),
            warnings=list(judged.seen.warnings),
        )
        self._outbox.add(notice)
