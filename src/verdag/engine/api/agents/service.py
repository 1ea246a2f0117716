"""What a server does for an agent. It changes no state: it leaves events for the run's owner, which may be another."""

import functools
import logging
from datetime import UTC, datetime, timedelta

from msgspec.structs import replace
from sqlalchemy import Connection

from verdag.airflow_config import airflow_setting
from verdag.core.model.attempts import Assignment, Lost, Report, Started
from verdag.core.model.errors import InvalidInput, NotFound, Unsupported, VerdagError
from verdag.core.model.instances import Instance
from verdag.core.model.reasons import Why
from verdag.core.model.remote import Claim, Gone, Grant, News, Standing, Wait, check_report
from verdag.core.model.runs import Code
from verdag.core.model.states import TaskState
from verdag.dagfiles.project import layout_of
from verdag.engine.code import stored_snapshots
from verdag.engine.executors.signed_tokens import ForAttempt, ForPod, ForWarmPod, SignedTokens
from verdag.engine.operations.assets import triggering_events
from verdag.engine.scheduler.assignments import assignment_for
from verdag.engine.store import attempts, code, logs, runs
from verdag.engine.store.database import Store

log = logging.getLogger(__name__)

LONGEST_HEARTBEAT = 5.0  # it is also how long a cleared task may run on
REMEMBERED = 1_024


class _Taken(Exception):
    """Rolls a claim back."""


