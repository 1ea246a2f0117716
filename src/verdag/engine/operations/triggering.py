"""Runs that a person, or another DAG's task, asks for."""

from msgspec.structs import replace

from verdag.core.model.runs import Run
from verdag.engine.dagruns import RunRequest, create_run
from verdag.engine.operations.operation import Operation
from verdag.engine.store import dags


def trigger(op: Operation, dag_id: str, wanted: RunRequest) -> Run:
    """Queues a run of the latest version. Raises `Conflict` if its id or logical date is taken."""
    dag = dags.get_runnable_dag(op.tx, dag_id, lock=True)  # so that its latest version is not dropped meanwhile
    spec = op.store.version(op.tx, dag.version_key).spec
    wanted = replace(wanted, run_id=wanted.run_id or None, user=op.user)
    run = create_run(op.store, op.tx, spec, dag.version_key, wanted, op.now)
    op.record("trigger_dag_run", run, triggered_by=run.triggered_by)
    return run
