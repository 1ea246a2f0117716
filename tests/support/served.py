"""A server's scheduler, with its schedules, assets and backfills, on a made-up clock and executor."""

from sqlalchemy import select

from tests.support.engine import Engine
from verdag.core.model.runs import Code
from verdag.engine import operations
from verdag.engine.code import registration
from verdag.engine.server.scheduler_extension import ServerExtension
from verdag.engine.store import dags, runs
from verdag.engine.store.tables.runs import dag_run


def runs_of(store, dag_id):
    """Oldest first."""
    with store.read() as tx:
        rows = tx.execute(select(*runs.RUN_COLUMNS).where(dag_run.c.dag_id == dag_id).order_by(dag_run.c.key))
        return list(map(runs.as_run, rows))


class Served(Engine):
    def __init__(self, store, **options):
        super().__init__(store, extension=ServerExtension(store), **options)

    def register(self, spec, contract=None, *, paused=False):
        with self.store.write() as tx:
            code = Code("/dags", f"{spec.dag_id}.py")
            registered = registration.register(tx, spec, code, self.clock(), file=code.file, contract=contract)
        if not paused:
            self.pause(spec.dag_id, False)
        return registered.version_key

    def pause(self, dag_id, paused=True):
        with self.operation() as op:
            operations.set_paused(op, dag_id, paused)
        self.settle()

    def operation(self):
        return operations.begin(self.store, "someone", self.clock())

    def dag(self, dag_id="dag"):
        with self.store.read() as tx:
            return dags.get_dag(tx, dag_id)

    def runs(self, dag_id="dag"):
        return runs_of(self.store, dag_id)

    def finish_runs(self, dag_id="dag", **ends):
        """Including those that start because others end."""
        while running := [run for run in self.runs(dag_id) if self.live(run)]:
            self.finish(running[0], **ends)
