"""Which code a run and each of its instances had, by Airflow's REST API.

The tags and the tasks that Airflow shows are those of a DAG's latest version, whichever the run had.
Airflow 2 keeps no other, so there a run whose tasks fit it counts as being of it.
"""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from functools import reduce
from graphlib import CycleError, TopologicalSorter
from operator import or_
from typing import NamedTuple

from msgspec import UNSET

from verdag.core.model.evidence import claimed_revision
from verdag.core.model.instances import InstanceKey
from verdag.core.model.revisions import Revision, tagged_revision
from verdag.core.model.spec import TriggerRule
from verdag.core.model.states import TaskState
from verdag.core.model.topology import TaskShape, Topology
from verdag.gate.sources import rest_shapes as shapes
from verdag.gate.sources.replies import Replies, Reply, Unreadable
from verdag.gate.sources.rest_api import api_of
from verdag.gate.sources.rest_shapes import DagRun, TaskInstance, body_if_shown, fails_its_schema, segment, withheld
from verdag.gate.sources.unversioned import credit_warning, misfit, unchecked_warning

SOURCES = "/api/v2/dagSources/"
CURRENT_SOURCE = "/api/v1/dagSources/#"  # with a DAG's id. Airflow 2 wants a token instead, which no bundle may keep


class RunVersions(NamedTuple):
    """A run counts as being of the newest version that it has had."""

    numbers: list[int]  # oldest first
    is_latest: bool
    tags: list[str]  # none unless it is of the latest version
    latest_topology: Topology | None
    hashes: dict[int, str | None]
    warnings: tuple[str, ...] = ()

    @property
    def source_sha256(self) -> str | None:
        return self.hashes.get(self.numbers[-1]) if self.numbers else None

    def ran_on(self, instance: TaskInstance) -> tuple[Revision, ...] | None:
        """None for an instance that ran on the run's version."""
        if instance.ran_on is not UNSET:
            return instance.ran_on
        own = instance.dag_version
        # A clear onto the latest version makes Airflow 3.1 credit that version with every instance of the run.
        was_relabelled = bool(own and own.version_number > 1 and _began_before(instance, own))
        if own and not was_relabelled:
            earlier = [own.version_number] if own.version_number != self.numbers[-1] else []
        else:
            earlier = self.numbers[:-1]
        revisions = tuple(Revision(source_sha256=self.hashes.get(number)) for number in earlier)
        return revisions or ((Revision(),) if was_relabelled else None)


def read_versions(replies: Replies, run: DagRun, instances: Sequence[TaskInstance]) -> RunVersions:
    # In this order, a version that is still the latest afterwards is the one that the tasks were of.
    tasks = read_tasks(replies, run.dag_id)
    topology, dag = None if tasks is None else topology_of(tasks), _latest_dag(replies, run.dag_id)
    if api_of(replies).is_airflow_2:
        return _by_fit(replies, run, instances, tasks, dag)._replace(latest_topology=topology)
    # With a versioned bundle, the run's own list has only the version to which it was last moved.
    versions = [*run.dag_versions, *(each.dag_version for each in instances if each.dag_version)]
    numbers = sorted({each.version_number for each in versions})
    is_latest = dag is not None and [_latest_number(replies, run.dag_id, dag)] == numbers[-1:]
    tags = [tag.name for tag in dag.tags] if dag and is_latest else []
    hashes = {number: _source_hash(replies, run.dag_id, number) for number in numbers}
    return RunVersions(numbers, is_latest, tags, topology, hashes)


def bundle_of(run: DagRun) -> tuple[str | None, str | None]:
    """The name and the commit, if the run has one. That of a DAG's version will not do: Airflow changes it in place."""
    own = max(run.dag_versions, key=lambda each: each.version_number, default=None)
    stand_in = own and own.id and own.id.replace("-", "")  # what Verdag shows for a plain folder
    if not run.bundle_version or run.bundle_version == stand_in:
        return None, None
    return own.bundle_name if own else None, run.bundle_version


def before_a_clear(instances: Sequence[TaskInstance], clears: Sequence[datetime]) -> set[InstanceKey]:
    """A clear can give a run another commit and leave its version, and Airflow keeps no record of the earlier one."""
    last = max(clears, default=None)
    succeeded = (each for each in instances if each.state == TaskState.SUCCESS)
    return {each.key for each in succeeded if last and each.start_date and each.start_date < last}


def _by_fit(
    replies: Replies,
    run: DagRun,
    instances: Sequence[TaskInstance],
    tasks: list[shapes.Task] | None,
    dag: shapes.Dag | None,
) -> RunVersions:
    had = {each.task_id: each.operator for each in instances if each.state != TaskState.REMOVED}
    has = {each.task_id: each.class_ref.class_name if each.class_ref else None for each in tasks or ()}
    # The contract that names today's tag lists today's tasks too, and the gate compares the run's with those.
    is_by_contract = fails_its_schema(_tasks_reply(replies, run.dag_id)) and claimed_revision(run.conf) is None
    if not is_by_contract and (why_not := misfit(had, None if tasks is None else has)):
        return RunVersions([], False, [], None, {}, (why_not,))
    tags = [tag.name for tag in dag.tags] if dag else []
    digest = body_if_shown(replies.get("source.json", CURRENT_SOURCE + segment(run.dag_id)), shapes.SourceDigest)
    source = digest.content_sha256 if digest else None
    warning = (unchecked_warning if is_by_contract else credit_warning)(tagged_revision(tags), source)
    return RunVersions([1], True, tags, None, {1: source}, (warning,))