class AgentService:
    """Any thread may call it."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self._assignment = functools.lru_cache(REMEMBERED)(self._read_assignment)
        self._digests: dict[tuple[str, str | None], str] = {}

    @functools.cached_property
    def tickets(self) -> SignedTokens:
        return SignedTokens(self.store.settings)

    def claim(self, claim: Claim, pod: ForPod | ForWarmPod | None) -> Grant | Wait | Gone:
        """`pod` is None for a worker, which may claim any attempt."""
        try:
            with self.store.write(wake=True) as tx:
                answer = self._claim(tx, claim, pod, datetime.now(UTC))
        except _Taken:
            return Gone()
        if isinstance(answer, Unsupported):
            log.error("%s", answer)
            raise answer
        return answer

    def _claim(
        self, tx: Connection, claim: Claim, pod: ForPod | ForWarmPod | None, now: datetime
    ) -> Grant | Wait | Unsupported:
        found = attempts.find_attempt(tx, claim.token)
        if not found or found[1].state == TaskState.DEFERRED:
            raise _Taken
        run_key, instance = found
        assignment = self._assign(tx, run_key, instance)
        if assignment.run.standalone or not _may_claim(pod, assignment):
            raise _Taken
        refusal = self._refusal(claim, assignment)
        timeout = self.store.settings.heartbeat_timeout
        if not refusal and attempts.follows_busy_agent(tx, run_key, instance, now - timedelta(seconds=timeout)):
            return Wait()
        # The inserts come first. They lock the run, which the scheduler also does before it locks an instance.
        if refusal:  # placed again, since another agent may be able to; in the end it fails with the remedy
            attempts.post(tx, Lost(claim.token, Why.COULD_NOT_START, str(refusal)))
        else:
            attempts.post(tx, Started(claim.token, claim.hostname))
            attempts.add_busy_agent(tx, run_key, instance, now)
        if not attempts.claim(tx, claim.token, f"{pod.pod if pod else claim.hostname}/{claim.nonce}", now):
            raise _Taken
        if refusal:
            return refusal
        assignment, project = self._for_another_machine(tx, assignment)
        ticket = ForAttempt(claim.token, run_key, *instance.key, instance.try_number, project=project)
        return Grant(assignment, self.tickets.sign(ticket), min(timeout / 6, LONGEST_HEARTBEAT))

    def _for_another_machine(self, tx: Connection, assignment: Assignment) -> tuple[Assignment, str | None]:
        """Its code then stands for the version amid the project as it is now, whose digest is given too."""
        settings, own = self.store.settings, assignment.code
        assignment = replace(assignment, base_url=airflow_setting("base_url", "api") or settings.base_url)
        if not (own.digest and stored_snapshots.is_served(tx, self.store.version(tx, assignment.run.version_key))):
            return assignment, None
        key = own.digest, code.project_digest(tx)
        if not (digest := self._digests.get(key)):
            if len(self._digests) >= REMEMBERED:
                self._digests.clear()
            try:
                digest = self._digests[key] = code.manifest_for_worker(tx, *key).digest()
            except VerdagError:  # the agent is told why when it asks for the code
                return assignment, None
        sent = Code(str(settings.dags), own.file, digest, layout=layout_of(settings.airflow_home))
        return replace(assignment, code=sent), key[1]

    def _refusal(self, claim: Claim, assignment: Assignment) -> Unsupported | None:
        if lacking := sorted(set(assignment.requires) - claim.features):
            return Unsupported(
                f"`{assignment.run.dag_id}` needs {', '.join(lacking)}, which the agent on {claim.hostname} lacks.",
                "Upgrade Verdag there to the server's release.",
            )
        if claim.redis_xcom != bool(self.store.settings.xcom_redis_url):
            return Unsupported(
                f"The server and the agent on {claim.hostname} keep XCom values in different places.",
                "Set VERDAG_XCOM_REDIS_URL on both, or on neither.",
            )
        return None

    def hear(self, ticket: ForAttempt, news: News) -> Standing:
        if news.end and news.end.token != ticket.token:
            raise InvalidInput("The report is for another attempt than the ticket.")
        if isinstance(news.end, Report):
            check_report(news.end)
        assignment = self.assignment(ticket) if news.log else None
        now = datetime.now(UTC)
        with self.store.write(durable=bool(news.end), wake=bool(news.end)) as tx:
            if assignment:
                logs.append_log(tx, assignment, f"{ticket.token}/{news.number}", news.log)
            if news.end:
                attempts.post(tx, news.end)
            if news.end or news.stopped:
                attempts.remove_busy_agent(tx, ticket.token)
            else:
                attempts.renew_busy_agent(tx, ticket.token, now)
            live = attempts.heartbeat(tx, ticket.token, now)
        return Standing(live, self.tickets.sign(ticket.renewed() if live else ticket))

    def is_live(self, token: str) -> bool:
        with self.store.read() as tx:
            return attempts.find_attempt(tx, token) is not None

    def assignment(self, ticket: ForAttempt) -> Assignment:
        return self._assignment(replace(ticket, expires=0, project=None))

    def _read_assignment(self, ticket: ForAttempt) -> Assignment:
        ended = Instance(
            task_id=ticket.task_id, map_index=ticket.map_index, try_number=ticket.try_number, token=ticket.token
        )
        with self.store.read() as tx:
            return self._assign(tx, *(attempts.find_attempt(tx, ticket.token) or (ticket.run_key, ended)))

    def _assign(self, tx: Connection, run_key: int, instance: Instance) -> Assignment:
        if not (run := runs.read_run(tx, run_key)):
            raise NotFound("The attempt's run has been deleted.")
        version = self.store.version(tx, run.version_key)
        if not (task := next((task for task in version.spec.tasks if task.task_id == instance.task_id), None)):
            raise NotFound("The attempt's run has moved to a version without its task.")
        return assignment_for(run, version.spec, task, instance, version.code, triggering_events(tx, run))

    def code(self, ticket: ForAttempt) -> bytes:
        digest = self.assignment(ticket).code.digest
        with self.store.read() as tx:
            return code.archive_of(tx, digest or "", ticket.project)

    def unclaimed(self, version_key: int) -> list[str]:
        """The tokens that a warm pod of this version may claim."""
        with self.store.read() as tx:
            waiting = [each for each in attempts.placed(tx).values() if each.version_key == version_key]
            if not (waiting := [each for each in waiting if not each.claimed_by]):
                return []
            own_pods = {task.task_id for task in self.store.version(tx, version_key).spec.tasks if task.executor_config}
        return [each.token for each in waiting if each.task_id not in own_pods]


def _may_claim(pod: ForPod | ForWarmPod | None, assignment: Assignment) -> bool:
    if isinstance(pod, ForWarmPod):
        return pod.version_key == assignment.run.version_key and not assignment.executor_config
    return pod is None or pod.token == assignment.token
