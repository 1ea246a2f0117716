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

TIMEOUT = (5, 30)  # to connect, and to read
WATCH_SECONDS = 300
RETRY_SECONDS = 1.0
_EXPIRED = 410


class ClusterAway(VerdagError):
    """Asking again later may help."""


class PodRefused(VerdagError):
    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status

    @property
    def for_want_of_quota(self) -> bool:
        return self.status == 403 and "exceeded quota" in self.message


class Cluster:
    def __init__(self, settings: Settings, selector: str) -> None:
        self._api = _connect(settings)
        self._namespace = settings.kubernetes_namespace
        self._selector = selector

    def create(self, pod: Pod) -> None:
        """A pod of that name may be there already."""
        with _translated(409):
            # Not the typed method: its models would drop a field that is newer than they are, or misspelt.
            self._call("POST", "", [("fieldValidation", "Strict")], pod).read()

    def delete(self, name: str, uid: str) -> None:
        """Not a later pod of the same name."""
        with _translated(404, 409):
            self._call("DELETE", f"/{name}", [], {"preconditions": {"uid": uid}}).read()

    def follow(
        self, listed: Callable[[list[Pod]], None], changed: Callable[[Pod, bool], None], stop: threading.Event
    ) -> None:
        """Blocks. `listed` gets all pods whenever a change may have been missed, and `changed` if one is gone."""
        complained = False
        while not stop.is_set():
            try:
                with _translated():
                    listing = json.load(self._call("GET", "", [("labelSelector", self._selector)]))
                    listed(listing["items"])
                    complained = False
                    self._watch(listing["metadata"]["resourceVersion"], changed)
            except (ClusterAway, PodRefused) as error:
                if not complained:
                    log.error(
                        "Cannot watch the pods of the namespace %s, and will keep trying: %s", self._namespace, error
                    )
                complained = True
            stop.wait(RETRY_SECONDS)

    def _watch(self, version: str, changed: Callable[[Pod, bool], None]) -> None:
        """Returns when the watch ends or has expired."""
        query = {"labelSelector": self._selector, "watch": "true", "resourceVersion": version}
        query["timeoutSeconds"] = str(WATCH_SECONDS)
        with (
            _translated(_EXPIRED),
            self._call("GET", "", list(query.items()), timeout=(5, WATCH_SECONDS + 30)) as lines,
        ):
            for event in map(json.loads, lines):
                if event["type"] == "ERROR":
                    return
                changed(event["object"], event["type"] == "DELETED")

    def _call(
        self, method: str, path: str, query: list[tuple[str, str]], body: Pod | None = None, timeout: Any = TIMEOUT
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
        response = self._api.call_api(*request, _request_timeout=timeout).response
        if response.status in (401, 408, 429) or response.status >= 500:
            raise ClusterAway(_complaint(response))
        if response.status >= 300:
            raise PodRefused(_complaint(response), response.status)
        return response


@contextmanager
def _translated(*harmless: int) -> Iterator[None]:
    from kubernetes.client import ApiException
    from urllib3.exceptions import HTTPError

    try:
        yield
    except PodRefused as refusal:
        if refusal.status not in harmless:
            raise
    except (HTTPError, ApiException, OSError, json.JSONDecodeError) as error:
        raise ClusterAway(str(error)) from None


def _complaint(response: Any) -> str:
    try:
        return str(json.loads(response.data)["message"])
    except (ValueError, LookupError, TypeError):
        return f"{response.status} {response.reason}"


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
    return client.ApiClient(configuration)
