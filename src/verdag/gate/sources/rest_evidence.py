"""Derives a run's evidence from the replies of Airflow's REST API."""

from http import HTTPStatus

from msgspec import UNSET

from verdag.core.model.evidence import Evidence, TaskEvidence, claimed_revision, map_lengths, revision_in, timestamp
from verdag.core.model.observation import Observation, RunOrigin
from verdag.core.model.revisions import tagged_revision
from verdag.core.model.spec import TriggerRule
from verdag.core.model.states import RUN_ENDED
from verdag.core.model.topology import TaskShape, Topology
from verdag.gate.sources import rest_shapes as shapes
from verdag.gate.sources.replies import Replies, Unreadable
from verdag.gate.sources.rest_audit_log import AuditLog, read_audit_log
from verdag.gate.sources.rest_shapes import DagRun, TaskInstance, body_if_shown, body_of, dag_path, run_path, withheld

SOURCES = "/api/v2/dagSources/"
_NO_AUDIT_LOG = "Airflow did not show its audit log, so a person's mark may have gone unseen."


def derive(replies: Replies, dag_id: str, run_id: str) -> Observation:
    run = read_run(replies, dag_id, run_id)
    tag, topology = _latest_version_if_run_of_it(replies, run)
    source = _source_hash(replies, run)
    instances = read_instances(replies, run)
    log = read_audit_log(replies, dag_id, run_id)
    # Pages are not one snapshot, and a clear may come between two of them.
    moved = run.state in RUN_ENDED and (
        read_instances(replies, run, "instances-again") != instances
        or read_run(replies, dag_id, run_id, "run-again") != run
    )
    rows = [_row(instance, log or AuditLog(())) for instance in instances]
    evidence = Evidence(
        dag_id=run.dag_id,
        run_id=run.dag_run_id,
        graph_revision=tag or claimed_revision(run.conf),
        source_sha256=source,
        conf=revision_in(run.conf),
        run_state=run.state,
        marked_by=log.run_marked_by(run) if log else None,
        complete=run.state in RUN_ENDED and not moved,
        tasks=rows,
        map_lengths=map_lengths(rows, topology, log.lengths if log else {}),
    )
    return Observation(
        evidence=evidence,
        topology=topology,
        trigger=_trigger(run),
        conf=run.conf or {},
        problems=("The run changed while it was read.",) if moved else (),
        warnings=() if log else (_NO_AUDIT_LOG,),
    )


def read_run(replies: Replies, dag_id: str, run_id: str, name: str = "run") -> DagRun:
    reply = replies.get(f"{name}.json", run_path(dag_id, run_id))
    if reply.status == HTTPStatus.NOT_FOUND:
        raise Unreadable(f"Airflow has no run `{run_id}` of `{dag_id}`.", "Check both ids and the URL.")
    run = body_of(reply, DagRun)
    if (run.dag_id, run.dag_run_id) != (dag_id, run_id):
        raise Unreadable(f"The reply for `{run_id}` of `{dag_id}` is of `{run.dag_run_id}` of `{run.dag_id}`.")
    return run


def read_instances(replies: Replies, run: DagRun, name: str = "instances") -> list[TaskInstance]:
    query = f"{run_path(run.dag_id, run.dag_run_id)}/taskInstances?order_by=id"
    instances = list(shapes.listing(replies, name, query, "task_instances", TaskInstance))
    for each in instances:
        if each.dag_id not in (run.dag_id, None) or each.dag_run_id not in (run.dag_run_id, None):
            raise Unreadable(f"`{each.task_id}` is of another run: `{each.dag_run_id}` of `{each.dag_id}`.")
    return sorted(instances, key=lambda each: (each.task_id, each.map_index))