def _began_before(instance: TaskInstance, version: shapes.DagVersion) -> bool:
    """A rule's skip keeps the dates that it had before a clear, so only a success is asked."""
    began, created = instance.start_date, version.created_at
    return bool(instance.state == "success" and began and created and began < created)


def _latest_dag(replies: Replies, dag_id: str) -> shapes.Dag | None:
    api = api_of(replies)
    ways = [("dag.json", f"{api.dag_path(dag_id)}/details"), ("dag-summary.json", api.dag_path(dag_id))]
    for name, request in ways[api.is_airflow_2 :]:  # whose details add nothing
        if dag := body_if_shown(replies.get(name, request), shapes.Dag):
            if dag.dag_id not in (dag_id, None):
                raise Unreadable(f"The reply to `{request}` is of the DAG `{dag.dag_id}`.")
            return dag
    return None


def _latest_number(replies: Replies, dag_id: str, dag: shapes.Dag) -> int | None:
    if dag.latest_dag_version:
        return dag.latest_dag_version.version_number
    query = f"{api_of(replies).dag_path(dag_id)}/dagVersions?order_by=version_number"
    if withheld(shapes.first_page(replies, "versions", query)):
        return None
    versions = shapes.listing(replies, "versions", query, "dag_versions", shapes.DagVersion, may_grow=True)
    return max((each.version_number for each in versions), default=None)


def _tasks_reply(replies: Replies, dag_id: str) -> Reply:
    return replies.get("tasks.json", f"{api_of(replies).dag_path(dag_id)}/tasks")


def read_tasks(replies: Replies, dag_id: str) -> list[shapes.Task] | None:
    """Of the DAG's latest version. None if they are not shown."""
    reply = _tasks_reply(replies, dag_id)
    listed = None if fails_its_schema(reply) else body_if_shown(reply, shapes.TaskList)
    if listed is None:
        return None
    tasks = listed.tasks
    if listed.total_entries not in (len(tasks), None):  # this list has no pages, so it needs no total
        raise Unreadable(f"The list `{reply.request}` is short.")
    return tasks


def topology_of(tasks: Sequence[shapes.Task]) -> Topology:
    parents: dict[str, list[str]] = {}
    for task in tasks:
        for child in task.downstream_task_ids or ():
            parents.setdefault(child, []).append(task.task_id)
    # Every teardown has this rule. The API does not show `on_failure_fail_dagrun`.
    teardowns = {task.task_id for task in tasks if task.trigger_rule == TriggerRule.ALL_DONE_SETUP_SUCCESS}
    setups = _likely_setups(parents, teardowns)
    return Topology(
        TaskShape(
            task.task_id,
            tuple(sorted(parents.get(task.task_id, ()))),
            task.trigger_rule or TriggerRule.ALL_SUCCESS.value,
            mapped=bool(task.is_mapped),
            may_fail=task.task_id in teardowns,
            is_setup=task.task_id in setups if task.is_setup is UNSET else task.is_setup,
        )
        for task in tasks
    )


def _likely_setups(parents: dict[str, list[str]], teardowns: set[str]) -> set[str]:
    """Airflow does not show them. A setup is a parent of a teardown, above another of its parents and below none."""
    candidates = sorted({each for teardown in teardowns for each in parents.get(teardown, ())})
    bit = {task_id: 1 << place for place, task_id in enumerate(candidates)}  # sets of them are bits of an integer
    above: dict[str, int] = {}
    with suppress(CycleError):
        for task_id in TopologicalSorter(parents if bit else {}).static_order():
            above[task_id] = reduce(or_, (above[each] | bit.get(each, 0) for each in parents.get(task_id, ())), 0)
    setups: set[str] = set()
    for own in (parents.get(teardown, []) for teardown in teardowns if above):
        among, over_any = sum(map(bit.__getitem__, set(own))), reduce(or_, map(above.__getitem__, own), 0)
        setups.update(each for each in own if bit[each] & over_any and not above[each] & among)
    return setups


def _source_hash(replies: Replies, dag_id: str, number: int) -> str | None:
    name, request = f"source-{number}.json", f"{SOURCES}{segment(dag_id)}?version_number={number}"
    digest = body_if_shown(replies.get(name, request), shapes.SourceDigest) if replies.offers(name) else None
    is_own = digest and digest.dag_id in (dag_id, UNSET) and digest.version_number in (number, UNSET)
    return digest.content_sha256 if digest and is_own else None
