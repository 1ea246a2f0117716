"""Derives evidence from the rows of a run on Verdag's own engine."""

import shlex
from collections.abc import Iterable

import msgspec
from msgspec.structs import replace

from verdag.core.model.dag_bundles import BundleVersion
from verdag.core.model.instances import Instance
from verdag.core.model.observation import Observation
from verdag.core.model.runs import Run
from verdag.core.model.spec import DagSpec
from verdag.core.model.spec_format import graph_revision
from verdag.gate.engine_runs import Outline, observed
from verdag.gate.sources.replies import Replies, Unreadable, decoded
from verdag.gate.sources.rows_format import RunRows
from verdag.gate.sources.source import Source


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
        return observed(msgspec.convert(rows.outline, Outline, from_attributes=True), run, rows.instances)


def rows_json(spec: DagSpec, run: Run, instances: Iterable[Instance], bundle: BundleVersion | None = None) -> bytes:
    outline = Outline.of(spec, graph_revision(spec), bundle)
    shown = [replace(each, token=None, deferral=None, resumption=None) for each in instances]
    rows = msgspec.convert({"run": run, "outline": outline, "instances": shown}, RunRows, from_attributes=True)
    return msgspec.json.encode(rows)


def rows_in(replies: Replies, dag_id: str, run_id: str) -> RunRows:
    reply = replies.get("rows.json", shlex.join(["rows", dag_id, run_id]))
    return decoded(reply.body, RunRows, reply.request)