def _latest_version_if_run_of_it(replies: Replies, run: DagRun) -> tuple[str | None, Topology | None]:
    """The tag and the tasks that Airflow shows are those of the latest version, whichever the run had."""
    # In this order, a version that is still the latest afterwards is the one that the tasks were of.
    topology = _latest_topology(replies, run.dag_id)
    dag = _latest_dag(replies, run.dag_id)
    if dag is None or {each.version_number for each in run.dag_versions} != {_latest_number(replies, run.dag_id, dag)}:
        return None, None
    return tagged_revision(tag.name for tag in dag.tags), topology


def _latest_dag(replies: Replies, dag_id: str) -> shapes.Dag | None:
    for name, request in (("dag.json", f"{dag_path(dag_id)}/details"), ("dag-summary.json", dag_path(dag_id))):
        if dag := body_if_shown(replies.get(name, request), shapes.Dag):
            if dag.dag_id not in (dag_id, None):
                raise Unreadable(f"The reply to `{request}` is of the DAG `{dag.dag_id}`.")
            return dag
    return None


def _latest_number(replies: Replies, dag_id: str, dag: shapes.Dag) -> int | None:
    if dag.latest_dag_version:
        return dag.latest_dag_version.version_number
    query = f"{dag_path(dag_id)}/dagVersions?order_by=version_number"
    if withheld(shapes.first_page(replies, "versions", query)):
        return None
    versions = shapes.listing(replies, "versions", query, "dag_versions", shapes.DagVersion, may_grow=True)
    return max((each.version_number for each in versions), default=None)


def _latest_topology(replies: Replies, dag_id: str) -> Topology | None:
    reply = replies.get("tasks.json", f"{dag_path(dag_id)}/tasks")
    listed = body_if_shown(reply, shapes.TaskList)
    if listed is None:
        return None
    tasks = listed.tasks
    if listed.total_entries not in (len(tasks), None):  # this list has no pages, so it needs no total
        raise Unreadable(f"The list `{reply.request}` is short.")
    parents: dict[str, list[str]] = {}
    for task in tasks:
        for child in task.downstream_task_ids or ():
            parents.setdefault(child, []).append(task.task_id)
    return Topology(
        TaskShape(
            task.task_id,
            tuple(sorted(parents.get(task.task_id, ()))),
            task.trigger_rule or TriggerRule.ALL_SUCCESS.value,
            mapped=bool(task.is_mapped),
            # Every teardown has this rule. The API does not show `on_failure_fail_dagrun`.
            may_fail=task.trigger_rule == TriggerRule.ALL_DONE_SETUP_SUCCESS,
        )
        for task in tasks
    )


def _source_hash(replies: Replies, run: DagRun) -> str | None:
    """None unless every version that the run's tasks had is of one and the same source."""
    hashes = set()
    for number in sorted({version.version_number for version in run.dag_versions}):
        request = f"{SOURCES}{shapes.segment(run.dag_id)}?version_number={number}"
        digest = body_if_shown(replies.get(f"source-{number}.json", request), shapes.SourceDigest)
        own = digest and digest.dag_id in (run.dag_id, UNSET) and digest.version_number in (number, UNSET)
        hashes.add(digest.content_sha256 if digest and own else None)
    return hashes.pop() if len(hashes) == 1 else None


def _row(instance: TaskInstance, log: AuditLog) -> TaskEvidence:
    person = log.marked_by(instance)
    return TaskEvidence(
        task_id=instance.task_id,
        map_index=instance.map_index,
        state=instance.state,
        try_number=instance.try_number,
        start_date=timestamp(instance.start_date),
        end_date=timestamp(instance.end_date),
        reason=person and f"marked by {person}",
        marked_by=person or UNSET,
    )


def _trigger(run: DagRun) -> RunOrigin:
    return RunOrigin(
        run_type=run.run_type,
        triggered_by=run.triggered_by,
        user=run.triggering_user_name,
        logical_date=run.logical_date,
        data_interval_start=run.data_interval_start,
        data_interval_end=run.data_interval_end,
        start_date=run.start_date,
        end_date=run.end_date,
    )
