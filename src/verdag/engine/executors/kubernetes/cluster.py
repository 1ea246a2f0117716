"""The three things that are asked of the API server: to create, delete and watch pods, which are plain JSON."""

import json
import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from verdag.core.model.errors import InvalidInput, VerdagError
from verdag.settings import Settings

log = logging.getLogger(__name__)

Pod = dict[str, Any]

TIMEOUT = (5, 40)  # to connect, and to read: longer than a webhook may take, so that its failure is heard
CONNECTIONS = 9
WATCH_SECONDS = 300
RETRY_SECONDS = 1.0
LONGEST_RETRY_AFTER = 60.0
LONGEST_MESSAGE = 2_000
_EXPIRED = 410


class ClusterError(VerdagError):
    """`status` and `reason` are the API server's own, and so are left out where it passes on a webhook's."""

    def __init__(self, message: str, status: int = 0, reason: str = "", retry_after: float = 0.0) -> None:
        super().__init__(message)
        self.status, self.reason, self.retry_after = status, reason, retry_after


class ClusterAway(ClusterError):
    """It says nothing about the pod: the API server is unreachable or overloaded, or does not know the caller."""


class QuotaFull(ClusterError):
    """There may be room once another pod has ended."""


class RefusedForNow(ClusterError):
    """Asking again may help, but the cause may also lie in this very pod."""


class PodRefused(ClusterError):
    """Asking again will not help."""


class Cluster:
    def __init__(self, settings: Settings, selector: str) -> None:
        self._api = _connect(settings)
        self._namespace = settings.kubernetes_namespace
        self._selector = selector

    def create(self, pod: Pod) -> None:
        """A pod of that name may be there already."""
        with _translated(lambda error: error.reason == "AlreadyExists"):  # a quota's Conflict is a 409 too
            # Not the typed method: its models would drop a field that is newer than they are, or misspelt.
            self._call("POST", "", [("fieldValidation", "Strict")], pod).read()

    def delete(self, name: str, uid: str) -> None:
        """Not a later pod of the same name."""
        with _translated(lambda error: error.status in (404, 409)):
            self._call("DELETE", f"/{name}", [], {"preconditions": {"uid": uid}}).read()

    def follow(
        self, listed: Callable[[list[Pod]], None], changed: Callable[[Pod, bool], None], stop: threading.Event
    ) -> None:
        """Blocks. `listed` gets all pods whenever a change may have been missed, and `changed` if one is gone."""
        complained = False
        while not stop.is_set():
            pause = RETRY_SECONDS
            try:
                with _translated():
                    listing = json.load(self._call("GET", "", [("labelSelector", self._selector)]))
                    listed(listing["items"])
                    self._watch(listing["metadata"]["resourceVersion"], changed)
                complained = False
            except Exception as error:  # a proxy may answer anything, and nothing else would start this again
                if not complained:
                    log.error(
                        "Cannot watch the pods of the namespace %s, and will keep trying: %s", self._namespace, error
                    )
                complained, pause = True, max(pause, getattr(error, "retry_after", 0))
            stop.wait(pause)

    def _watch(self, version: str, changed: Callable[[Pod, bool], None]) -> None:
        """Returns when the watch ends or has expired."""
        query = {"labelSelector": self._selector, "watch": "true", "resourceVersion": version}
        query["timeoutSeconds"] = str(WATCH_SECONDS)
        with (
            _translated(lambda error: error.status == _EXPIRED),
            self._call("GET", "", list(query.items()), timeout=(5, WATCH_SECONDS + 30)) as lines,
        ):
            for event in map(json.loads, lines):
                if event["type"] == "ERROR":
                    raise ClusterAway(event["object"].get("message", ""), event["object"].get("code", 0))
                changed(event["object"], event["type"] == "DELETED")

    def _call(
        self, method: str, path: str, query: list[tuple[str, str]], body: Pod | None = None, timeout: Any = None
    ) -> Any:
        request = self._api.param_serialize(
            method,
            "/api/v1/namespaces/{namespace}/pods" + path,
            path_params={"namespace": self._namespace},
            query_params=query,
            header_params={"Accept": "application/json", "Content-Type": "application/json"},
            body=body,
            auth_settings=["BearerToken"],
        )
        response = self._api.call_api(*request, _request_timeout=timeout or TIMEOUT).response
        if response.status >= 300:
            raise _error_for(response)
        return response


@contextmanager
def _translated(is_harmless: Callable[[ClusterError], bool] = lambda _: False) -> Iterator[None]:
    from kubernetes.client import ApiException
    from urllib3.exceptions import HTTPError

    try:
        yield
    except ClusterError as error:
        if not is_harmless(error):
            raise
    except (HTTPError, ApiException, OSError, json.JSONDecodeError) as error:
        raise ClusterAway(str(error)) from None


def _error_for(response: Any) -> ClusterError:
    status, wait = response.status, response.headers.get("Retry-After", "")
    retry_after = min(float(wait), LONGEST_RETRY_AFTER) if wait.isdecimal() else 0.0
    try:
        said = json.loads(response.data)
        message, reason = str(said["message"])[:LONGEST_MESSAGE], said.get("reason", "")
    except (ValueError, LookupError, TypeError):
        message, reason = f"{status} {response.reason}", ""
    may_pass = status in (408, 409, 410, 429) or status >= 500
    if message.startswith("admission webhook"):  # which chooses any status that it likes
        return (RefusedForNow if may_pass else PodRefused)(message, retry_after=retry_after)
    kind: type[ClusterError] = RefusedForNow if may_pass else PodRefused
    if status in (401, 408, 429) or status > 500 or (status == 500 and "etcdserver:" in message):
        kind = ClusterAway
    elif status == 403 and ("exceeded quota" in message or "status unknown for quota" in message):
        kind = QuotaFull
    return kind(message, status, reason, retry_after)


def _connect(settings: Settings) -> Any:
    """To the cluster that was named, or the one that this runs in. Never to one that a default file points at."""
    try:
        from kubernetes import client, config
    except ImportError:
        raise InvalidInput(
            "The Kubernetes client is not installed.", "Install Verdag with its `kubernetes` extra."
        ) from None
    configuration = client.Configuration()
    try:
        if settings.kubeconfig:
            settings.kubeconfig.read_bytes()  # the library would take a missing file for an empty one
            config.load_kube_config(str(settings.kubeconfig), client_configuration=configuration, persist_config=False)  # type: ignore[no-untyped-call]
        else:
            config.load_incluster_config(client_configuration=configuration)  # type: ignore[no-untyped-call]
    except Exception as error:  # a malformed file can make the library raise anything
        cause = getattr(error, "strerror", None) or getattr(error, "problem", None) or error
        raise InvalidInput(
            f"Cannot use {settings.kubeconfig or 'the service account of a pod'} to reach a cluster: {cause}",
            "Set VERDAG_KUBECONFIG to a kubeconfig file, or run the server in the cluster.",
        ) from None
    configuration.retries = False
    configuration.connection_pool_maxsize = CONNECTIONS
    return client.ApiClient(configuration)
