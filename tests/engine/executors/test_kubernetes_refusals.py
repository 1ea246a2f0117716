"""What the executor does when a real API server says no. The scheduler is real too, and its reaper never comes."""

import asyncio
import contextlib
import threading
from collections import Counter
from datetime import UTC, datetime

import pytest

from tests.support.engine import Clock, Engine
from tests.support.kubernetes import Kubelet, environment_of
from tests.support.services import wait_for
from tests.support.specs import dag, task
from tests.support.webhook import webhook
from verdag.core.model.features import KNOWN_FEATURES
from verdag.core.model.reasons import describe
from verdag.core.model.remote import Claim, Gone, Grant
from verdag.engine.api.agents.service import AgentService
from verdag.engine.executors import remote
from verdag.engine.executors.kubernetes import KubernetesExecutor, executor, request_queue
from verdag.engine.executors.kubernetes.cluster import Cluster
from verdag.engine.store import attempts
from verdag.engine.store.database import Store
from verdag.settings import load_settings

pytestmark = pytest.mark.service

VERBS = ["create", "delete", "list", "watch"]


class World(Engine):
    def __init__(self, api, store):
        super().__init__(store, remote=True, clock=Clock(datetime.now(UTC)))
        self.api, self.namespace = api, store.settings.kubernetes_namespace
        self.kubelet = Kubelet(api, self.namespace)  # never entered, so it runs nothing
        self.kubernetes = KubernetesExecutor(store, on_server=None)

    def run(self, *names):
        run = self.trigger(dag(*map(task, names)), run_id="-".join(names)[:200])
        self.until(lambda: True)
        return run

    def until(self, condition):
        def stepped():
            self.settle()
            while self.executor.launched:
                self.kubernetes.launch(self.executor.launched.pop(0))
            return condition()

        return wait_for(stepped, deadline=60)

    def pod(self, name):
        return self.until(lambda: self.kubelet.pods(task=name))[0]

    def failure(self, run, name):
        self.until(lambda: self.states(run)[name] == "failed")
        instance = self.instances(run)[name]
        assert (instance.reason.why, instance.try_number) == ("could_not_start", 1)
        return describe(instance.reason)

    def claim(self, pod):
        service = AgentService(self.store)
        token, ticket = pod["metadata"]["labels"]["verdag/attempt"], environment_of(pod)["VERDAG_WORKER_TOKEN"]
        claim = Claim(token=token, nonce="1", hostname="pod", features=KNOWN_FEATURES)
        return service.claim(claim, service.tickets.read(ticket))

    def got(self, verb, status):
        return self.api.requests_by(self.namespace, "verdag").count((verb, "pods", status))

    def quota(self, **status):
        """No controller runs, so the test says what is used."""
        path = f"/api/v1/namespaces/{self.namespace}/resourcequotas"
        self.api.http.post(path, json={"metadata": {"name": "room"}, "spec": {"hard": status["hard"]}})
        patch(self.api, f"{path}/room/status", {"status": status})


def patch(api, path, change):
    api.http.patch(path, json=change, headers={"content-type": "application/merge-patch+json"}).raise_for_status()


def name_of(pod):
    return pod["metadata"]["labels"].get("verdag/task")


def grant(api, namespace, verbs):
    rules = [{"apiGroups": [""], "resources": ["pods"], "verbs": verbs}]
    patch(api, f"/apis/rbac.authorization.k8s.io/v1/namespaces/{namespace}/roles/verdag", {"rules": rules})


@pytest.fixture
def world_with(api, monkeypatch):
    monkeypatch.setattr(remote, "TICK_SECONDS", 0.1)
    monkeypatch.setattr(request_queue, "LONGEST_DELAY", 0.5)

    def make(verbs=VERBS, **settings):
        made = api.http.post("/api/v1/namespaces", json={"metadata": {"generateName": "test-"}})
        namespace, named = made.json()["metadata"]["name"], {"metadata": {"name": "verdag"}}
        rbac = f"/apis/rbac.authorization.k8s.io/v1/namespaces/{namespace}"
        subjects = [{"kind": "ServiceAccount", "name": "verdag", "namespace": namespace}]
        api.http.post(f"/api/v1/namespaces/{namespace}/serviceaccounts", json=named)
        api.http.post(f"{rbac}/roles", json=named)
        grant(api, namespace, verbs)
        binding = {"roleRef": {"kind": "Role", "name": "verdag"}, "subjects": subjects}
        api.http.post(f"{rbac}/rolebindings", json=named | binding).raise_for_status()
        account = {"impersonate-user": f"system:serviceaccount:{namespace}:verdag"}
        wait_for(lambda: api.http.delete(f"/api/v1/namespaces/{namespace}/pods/x", headers=account).status_code == 404)
        settings = load_settings(
            kubeconfig=api.kubeconfig_for(namespace, api.token_of(namespace, "verdag")),
            kubernetes_namespace=namespace,
            kubernetes_image="any",
            server_url="http://127.0.0.1",
            **settings,
        )
        world = World(api, stack.enter_context(Store.open(settings)))
        world.kubernetes.start()
        stack.callback(lambda: asyncio.run(world.kubernetes.close()))
        return world

    with contextlib.ExitStack() as stack:
        yield make


