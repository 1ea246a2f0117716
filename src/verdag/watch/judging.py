"""Reads a green run and judges it as `verdag audit` does, in few requests."""

import hashlib
from collections.abc import Iterable, Mapping
from datetime import datetime
from functools import lru_cache
from http import HTTPStatus
from typing import NamedTuple

from verdag.core.model.contract import Contract
from verdag.core.model.evidence import Evidence, TaskEvidence
from verdag.core.model.observation import Observation, RunOrigin
from verdag.core.model.states import TERMINAL, RunState
from verdag.gate.audit import AuditFinding, audit_run
from verdag.gate.sources.replies import Replies, Reply, Unreadable
from verdag.gate.sources.rest import RestSource
from verdag.gate.sources.rest_client import RestClient
from verdag.gate.sources.rest_shapes import TaskInstance, body_of, is_missing
from verdag.watch.server import Listed, ListedRun, api

_DAGS_IN_MEMORY = 500
_NO_ANSWER = (
    None,
    HTTPStatus.TOO_MANY_REQUESTS,
    HTTPStatus.BAD_GATEWAY,
    HTTPStatus.SERVICE_UNAVAILABLE,
    HTTPStatus.GATEWAY_TIMEOUT,
)


def ending(state: str | None, start: datetime | None, end: datetime | None) -> str:
    """It differs after a clear or a mark of the run, and not after a note."""
    return f"{state} {start and start.timestamp()} {end and end.timestamp()}"


def digest(*parts: object) -> str:
    return hashlib.sha256("\0".join(map(str, parts)).encode()).hexdigest()[:32]


def digest_of_states(rows: Iterable[TaskEvidence | TaskInstance]) -> str:
    return digest(*sorted(f"{row.task_id} {row.map_index} {row.state}" for row in rows))


class Judged(NamedTuple):
    seen: Observation
    finding: AuditFinding | None
    was_answered: bool = True
    is_gone: bool = False

    @property
    def origin(self) -> RunOrigin:
        return self.seen.trigger or RunOrigin()

    @property
    def ending(self) -> str:
        return ending(self.seen.evidence.run_state, self.origin.start_date, self.origin.end_date)

    @property
    def is_whole(self) -> bool:
        """Otherwise another reading may well give another verdict."""
        return self.seen.evidence.complete is True and all(row.state in TERMINAL for row in self.seen.evidence.tasks)


class Judge:
    def __init__(self, client: RestClient, contracts: Mapping[str, Contract]) -> None:
        self._client, self._contracts = client, contracts
        # A source remembers its DAG's graph. That holds for one version or, where there are none, for one poll.
        self._source_for = lru_cache(_DAGS_IN_MEMORY)(lambda dag_id, version: RestSource(client))

    def judge(self, dag_id: str, run_id: str, listed: Listed | None, now: float) -> Judged:
        """A run in which every task succeeded is read too, since only the audit log shows that a success is a mark."""
        source, contract = RestSource(self._client), self._contracts.get(dag_id)
        answers: dict[str, Reply] = {}  # of the quick reading. The full one uses each once, and asks again for real
        replies = Replies(lambda request: answers.pop(request, None) or source.fetch(request))
        try:
            listed = listed or self._asked_for(replies, dag_id, run_id)
            if (run := listed.run).state != RunState.SUCCESS:
                origin = RunOrigin(logical_date=run.logical_date, start_date=run.start_date, end_date=run.end_date)
                return Judged(Observation(evidence=Evidence(run_state=run.state, tasks=[]), trigger=origin), None)
            if quick := self._quickly(listed, now, answers):
                return quick
            seen = RestSource.derive(replies, dag_id, run_id)
        except Unreadable as error:
            seen = Observation.failed(str(error), dag_id, run_id)
        last = next(reversed(replies.kept.values()), Reply.none("", ""))
        is_gone = is_missing(last) and last.request == api(self._client).run_path(dag_id, run_id)
        return Judged(seen, audit_run(contract, seen, dag_id, run_id), last.status not in _NO_ANSWER, is_gone)

    def _asked_for(self, replies: Replies, dag_id: str, run_id: str) -> Listed:
        reply = replies.get("listed", api(self._client).run_path(dag_id, run_id))
        return Listed(body_of(reply, ListedRun), reply.body)

    def _quickly(self, listed: Listed, now: float, answers: dict[str, Reply]) -> Judged | None:
        """Asks nothing twice, and so cannot tell that the run changed meanwhile. None unless it is accepted.

        That is safe for an ACCEPT: a clear gives the run a new ending, and a mark is found by the next sweep.
        """
        dag_id, run_id = listed.run.dag_id, listed.run.dag_run_id
        versions = tuple((each.version_number, each.created_at) for each in listed.run.dag_versions)
        source, own_path = self._source_for(dag_id, versions or now), api(self._client).run_path(dag_id, run_id)

        def fetch(request: str) -> Reply:
            if request == own_path:
                return Reply(request, HTTPStatus.OK, listed.body)
            if request not in answers:
                answers[request] = source.fetch_for_audit(request)
            return answers[request]

        try:
            seen = source.derive(Replies(fetch), dag_id, run_id)
        except Unreadable:
            return None
        return None if audit_run(self._contracts.get(dag_id), seen, dag_id, run_id) else Judged(seen, None)
