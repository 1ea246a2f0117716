"""Creates pods for attempts, and settles attempts from what becomes of their pods.

The cluster and the database hold all that matters, so any server can settle any pod, and adopting is only
watching. What a pod's end means goes to the run's inbox, behind whatever its agent has reported, and only
then is the pod deleted.
"""

import contextlib
import logging
import threading
import time
from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from functools import partial

from verdag.core.model.attempts import Assignment, Outcome, Report
from verdag.core.model.errors import InvalidInput
from verdag.core.model.reasons import Why
from verdag.engine.executors.kubernetes.cluster import Cluster, ClusterAway, Pod, PodRefused
from verdag.engine.executors.kubernetes.endings import Ending, ending_of
from verdag.engine.executors.kubernetes.manifests import AGENT, ATTEMPT, INSTALLATION, POOL, Manifests, pod_name
from verdag.engine.executors.local import LocalExecutor
from verdag.engine.executors.remote import Outage, RemoteExecutor
from verdag.engine.store import attempts
from verdag.engine.store.attempts import Placed
from verdag.engine.store.database import Store

log = logging.getLogger(__name__)


class KubernetesExecutor(RemoteExecutor):
    def __init__(self, store: Store, on_server: LocalExecutor) -> None:
        super().__init__(store, on_server)
        self._manifests = Manifests(self.settings)
        self._cluster = Cluster(self.settings, f"{INSTALLATION}={self._manifests.installation}")
        # Sooner than the reaper, which would know no reason.
        self._patience = timedelta(
            seconds=min(self.settings.kubernetes_pending_timeout, self.settings.queued_timeout / 2)
        )
        self._pods: dict[str, Pod] = {}  # as last seen, by name
        self._vanished: list[Pod] = []
        # Of pods that are still there, by uid, since a warm pod's name is used again.
        self._settled: set[str] = set()
        self._deleted: set[str] = set()
        self._podless: dict[str, tuple[Assignment, float]] = {}  # with the time at which each gets a pod of its own
        self._outage = Outage("Kubernetes")
        self._closed = threading.Event()

    def start(self) -> None:
        super().start()
        extension = (
            lambda pods: self.soon(partial(self._listed, pods)),
            lambda pod, gone: self.soon(partial(self._changed, pod, gone)),
        )
        threading.Thread(
            target=self._cluster.follow, args=(*extension, self._closed), name="verdag-pods", daemon=True
        ).start()

    async def close(self) -> None:
        self._closed.set()
        await super().close()

    def place(self, assignments: Sequence[Assignment]) -> None:
        for assignment in assignments:
            pooled = self.settings.kubernetes_pool_size and not assignment.executor_config
            # A full pool may be full of sensors that wait for this very task, so it is not waited for without end.
            wait = self.settings.queued_timeout / 10 if pooled else 0
            self._podless[assignment.token] = assignment, time.monotonic() + wait
        if not self._outage.ongoing:
            self._create_pods()
        if self.settings.kubernetes_pool_size:
            with self.store.write(durable=False, wake=True):
                pass  # warm pods are waiting on that

    def withdraw(self, token: str) -> None:
        self._podless.pop(token, None)
        if (pod := self._pods.get(pod_name(token))) and token not in self._placed():
            self._delete(pod)

    def tick(self) -> None:
        self._settle(list(self._pods.values()))
        self._create_pods()

    def _placed(self) -> dict[str, Placed]:
        with self.store.read() as tx:
            return attempts.placed(tx)

    def _create_pods(self) -> None:
        if not self._podless:
            return
        placed = self._placed()
        free = [token for token, each in placed.items() if not each.claimed_by]
        self._podless = {token: self._podless[token] for token in free if token in self._podless}
        try:
            held = [self._create_own(each) for each, due in list(self._podless.values()) if due <= time.monotonic()]
            self._fill_pools(placed)
        except ClusterAway as error:
            self._outage.began(error)
        else:
            if refusal := next(filter(None, held), None):
                self._outage.began(refusal)
            else:
                self._outage.ended()

    def _create_own(self, assignment: Assignment) -> PodRefused | None:
        """Gives the refusal, if the attempt has to wait for room."""
        try:
            self._cluster.create(self._manifests.for_attempt(assignment))
        except (InvalidInput, PodRefused) as error:
            if isinstance(error, PodRefused) and error.for_want_of_quota:
                return error
            failure = Report(
                token=assignment.token,
                outcome=Outcome.FAILED,
                why=Why.COULD_NOT_START,
                detail=str(error),
                callbacks_pending=True,
            )
            with self.store.write(wake=True) as tx:
                attempts.post(tx, failure)
        del self._podless[assignment.token]
        return None

    def _fill_pools(self, placed: dict[str, Placed]) -> None:
        """A pool grows to the work that it has, and shrinks as its pods find none and exit."""
        waiting = Counter(each.run.version_key for each, due in self._podless.values() if due > time.monotonic())
        busy = {_claimant(each) for each in placed.values()}
        room = self.parallelism - sum(POOL in _labels(pod) for pod in self._pods.values())
        for version_key, count in waiting.items():
            names = [
                self._manifests.warm_pod_name(version_key, place) for place in range(self.settings.kubernetes_pool_size)
            ]
            idle = sum(_labels(self._pods[name]).get(AGENT) not in busy for name in names if name in self._pods)
            vacant = [place for place, name in enumerate(names) if name not in self._pods]
            if room <= 0 and len(vacant) == len(names):  # other versions have all the warm pods that there may be
                self._leave_pool(version_key)
            for place in vacant[: max(min(count - idle, room), 0)]:
                room -= 1
                try:
                    self._cluster.create(self._manifests.for_pool(version_key, place))
                except PodRefused:  # pods of their own will be refused too, and tell each attempt why
                    self._leave_pool(version_key)
                    break

    def _leave_pool(self, version_key: int) -> None:
        for token, (assignment, _) in self._podless.items():
            if assignment.run.version_key == version_key:
                self._podless[token] = assignment, 0.0

    def _listed(self, pods: list[Pod]) -> None:
        uids = {pod["metadata"]["uid"] for pod in pods}
        self._vanished += [pod for pod in self._pods.values() if pod["metadata"]["uid"] not in uids]
        self._pods = {pod["metadata"]["name"]: pod for pod in pods}
        self._settle(pods)

    def _changed(self, pod: Pod, gone: bool) -> None:
        if gone:
            self._pods.pop(pod["metadata"]["name"], None)
            self._vanished.append(pod)
        else:
            self._pods[pod["metadata"]["name"]] = pod
        self._settle([] if gone else [pod])

    def _settle(self, pods: list[Pod]) -> None:
        now = datetime.now(UTC)
        while self._vanished:
            if ending := ending_of(self._vanished[-1], now, self._patience, gone=True):
                self._post(self._vanished[-1], ending)
            uid = self._vanished.pop()["metadata"]["uid"]
            self._settled.discard(uid)
            self._deleted.discard(uid)
        for pod in pods:
            if ending := ending_of(pod, now, self._patience):
                self._post(pod, ending)
                self._delete(pod)

    def _post(self, pod: Pod, ending: Ending) -> None:
        if pod["metadata"]["uid"] in self._settled:
            return
        own_token = _labels(pod).get(ATTEMPT)
        with self.store.write(wake=True) as tx:
            placed = attempts.placed(tx)
            if own_token and ending.has_stopped and own_token not in placed:
                attempts.remove_busy_agent(tx, own_token)  # it was superseded, and its replacement may be waiting
            for each in placed.values():
                claimed = _claimant(each) == _labels(pod).get(AGENT)
                if claimed or (each.token == own_token and not each.claimed_by):
                    if event := ending.event_for(each.token, claimed=claimed):
                        attempts.post(tx, event)
                    if claimed and ending.has_stopped:
                        attempts.remove_busy_agent(tx, each.token)
        self._settled.add(pod["metadata"]["uid"])
        if own_token is None and ending.why:
            log.warning("The warm pod %s has ended: %s.", pod["metadata"]["name"], ending.detail or ending.why)

    def _delete(self, pod: Pod) -> None:
        if pod["metadata"]["uid"] in self._deleted:
            return
        with contextlib.suppress(ClusterAway, PodRefused):  # the next tick finds it again
            self._cluster.delete(pod["metadata"]["name"], pod["metadata"]["uid"])
            self._deleted.add(pod["metadata"]["uid"])


def _claimant(attempt: Placed) -> str:
    return (attempt.claimed_by or "").partition("/")[0]


def _labels(pod: Pod) -> dict[str, str]:
    labels: dict[str, str] = pod["metadata"].get("labels", {})
    return labels