def test_a_pod_that_keeps_being_refused_blocks_no_other_and_fails_with_the_cause(api, world_with):
    world, asked = world_with(kubernetes_pending_timeout=3), Counter()
    for_now, for_good = [408, 409, 410, 429, 500, 503, 504], [400, 401, 403, 404, 422]

    def review(pod):
        asked[name := name_of(pod)] += 1
        if name == "crashes":
            raise ConnectionError
        if name.startswith("gets_"):
            return {"code": int(name[5:]), "reason": "AlreadyExists", "message": f"no room for {name}"}
        return {"code": 500} if name == "once" and asked[name] == 1 else None

    with webhook(api, world.namespace, review):
        refused = [f"gets_{status}" for status in for_now + for_good]
        run = world.run("crashes", *refused, "once", "plain")
        world.run("unrelated")
        for name in ("plain", "unrelated", "once"):
            world.kubelet.set_status(world.pod(name), "Running", {"running": {}})
        assert "failed calling webhook" in world.failure(run, "crashes")
        for name in refused:
            assert f"no room for {name}" in world.failure(run, name)
    assert [status for status in for_now + for_good if asked[f"gets_{status}"] > 1] == for_now


def test_pods_on_which_a_webhook_hangs_leave_room_for_others(api, world_with):
    world, asked, over = world_with(), Counter(), threading.Event()
    hanging = [f"hangs_{number}" for number in range(2 * request_queue.AT_ONCE)]

    def review(pod):
        asked[name := name_of(pod)] += 1
        if name in hanging and asked[name] > 1:
            over.wait()
        return {"code": 500} if name in hanging and not over.is_set() else None

    with webhook(api, world.namespace, review):
        world.run(*hanging)
        world.until(lambda: asked.total() >= len(hanging) + request_queue.REPEATS_AT_ONCE)
        world.run("later")
        world.pod("later")
        assert world.got("create", 500) == len(hanging)  # none that hangs has timed out
        over.set()
        assert all(map(world.pod, hanging))


def test_a_quotas_conflict_is_not_taken_for_a_pod_that_exists(api, world_with, monkeypatch):
    monkeypatch.setattr(executor, "UNSEEN_SECONDS", 600)
    world = world_with()
    world.quota(hard={"pods": "5"}, used={"pods": "0"})

    def write_first(quota):
        if not world.got("create", 409):
            change = {"metadata": {"annotations": {"after": quota["metadata"]["resourceVersion"]}}}
            patch(api, f"/api/v1/namespaces/{world.namespace}/resourcequotas/room", change)

    with webhook(api, world.namespace, write_first, resource="resourcequotas/status", operation="UPDATE"):
        world.run("work")
        pod = world.pod("work")
    assert world.got("create", 409) == 1
    Cluster(world.store.settings, "").create({"metadata": {"name": pod["metadata"]["name"]}, "spec": pod["spec"]})
    world.until(lambda: world.got("create", 409) == 2)


def test_an_attempt_waits_for_a_quota_longer_than_a_pod_may_be_pending(world_with):
    world = world_with(kubernetes_pending_timeout=0.2)
    world.quota(hard={"pods": "1"})  # which Kubernetes has not counted yet
    run = world.run("work")
    world.until(lambda: world.got("create", 403) >= 2)
    world.quota(hard={"pods": "1"}, used={"pods": "1"})
    world.until(lambda: world.got("create", 403) >= 4)
    assert world.states(run) == {"work": "queued"}
    world.quota(hard={"pods": "1"}, used={"pods": "0"})
    world.until(lambda: world.got("create", 201))


def test_an_attempt_that_never_fits_a_quota_fails_with_the_cause(world_with):
    world = world_with(queued_timeout=0.2)
    world.quota(hard={"pods": "0"}, used={"pods": "0"})
    assert "exceeded quota: room" in world.failure(world.run("work"), "work")
    assert world.got("create", 403) >= 6


