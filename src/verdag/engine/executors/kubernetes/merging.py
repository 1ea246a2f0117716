"""Lays a `pod_override` over a template, with the result that Airflow's KubernetesExecutor gives.

Nothing merges deeply. A field of the metadata, the spec or a container is taken whole from the override, unless
it is blank there, or the tables at the end give it a rule.
"""

from collections.abc import Callable, Mapping
from itertools import zip_longest
from typing import Any

from verdag.engine.executors.kubernetes.cluster import Pod

Fields = dict[str, Any]


def overridden(template: Pod, override: Pod) -> Pod:
    return _overlay(template, override, _POD)


def without_nulls(value: Any) -> Any:
    """To Kubernetes, a null field is one that was left out."""
    if isinstance(value, dict):
        return {name: without_nulls(each) for name, each in value.items() if each is not None}
    return [without_nulls(each) for each in value] if isinstance(value, list) else value


def _overlay(base: Fields, over: Fields, rules: Mapping[str, Callable[[Any, Any], Any]]) -> Fields:
    both = {name: rules.get(name, _unless_blank)(base[name], over[name]) for name in over if name in base}
    return base | over | both


def _unless_blank(base: Any, over: Any) -> Any:
    """False and 0 are blank. An object with no fields, such as `V1ResourceRequirements()`, is not."""
    return over if over or over == {} else base


def _unless_empty(base: Fields, over: Fields) -> Fields:
    return over or base


def _by_key(base: Fields, over: Fields) -> Fields:
    return base | over


def _appended(base: list[Any], over: list[Any]) -> list[Any]:
    return base + over


def _by_position(base: list[Fields], over: list[Fields]) -> list[Fields]:
    return [_overlay(one or {}, other or {}, _CONTAINER) for one, other in zip_longest(base, over)]


def _by_name(base: list[Fields], over: list[Fields]) -> list[Fields]:
    changes, known = {each.get("name"): each for each in over}, {each.get("name") for each in base}
    changed = [_overlay(each, changes.get(each.get("name"), {}), _CONTAINER) for each in base]
    return changed + [each for each in over if each.get("name") not in known]


_CONTAINER = dict.fromkeys(["env", "envFrom", "ports", "volumeDevices", "volumeMounts"], _appended)
_SPEC: dict[str, Callable[[Any, Any], Any]] = {
    "containers": _by_position,
    "initContainers": _by_name,
    "volumes": _appended,
    "nodeSelector": _unless_empty,
    "overhead": _unless_empty,
}
_METADATA = dict.fromkeys(["labels", "annotations"], _by_key)
_POD = {
    "metadata": lambda base, over: _overlay(base, over, _METADATA),
    "spec": lambda base, over: _overlay(base, over, _SPEC),
}
