"""Reading, checking, writing and hashing a spec."""

import graphlib
import hashlib
import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from verdag.core.model import documents, limits
from verdag.core.model.about import DagAbout
from verdag.core.model.errors import InvalidInput, LimitExceeded, Unsupported
from verdag.core.model.features import check_features, features_used
from verdag.core.model.revisions import Revision, tagged_revision
from verdag.core.model.spec import SCHEMA_VERSION, DagSpec, ShortCircuit, TaskSpec, producers
from verdag.core.model.watchers import with_hashes_keyed

_SEE_SCHEMA = "`verdag schema` prints what a spec may hold."


def load_spec(path: Path) -> DagSpec:
    return parse_spec(documents.read_file(path, limits.SPEC_BYTES), str(path))


def parse_spec(data: bytes | str, source: str) -> DagSpec:
    document = documents.parse_json(data, source)
    # A newer spec is told apart from a wrong one before its unknown keys are complained of.
    header = documents.convert(document, _Header, source, _SEE_SCHEMA)
    if header.schema_version != SCHEMA_VERSION:
        raise Unsupported(
            f'{source} has schema_version "{header.schema_version}", and this release reads "{SCHEMA_VERSION}".',
            "Correct the version, or upgrade Verdag.",
        )
    check_features(header.requires, source)
    return checked(documents.convert(document, DagSpec, source, _SEE_SCHEMA), source)


def checked(spec: DagSpec, source: str) -> DagSpec:
    """The spec with its graph validated, its edges sorted and `requires` filled in."""
    if len(spec.tasks) > limits.TASKS_IN_DAG:
        raise LimitExceeded(f"{source} has over {limits.TASKS_IN_DAG:,} tasks.", "Split the DAG, or map a task.")
    for problem, remedy in _problems(spec):
        raise InvalidInput(f"{source}: {problem}.", remedy)
    tasks = tuple(replace(task, depends_on=tuple(sorted(set(task.depends_on)))) for task in spec.tasks)
    return replace(spec, tasks=tasks, requires=tuple(sorted(features_used(spec) | set(spec.requires))))


def to_json(spec: DagSpec) -> str:
    """The spec for people: a task's edges and rule are spelled out even at their defaults."""
    document = msgspec.to_builtins(with_hashes_keyed(spec, None))
    document["tasks"] = [_spelled_out(task) for task in spec.tasks]
    about = document.pop("about", {})
    head = {"schema_version": spec.schema_version, "dag_id": spec.dag_id, "requires": spec.requires}
    return json.dumps({**head, **document, "about": about}, indent=2, ensure_ascii=False)


def canonical_json(spec: DagSpec) -> bytes:
    """Only scheduling behaviour, without defaults, in an order that the source does not decide."""
    tasks = tuple(sorted(spec.tasks, key=lambda task: task.task_id))
    requires = tuple(name for name in spec.requires if name != "asset_watchers")  # which follows from `about`
    document = msgspec.to_builtins(replace(spec, tasks=tasks, requires=requires, about=DagAbout()))
    document.pop("about", None)
    return json.dumps(_normalised(document), sort_keys=True, separators=(",", ":")).encode()


def spec_hash(spec: DagSpec) -> str:
    return hashlib.sha256(canonical_json(spec)).hexdigest()


def graph_revision(spec: DagSpec) -> str:
    return tagged_revision(spec.about.tags) or spec_hash(spec)


def revision_of(spec: DagSpec, commit: str | None = None) -> Revision:
    return Revision(graph_revision(spec), spec.about.source_sha256, commit)


def json_schema() -> dict[str, Any]:
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **msgspec.json.schema(DagSpec)}


class _Header(msgspec.Struct):
    schema_version: str
    requires: tuple[str, ...] = ()


def _spelled_out(task: TaskSpec) -> dict[str, Any]:
    always = {name: getattr(task, name) for name in ("task_id", "type", "depends_on", "trigger_rule")}
    document: dict[str, Any] = always | msgspec.to_builtins(task)
    if isinstance(task.branch, ShortCircuit):
        document["branch"]["ignore_downstream_trigger_rules"] = task.branch.ignore_downstream_trigger_rules
    return document


def _normalised(document: dict[str, Any]) -> Any:
    """msgspec leaves a default out by identity, so an equal number or text has to be dropped here."""
    for fields, members in ((_DAG_DEFAULTS, [document]), (_TASK_DEFAULTS, document["tasks"])):
        for member in members:
            for name in [name for name, value in member.items() if fields.get(name, member) == value]:
                del member[name]
    # 30 and 30.0 seconds are the same DAG.
    return json.loads(json.dumps(document), parse_float=lambda text: _whole_if_possible(float(text)))


def _whole_if_possible(number: float) -> float:
    return int(number) if number.is_integer() else number


def _defaults(struct: type[msgspec.Struct]) -> dict[str, Any]:
    return {each.name: each.default for each in msgspec.structs.fields(struct)}


_DAG_DEFAULTS, _TASK_DEFAULTS = _defaults(DagSpec), _defaults(TaskSpec)


def _problems(spec: DagSpec) -> Iterator[tuple[str, str]]:
    ids = Counter(task.task_id for task in spec.tasks)
    group_lengths = {task.mapping.group: task.mapping.length for task in spec.tasks if task.mapping}
    for task in spec.tasks:
        if ids[task.task_id] > 1:
            yield f"the task id `{task.task_id}` is used twice", "Give each task its own id."
        for unknown in sorted(name for name in _needs(task) if name not in ids):
            yield f"`{task.task_id}` depends on `{unknown}`, which is not a task", "Ids are case-sensitive."
        for kind, key in (("python", "entrypoint"), ("bash", "command")):
            if task.type == kind and not getattr(task, key):
                yield f"the {kind} task `{task.task_id}` has no `{key}`", "Add one."
            if task.type != kind and getattr(task, key) is not None:
                yield f"the {task.type} task `{task.task_id}` has a `{key}`", f"Only a {kind} task takes one."
        if task.type == "empty" and task.branch:
            yield f"the empty task `{task.task_id}` has a `branch`", "It runs no code, so it cannot decide."
        if task.mapping and task.mapping.group and task.mapping.length != group_lengths[task.mapping.group]:
            yield f"the tasks of the group `{task.mapping.group}` differ in length", "Give them the same one."
    try:
        graphlib.TopologicalSorter({task.task_id: _needs(task) for task in spec.tasks}).prepare()
    except graphlib.CycleError as error:
        yield f"the tasks form a cycle: {' >> '.join(error.args[1][:20])}", "Remove one of these edges."


def _needs(task: TaskSpec) -> set[str]:
    return {*task.depends_on, *(producers(task.mapping.length) if task.mapping else ())}
