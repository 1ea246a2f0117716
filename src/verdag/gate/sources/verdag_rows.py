"""Derives evidence from the rows of a run on Verdag's own engine."""

import shlex

from msgspec import Struct

from verdag.core.model.evidence import Outline, stored_evidence
from verdag.core.model.instances import Instance
from verdag.core.model.observation import Observation, RunOrigin
from verdag.core.model.runs import Run
from verdag.gate.sources.replies import Replies, Unreadable, decoded
from verdag.gate.sources.source import Source


class RunRows(Struct, frozen=True, kw_only=True):
    """A run's rows, from one transaction."""

    run: Run
    outline: Outline
    instances: list[Instance]


class RowsSource(Source):
    kind = "verdag"

    @staticmethod
    def run_state(replies: Replies, dag_id: str, run_id: str) -> str:
        return replies.get("state.txt", shlex.join(["state", dag_id, run_id])).text

    @staticmethod
    def derive(replies: Replies, dag_id: str, run_id: str) -> Observation:
        rows = rows_in(replies, dag_id, run_id)
        run = rows.run
        if (run.dag_id, run.run_id) != (dag_id, run_id):
            raise Unreadable(f"The rows for `{run_id}` of `{dag_id}` are of `{run.run_id}` of `{run.dag_id}`.")
        trigger = RunOrigin(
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


def rows_in(replies: Replies, dag_id: str, run_id: str) -> RunRows:
    reply = replies.get("rows.json", shlex.join(["rows", dag_id, run_id]))
    return decoded(reply.body, RunRows, reply.request)
