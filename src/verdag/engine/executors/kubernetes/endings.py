"""What a pod's status says has become of it. This reads and changes nothing else."""

from datetime import datetime, timedelta
from typing import Any, NamedTuple

from verdag.core.model.attempts import Lost, Outcome, Report
from verdag.core.model.reasons import Why
from verdag.core.model.remote import read_record
from verdag.engine.executors.kubernetes.cluster import Pod

_HOPELESS_PULL = frozenset({"InvalidImageName", "ErrImageNeverPull"})
_FAILED_PULL = _HOPELESS_PULL | {"ErrImagePull", "ImagePullBackOff", "RegistryUnavailable"}


class Ending(NamedTuple):
    why: Why | None  # None if the agent exited well
    detail: str | None = None
    record: Report | None = None
    has_stopped: bool = True  # False if its processes may still run, on a node that cannot be reached
    is_stuck: bool = False  # it has not ended, but is not worth waiting for

    def event_for(self, token: str, *, claimed: bool) -> Report | Lost | None:
        """`claimed` says whether this pod's agent began the attempt."""
        if claimed and self.record and self.record.token == token:
            return self.record
        if self.why is None:
            return None  # an exit status is no outcome, so the reaper sends it to retry
        if not claimed and self.why in (Why.EVICTED, Why.PROCESS_DIED):
            return Lost(token, Why.EVICTED if self.why is Why.EVICTED else Why.COULD_NOT_START, self.detail)
        return Report(token=token, outcome=Outcome.FAILED, why=self.why, detail=self.detail, callbacks_pending=True)


def ending_of(pod: Pod, now: datetime, patience: timedelta, *, gone: bool = False) -> Ending | None:
    """None while it runs, or may yet. `patience` is how long it may be pending."""
    status = pod.get("status", {})
    conditions = {each["type"]: each for each in status.get("conditions", [])}
    name = pod["spec"]["containers"][0]["name"]
    ours: dict[str, Any] = next((each for each in status.get("containerStatuses", []) if each["name"] == name), {})
    exited = ours.get("state", {}).get("terminated")
    # The container decides, not the phase: a sidecar may keep the pod running.
    if not exited and not gone and status.get("phase") not in ("Succeeded", "Failed"):
        overdue = now - datetime.fromisoformat(pod["metadata"]["creationTimestamp"]) > patience
        pending = status.get("phase") == "Pending" and "running" not in ours.get("state", {})
        return _stuck(status, conditions, overdue) if pending else None
    why, detail = _cause(pod, conditions, exited or {}, gone)
    return Ending(why, detail, read_record((exited or {}).get("message", "")), has_stopped=bool(exited))


def _cause(pod: Pod, conditions: dict[str, Any], exited: dict[str, Any], gone: bool) -> tuple[Why | None, str | None]:
    status = pod.get("status", {})
    disruption = conditions.get("DisruptionTarget", {})
    if exited.get("reason") == "OOMKilled":
        limit = pod["spec"]["containers"][0].get("resources", {}).get("limits", {}).get("memory")
        return Why.OUT_OF_MEMORY, limit and f"its pod's limit is {limit}"
    if exited.get("exitCode") == 0 or status.get("phase") == "Succeeded":
        return None, None
    if status.get("reason") == "Evicted" or disruption.get("status") == "True":
        return Why.EVICTED, _words(status) or _words(disruption)
    if gone or "deletionTimestamp" in pod["metadata"]:
        return Why.EVICTED, "it was deleted"
    how = f"exited with status {exited['exitCode']}" if exited else "failed"
    said = _words(status) or (_words(exited) if exited.get("reason") in ("StartError", "ContainerCannotRun") else None)
    return Why.PROCESS_DIED, ": ".join(filter(None, [f"its pod {how}", said]))


def _stuck(status: dict[str, Any], conditions: dict[str, Any], overdue: bool) -> Ending | None:
    """A registry may come back and a cluster may grow, so most of these are given time."""
    containers = [*status.get("initContainerStatuses", []), *status.get("containerStatuses", [])]
    waits = [waiting for each in containers if (waiting := each.get("state", {}).get("waiting"))]
    for waiting in waits:
        if waiting.get("reason") in (_FAILED_PULL if overdue else _HOPELESS_PULL):
            return Ending(Why.IMAGE_PULL_FAILED, _words(waiting), is_stuck=True)
    if not overdue:
        return None
    if (scheduled := conditions.get("PodScheduled", {})).get("status") == "False":
        return Ending(Why.UNSCHEDULABLE, _words(scheduled), is_stuck=True)
    said = next(filter(None, map(_words, waits)), None)
    return Ending(Why.COULD_NOT_START, ": ".join(filter(None, ["its pod stayed pending", said])), is_stuck=True)


def _words(said: dict[str, Any]) -> str | None:
    return " ".join((said.get("message") or said.get("reason") or "").split())[:500] or None
