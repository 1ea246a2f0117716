"""A stored run with all that is needed to show it."""

import hashlib
from datetime import UTC, datetime
from typing import NamedTuple

from sqlalchemy import Connection

from verdag import gate
from verdag.core.model.evidence import Evidence, Verdict
from verdag.core.model.instances import Instance
from verdag.core.model.policies import INSTANCE_HOOK
from verdag.core.model.runs import Run
from verdag.core.model.spec import DagSpec
from verdag.core.model.states import RUN_ENDED, RunState
from verdag.core.model.versions import Version
from verdag.core.planner import Graph
from verdag.core.planner.concurrency import Usage
from verdag.engine.dagruns.facts import facts_of
from verdag.engine.dagruns.listeners import awaited_until
from verdag.engine.scheduler.depends_on_past import held_by_past
from verdag.engine.scheduler.lease import is_living
from verdag.engine.store import admission, dag_bundles, dags, listeners, owners, triggerers
from verdag.engine.store.database import Store
from verdag.engine.store.instances import read_instances
from verdag.reports.explain import Explanation, Surroundings, clock_time


class StoredRun(NamedTuple):
    run: Run
    version: Version
    instances: list[Instance]
    around: Surroundings

    def explanation(self) -> Explanation:
        return Explanation(self.version.spec, self.instances, self.around)

    def fingerprint(self) -> str:
        return _fingerprint(self.run, self.version.spec, self.around)

    def verdict(self) -> Verdict:
        version = self.version
        return gate.verdict_of(version.spec, version.contract, self.run, self.instances, version.code.bundle)

    def evidence(self) -> Evidence:
        version = self.version
        return gate.judged_evidence(version.spec, version.contract, self.run, self.instances, version.code.bundle)


def read_stored_run(store: Store, tx: Connection, run: Run) -> StoredRun:
    version = store.version(tx, run.version_key)
    return StoredRun(run, version, read_instances(tx, run.key), _surroundings(store, tx, run, version))


def read_fingerprint(store: Store, tx: Connection, run: Run) -> str:
    """It changes whenever the stored run does, and reads no instance."""
    version = store.version(tx, run.version_key)
    return _fingerprint(run, version.spec, _surroundings(store, tx, run, version))


def _fingerprint(run: Run, spec: DagSpec, around: Surroundings) -> str:
    # Of what other runs hold, only what keeps one of these tasks waiting counts.
    limits = around.usage and [around.usage.limit_on(spec.dag_id, task) for task in spec.tasks]
    if around.usage and INSTANCE_HOOK in spec.about.policies:  # any pool may be the one
        limits = [repr((sorted(around.usage.pools.items()), sorted(around.usage.slots.items()), limits))]
    facts = run.uid, run.revision, around._replace(usage=None), limits
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:20]


def _surroundings(store: Store, tx: Connection, run: Run, version: Version) -> Surroundings:
    return _hindrances(store, tx, run, version)._replace(facts=tuple(facts_of(store, tx, run)))


def _hindrances(store: Store, tx: Connection, run: Run, version: Version) -> Surroundings:
    if run.state in RUN_ENDED:
        return Surroundings()
    if run.standalone:
        if is_living(tx, store.settings.home, run.owner):
            return Surroundings(_listeners_awaited(tx, run, version))
        return Surroundings(f"`verdag run PATH --resume {run.run_id}`", abandoned=True)
    usage = Usage(admission.pool_sizes(tx), admission.holdings(tx))
    return Surroundings(
        _served_run_waits_for(store, tx, run) or _listeners_awaited(tx, run, version),
        held_by_past(tx, run, Graph(version.spec)),
        usage,
        without_triggerer=triggerers.without_triggerer(tx, run.key),
    )


def _listeners_awaited(tx: Connection, run: Run, version: Version) -> str | None:
    until = awaited_until(run, version.spec)
    is_waiting = until > datetime.now(UTC) and listeners.runs_being_told(tx, [run.key])
    return f"the listeners of its start, until {clock_time(until)} at most" if is_waiting else None


def _served_run_waits_for(store: Store, tx: Connection, run: Run) -> str | None:
    if (dag := dags.find_dag(tx, run.dag_id)) and dag.is_paused:
        return f"the DAG to be unpaused: `verdag dags unpause {run.dag_id}`"
    servers = (owner for owner in owners.read_owners(tx) if owner.serves)
    if not any(is_living(tx, store.settings.home, server.id) for server in servers):
        return "a scheduler: no `verdag serve` is running"
    if run.state != RunState.QUEUED:
        return None
    for line in admission.run_queues(tx):
        if (line.dag_id, line.backfill_id) != (run.dag_id, run.backfill_id):
            continue
        if line.paused:
            return f"the backfill {run.backfill_id} to be unpaused"
        if line.is_stale and admission.waits_for_file(tx, line, run.key):
            if dag and (bundle := dag_bundles.find_bundle(tx, dag.bundle)) and not bundle.is_active:
                return f"the bundle `{dag.bundle}` of its DAG, which is no longer served"
            return "the file of its DAG, which is gone or broken: see `verdag dags list-import-errors`"
        if run.logical_date and run.logical_date > max(run.run_after, datetime.now(UTC)):
            return f"its logical date, {clock_time(run.logical_date)}"
        if line.running >= line.limit:
            return f"room under max_active_runs={line.limit}"
    return f"its run to start, at {clock_time(run.run_after)}"
