"""Task instances and their earlier tries. Every write of a state is guarded."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, bindparam, delete, insert, select, update

from verdag.core.model.changes import Change
from verdag.core.model.instances import Instance, InstanceKey
from verdag.core.model.spec import DagSpec, TaskSpec
from verdag.core.model.states import TaskState
from verdag.engine.store import dialects
from verdag.engine.store.tables.runs import task_instance, task_try
from verdag.engine.store.tables.task_data import xcom

_FIELDS = Instance.__struct_fields__
INSTANCE_COLUMNS = [task_instance.c[name] for name in _FIELDS]
_TRY_FIELDS = [name for name in _FIELDS if name in task_try.c]
_BLANK = Instance(task_id="")

_OF_RUN = select(*INSTANCE_COLUMNS).where(task_instance.c.run_key == bindparam("of_run"))
_GUARDED = update(task_instance).where(
    task_instance.c.run_key == bindparam("of_run"),
    task_instance.c.task_id == bindparam("of_task"),
    task_instance.c.map_index == bindparam("of_index"),
    task_instance.c.state == bindparam("was_state"),
    # The state alone would let one attempt's report end the next attempt.
    task_instance.c.token.is_not_distinct_from(bindparam("was_token")),
)


def as_instance(row: Sequence[Any]) -> Instance:
    """From a row that begins with `INSTANCE_COLUMNS`."""
    return Instance(**dict(zip(_FIELDS, row, strict=False)))


def read_instances(tx: Connection, run_key: int, task_ids: Collection[str] | None = None) -> list[Instance]:
    query = _OF_RUN if task_ids is None else _OF_RUN.where(task_instance.c.task_id.in_(task_ids))
    return sorted(map(as_instance, tx.execute(query, {"of_run": run_key})), key=lambda instance: instance.key)


def columns_from_spec(spec: DagSpec, task: TaskSpec) -> dict[str, Any]:
    about = spec.about_task(task.task_id)
    return {
        "pool": task.pool,
        "pool_slots": task.pool_slots,
        "queue": task.queue,
        "operator": about.operator,
        "operator_class": about.classpath and about.classpath.rpartition(".")[2],
        "display_name": about.display_name,
    }


def add_instances(
    tx: Connection,
    run_key: int,
    spec: DagSpec,
    instances: Sequence[Instance],
    now: datetime,
    claimant: str | None = None,
) -> None:
    if not instances:
        return
    wanted = {instance.task_id for instance in instances}
    shared = {task.task_id: columns_from_spec(spec, task) for task in spec.tasks if task.task_id in wanted}
    # Most columns of a new instance are blank, and leaving them out is several times faster.
    always = {"task_id", "map_index", "state", "try_number", "max_tries"}
    names = [name for name in _FIELDS if name in always or _differs(instances, name)]
    rows = [{"run_key": run_key, **shared[each.task_id], **_values(each, names, now)} for each in instances]
    if claimant and "token" in names:
        for row, instance in zip(rows, instances, strict=True):
            row["claimed_by"] = _claim_on(instance, claimant)
    tx.execute(insert(task_instance), rows)


def save_changes(
    tx: Connection, run_key: int, changes: Iterable[Change], now: datetime, claimant: str | None = None
) -> bool:
    """Whether every row still had the state and token that its change began from. If not, roll back."""
    batches: defaultdict[frozenset[str], list[dict[str, Any]]] = defaultdict(list)
    for change in changes:
        instance = change.instance
        row = _values(instance, change.fields, now)
        if "mutation" in change.fields and (mutation := instance.mutation):
            row.update(pool=mutation.pool, pool_slots=mutation.pool_slots, queue=mutation.queue)
        if instance.token != change.was_token:
            row.update(claimed_by=_claim_on(instance, claimant), heartbeat_at=None)
        row.update(
            of_run=run_key,
            of_task=instance.task_id,
            of_index=instance.map_index,
            was_state=change.was_state,
            was_token=change.was_token,
        )
        batches[frozenset(row)].append(row)
    return all(tx.execute(_GUARDED, rows).rowcount == len(rows) for rows in batches.values())


def delete_instances(tx: Connection, run_key: int, keys: Collection[InstanceKey]) -> None:
    """For the unexpanded instance of a mapped task, when its indexes take its place."""
    _delete_of_instances(tx, task_instance, run_key, keys)


def delete_xcoms(tx: Connection, run_key: int, keys: Collection[InstanceKey]) -> None:
    """So that an attempt does not see what an earlier one left."""
    _delete_of_instances(tx, xcom, run_key, keys)


def archive_tries(tx: Connection, run_key: int, version_key: int, tries: Sequence[Instance], now: datetime) -> None:
    """Keeps each instance's latest try, if it had one. A try that is archived already stays as it was."""
    rows = [
        {"run_key": run_key, **_values(instance, _TRY_FIELDS, now), "version_key": instance.version_key or version_key}
        for instance in tries
        if instance.try_number > 0 and instance.state != TaskState.NONE
    ]
    if rows:
        tx.execute(dialects.insert_into(tx, task_try).on_conflict_do_nothing(), rows)


def read_tries(tx: Connection, run_key: int, task_id: str, map_index: int) -> list[Instance]:
    """The archived tries, oldest first."""
    query = select(*(task_try.c[name] for name in _TRY_FIELDS)).where(
        task_try.c.run_key == run_key, task_try.c.task_id == task_id, task_try.c.map_index == map_index
    )
    rows = tx.execute(query.order_by(task_try.c.try_number))
    return [Instance(**dict(zip(_TRY_FIELDS, row, strict=True))) for row in rows]


def _values(instance: Instance, names: Collection[str], now: datetime) -> dict[str, Any]:
    values = {name: getattr(instance, name) for name in names}
    values["updated_at"] = now
    if "end_date" in values:
        start, end = instance.start_date, instance.end_date
        values["duration"] = (end - start).total_seconds() if start and end else None
    return values


def _claim_on(instance: Instance, claimant: str | None) -> str | None:
    return claimant if instance.state == TaskState.QUEUED else None


def _differs(instances: Sequence[Instance], name: str) -> bool:
    blank = getattr(_BLANK, name)
    return any(getattr(instance, name) != blank for instance in instances)


def _delete_of_instances(tx: Connection, table: Any, run_key: int, keys: Collection[InstanceKey]) -> None:
    if keys:
        statement = delete(table).where(
            table.c.run_key == run_key, table.c.task_id == bindparam("task"), table.c.map_index == bindparam("index")
        )
        tx.execute(statement, [{"task": task_id, "index": map_index} for task_id, map_index in keys])
