"""Hands an attempt's pod to the cluster policy `pod_mutation_hook`, and checks that an agent can still run in it."""

import asyncio
import copy
from collections.abc import Iterator
from concurrent.futures import Future
from typing import Any

from verdag.core.model.attempts import Assignment
from verdag.core.model.errors import InvalidInput
from verdag.core.model.policies import POD_HOOK
from verdag.core.model.questions import Evaluate, MutatePod, Unanswered
from verdag.engine.executors.kubernetes.cluster import Pod
from verdag.engine.executors.kubernetes.manifests import CONTAINER, TOKEN_VARIABLE, as_label, checked

# Hooks tell an executor's pod by it. In the cluster, an Airflow beside us would take such a pod for its own.
_ONLY_FOR_THE_HOOK = "kubernetes_executor"
_OF_CONTAINER = ("args", "terminationMessagePath", "terminationMessagePolicy")


class PodMutation:
    """Make it on the event loop, and use it on the executor's thread."""

    def __init__(self, namespace: str, evaluate: Evaluate) -> None:
        self._namespace, self._evaluate = namespace, evaluate
        self._loop = asyncio.get_running_loop()

    def begin(self, pod: Pod, assignment: Assignment) -> Future[Pod]:
        return asyncio.run_coroutine_threadsafe(mutated(pod, assignment, self._namespace, self._evaluate), self._loop)


async def mutated(pod: Pod, assignment: Assignment, namespace: str, evaluate: Evaluate) -> Pod:
    """Raises `InvalidInput`. The hook never sees the pod's token."""
    shown = _as_on_airflow(pod, assignment, namespace)
    variables = _base(shown)["env"]
    [token] = [each for each in variables if each["name"] == TOKEN_VARIABLE]
    variables.remove(token)
    try:
        answer = await evaluate(assignment.code, MutatePod(assignment.run.dag_id, shown))
    except Unanswered as error:
        raise InvalidInput(error.message, error.remedy) from None
    result = checked(answer, f"What `{POD_HOOK}` made")
    if broken := [name for name, was, now in _relied_on(shown, result) if was != now]:
        raise InvalidInput(
            f"{MutatePod.subject} changed or removed {', '.join(broken)}, which Verdag needs as it was.",
            "Add to the pod's labels and variables, and leave its name, namespace and arguments alone.",
        )
    base = _base(result)
    base["env"] = [*(each for each in base["env"] if each.get("name") != TOKEN_VARIABLE), token]
    result["spec"]["containers"].sort(key=lambda each: each is not base)  # a pod's end is read from its first
    result["metadata"]["labels"].pop(_ONLY_FOR_THE_HOOK, None)
    return result


def _as_on_airflow(pod: Pod, assignment: Assignment, namespace: str) -> Pod:
    """With the labels and annotations by which hooks tell one task from another."""
    run, pod = assignment.run, copy.deepcopy(pod)
    about = {"dag_id": run.dag_id, "task_id": assignment.task_id, "run_id": run.run_id}
    about["try_number"] = str(assignment.try_number)
    if assignment.map_index >= 0:
        about["map_index"] = str(assignment.map_index)
    metadata = pod["metadata"]
    labels = {name: as_label(value) for name, value in about.items()} | {_ONLY_FOR_THE_HOOK: "True"}
    metadata["labels"], metadata["annotations"] = labels | metadata["labels"], about | metadata["annotations"]
    metadata["namespace"] = namespace
    return pod


def _relied_on(before: Pod, after: Pod) -> Iterator[tuple[str, Any, Any]]:
    was, now = before["metadata"], after.get("metadata", {})
    yield from ((f"metadata.{name}", was[name], now.get(name)) for name in ("name", "namespace"))
    for name, value in was["labels"].items():
        if name.startswith("verdag/"):
            yield f"the label {name}", value, now.get("labels", {}).get(name)
    yield "spec.restartPolicy", before["spec"]["restartPolicy"], after.get("spec", {}).get("restartPolicy")
    was, now = _base(before), _base(after)
    yield f"the container `{CONTAINER}`", True, bool(now)
    if now:
        yield from ((f"{name} of `{CONTAINER}`", was[name], now.get(name)) for name in _OF_CONTAINER)
        # Their values may change, as in a template.
        kept = {each.get("name") for each in now.get("env", [])}
        for name in (each["name"] for each in was["env"] if each["name"].startswith("VERDAG_")):
            yield f"the variable {name}", True, name in kept


def _base(pod: Pod) -> dict[str, Any]:
    return next((each for each in pod.get("spec", {}).get("containers", []) if each.get("name") == CONTAINER), {})