def test_an_api_server_that_sheds_load_costs_no_try(api, world_with):
    world, flow = world_with(kubernetes_pending_timeout=0.5), "/apis/flowcontrol.apiserver.k8s.io/v1"
    named = {"metadata": {"name": world.namespace}}
    no_share = {"nominalConcurrencyShares": 0, "borrowingLimitPercent": 0, "limitResponse": {"type": "Reject"}}
    level = {"type": "Limited", "limited": no_share}
    account = {"kind": "ServiceAccount", "serviceAccount": {"namespace": world.namespace, "name": "verdag"}}
    pods = {"verbs": ["*"], "apiGroups": [""], "resources": ["pods"], "namespaces": ["*"]}
    schema = {
        "priorityLevelConfiguration": named["metadata"],
        "rules": [{"subjects": [account], "resourceRules": [pods]}],
    }
    api.http.post(f"{flow}/prioritylevelconfigurations", json=named | {"spec": level}).raise_for_status()
    uid = api.http.post(f"{flow}/flowschemas", json=named | {"spec": schema}).json()["metadata"]["uid"]
    path = f"/api/v1/namespaces/{world.namespace}/pods"
    bearer = {"authorization": f"Bearer {api.token_of(world.namespace, 'verdag')}"}
    wait_for(lambda: api.http.get(path, headers=bearer).headers["x-kubernetes-pf-flowschema-uid"] == uid)
    seat_is_taken, over = threading.Event(), threading.Event()

    def review(pod):
        seat_is_taken.set()  # even a level with no share has one
        over.wait(60)

    with webhook(api, world.namespace, review):
        world.run("first")
        world.until(seat_is_taken.is_set)
        run = world.run("work")
        world.until(lambda: world.got("create", 429) >= 2)
        assert world.states(run) == {"work": "queued"}
        over.set()
        world.until(lambda: world.got("create", 201) >= 2)


def test_a_refused_warm_pod_sends_its_attempts_to_pods_of_their_own(api, world_with):
    world = world_with(kubernetes_pool_size=2, queued_timeout=6000)
    with webhook(api, world.namespace, lambda pod: None if name_of(pod) else {"code": 500}):
        world.run("work")
        world.pod("work")


def test_a_refused_delete_is_told_of_once_and_repeated(api, world_with, caplog):
    world, statuses = world_with(), [409, 404, 403, 500]
    world.run("kept", "other")

    def review(pod):
        return {"code": statuses.pop(), "message": "keep it"} if name_of(pod) == "kept" and statuses else None

    with webhook(api, world.namespace, review, operation="DELETE"):
        for pod in [world.pod("kept"), world.pod("other")]:
            assert isinstance(world.claim(pod), Grant)
            world.kubelet.set_exited(pod, 1)
        world.until(lambda: not world.kubelet.pods())
    assert not statuses and caplog.text.count("keep it") == 1


def test_without_a_watch_no_pod_is_missed_and_no_running_pod_is_taken_for_pending(api, world_with, caplog, monkeypatch):
    monkeypatch.setattr(executor, "UNSEEN_SECONDS", 0.2)
    world = world_with(["create", "delete"], kubernetes_pending_timeout=0.5)
    run = world.run("runs", "stays")
    unseen = world.pod("runs")
    world.kubelet.delete(unseen)
    assert isinstance(world.claim(world.pod("runs")), Grant)
    grant(api, world.namespace, ["create", "delete", "list"])
    assert "stayed pending" in world.failure(run, "stays")
    refused = world.got("watch", 403)
    world.until(lambda: world.got("watch", 403) >= refused + 2)
    assert world.states(run)["runs"] == "running" and world.kubelet.pods(task="runs")
    assert caplog.text.count(f"Cannot watch the pods of the namespace {world.namespace}") == 1


def test_an_agent_cannot_start_an_attempt_that_is_being_placed_again(world_with):
    world = world_with()
    run = world.run("work")
    pod = world.pod("work")
    world.kubelet.set_status(pod, "Failed", reason="Evicted")
    wait_for(lambda: not world.kubelet.pods(), "the executor to settle it, while the scheduler takes no step")
    assert world.claim(pod) == Gone()
    assert isinstance(world.claim(world.pod("work")), Grant)
    assert world.instances(run)["work"].try_number == 1


def test_a_claim_that_comes_first_counts_as_a_start(postgres, world_with, monkeypatch):
    world = world_with(database_url=postgres.new_database())
    run = world.run("work")
    pod, post, answers = world.pod("work"), attempts.post, []

    def post_after_a_claim(tx, event):
        monkeypatch.setattr(attempts, "post", post)
        answers.append(world.claim(pod))  # since the executor read that there is none
        return post(tx, event)

    monkeypatch.setattr(attempts, "post", post_after_a_claim)
    world.kubelet.delete(pod)
    world.until(lambda: world.states(run) == {"work": "failed"})
    instance = world.instances(run)["work"]
    assert isinstance(answers[0], Grant) and (instance.try_number, instance.reason.why) == (1, "evicted")
