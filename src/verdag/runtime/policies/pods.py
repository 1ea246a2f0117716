"""Calls `pod_mutation_hook` with the Kubernetes client's own V1Pod."""

import json
from typing import Any

from airflow import settings
from kubernetes.client import ApiClient

from verdag.core.model.questions import MutatePod


def answer(question: MutatePod) -> dict[str, Any]:
    client: Any = ApiClient()
    pod = client.deserialize(json.dumps(question.pod), "V1Pod", "application/json")
    understood = client.sanitize_for_serialization(pod)
    settings.pod_mutation_hook(pod)  # type: ignore[no-untyped-call]
    # Through JSON, as the API server will see it.
    mutated: dict[str, Any] = json.loads(json.dumps(client.sanitize_for_serialization(pod)))
    _restore(question.pod, understood, mutated)
    return mutated


def _restore(given: Any, understood: Any, mutated: Any) -> None:
    """Puts back the fields that the client's models dropped, since the cluster may be newer than they are."""
    if all(isinstance(each, dict) for each in (given, understood, mutated)):
        for name, value in given.items():
            if name not in understood:
                mutated.setdefault(name, value)
            elif name in mutated:
                _restore(value, understood[name], mutated[name])
    elif all(isinstance(each, list) for each in (given, understood, mutated)):
        for item, known in zip(given, understood, strict=False):
            if isinstance(known, dict) and item != known:
                name = known.get("name")
                same = (each for each in mutated if each == known or (name and _name_of(each) == name))
                _restore(item, known, next(same, None))


def _name_of(item: object) -> object:
    return item.get("name") if isinstance(item, dict) else None
