"""Verdag's own store as a source of evidence."""

import platform
import shlex
from collections.abc import Iterator
from datetime import datetime
from importlib import metadata
from typing import TYPE_CHECKING

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from verdag.collect.replies import Replies, Reply, Unreadable, decoded
from verdag.collect.source import Reading, Source, TryLog, Versions
from verdag.model import limits
from verdag.model.contract import Contract
from verdag.model.errors import NotFound, StoreUnavailable, Unsupported, VerdagError
from verdag.model.evidence import Outline, stored_evidence
from verdag.model.instances import Instance
from verdag.model.observation import Observation, Trigger
from verdag.model.runs import LATEST, Run
from verdag.settings import Settings

if TYPE_CHECKING:
    from verdag.store.database import Store


class _Snapshot(Struct, frozen=True, kw_only=True):
    """A run's rows, from one transaction."""

    run: Run
    outline: Outline
    instances: list[Instance]


class StoreSource(Source):
    """The store's modules are imported on use: a bundle is checked without SQLAlchemy."""

    kind = "verdag"

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._opened: Store | None = None
        self.address = "Verdag's store"

    @property
    def _store(self) -> "Store":
        from verdag.store.database import Store

        self._opened = self._opened or Store.open(self._settings)
        return self._opened

    def close(self) -> None:
        if self._opened:
            self._opened.engine.dispose()

    @staticmethod
    def run_state(replies: Replies, dag_id: str, run_id: str) -> str:
        return replies.get("state.txt", shlex.join(["state", dag_id, run_id])).text

    @staticmethod
    def derive(replies: Replies, dag_id: str, run_id: str) -> Observation:
        rows = _snapshot_in(replies, dag_id, run_id)
        run = rows.run
        if (run.dag_id, run.run_id) != (dag_id, run_id):
            raise Unreadable(f"The rows for `{run_id}` of `{dag_id}` are of `{run.run_id}` of `{run.dag_id}`.")
        trigger = Trigger(
            run_type=run.run_type.value,
            triggered_by=run.triggered_by,
            user=run.triggering_user,
            logical_date=run.logical_date,
            data_interval_start=run.data_interval_start,
            data_interval_end=run.data_interval_end,
            start_date=run.start_date,
            end_date=run.end_date,
        )
        evidence, topology = stored_evidence(rows.outline, run, rows.instances)
        return Observation(evidence=evidence, topology=topology, trigger=trigger, conf=run.conf)

    def fetch(self, request: str) -> Reply:
        from verdag.store import instances, runs

        what, dag_id, run_id = shlex.split(request)
        try:
            with self._store.read() as tx:
                run = runs.get_run(tx, dag_id, run_id)
                if what == "state":
                    return Reply(request, 0, run.state.encode())
                version, rows = self._store.version(tx, run.version_key), instances.read_instances(tx, run.key)
        except VerdagError as error:
            return Reply.none(request, str(error))
        snapshot = _Snapshot(
            run=run,
            outline=Outline.of(version.spec, version.graph_revision),
            # A token lets its holder report for the task, and a trigger's arguments may hold anything.
            instances=[replace(row, token=None, deferral=None, resumption=None) for row in rows],
        )
        return Reply(request, 0, msgspec.json.encode(snapshot))

    def resolved(self, dag_id: str, run_id: str) -> str:
        from verdag.store import runs

        if run_id != LATEST:
            return run_id
        try:
            with self._store.read() as tx:
                return runs.get_run(tx, dag_id, run_id).run_id
        except (NotFound, StoreUnavailable):
            return run_id  # reading it will say why

    def contract(self, dag_id: str, run_id: str) -> Contract | None:
        from verdag.store import runs

        try:
            with self._store.read() as tx:
                return self._store.version(tx, runs.get_run(tx, dag_id, run_id).version_key).contract
        except (NotFound, Unsupported):
            return None  # as above

    def green_runs(self, dag_id: str | None, since: datetime | None) -> list[tuple[str, str]]:
        from verdag.store import history, runs

        with self._store.read() as tx:
            if dag_id is not None:
                runs.get_run(tx, dag_id, LATEST)  # a mistyped id must not pass for a clean history
            return history.green_runs(tx, dag_id, since)

    def versions(self) -> Versions:
        """Of this installation. The store does not record which executor had a run."""
        installed = {each.name: each.version for each in metadata.distributions() if each.name}
        dialect = self._opened.engine.dialect if self._opened else None
        return Versions(
            airflow=installed.get("apache-airflow"),
            python=platform.python_version(),
            providers={name: installed[name] for name in sorted(installed) if "airflow-providers" in name},
            database=f"{dialect.name} {'.'.join(map(str, dialect.server_version_info or ()))}" if dialect else None,
        )

    def logs(self, reading: Reading) -> Iterator[TryLog]:
        from verdag.store.logs import read_log

        if not reading.seen.evidence.tasks:
            return
        rows = _snapshot_in(reading.replies, reading.dag_id, reading.run_id)
        for row in rows.instances:
            for number in range(1, row.try_number + 1):
                place = (rows.run.uid, row.task_id, row.map_index, number)
                text, _ = read_log(self._store, *place, 0, limits.LOG_BYTES)
                if text or row.hostname:  # an empty task counts a try, and has neither
                    yield TryLog(row.task_id, row.map_index, number, text or None)


def _snapshot_in(replies: Replies, dag_id: str, run_id: str) -> _Snapshot:
    reply = replies.get("rows.json", shlex.join(["rows", dag_id, run_id]))
    return decoded(reply.body, _Snapshot, reply.request)
