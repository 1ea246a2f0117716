"""Airflow's command line as a source of evidence.

It shows no version, try number, mark or topology. The DAG's tags are those of today, so on Airflow 3 a run's revision
can only come from its conf. On Airflow 2, a run whose tasks fit today's is credited with the tag, as through the API.
"""

import json
import os
import re
import shlex
import signal
import subprocess
import tempfile
from contextlib import suppress
from datetime import UTC, datetime
from functools import cached_property
from typing import Annotated, Any

from msgspec import Meta, Struct

from verdag.core.model import limits
from verdag.core.model.errors import InvalidInput
from verdag.core.model.evidence import Evidence, TaskEvidence, claimed_revision, map_lengths, revision_in
from verdag.core.model.observation import Observation, RunOrigin
from verdag.core.model.revisions import REVISION_TAG, rival_revisions, tagged_revision
from verdag.core.model.states import RUN_ENDED, RunState, TaskState
from verdag.gate.redaction import redacted_command, redacted_reply, secrets_in_command
from verdag.gate.sources import cli_runs
from verdag.gate.sources.cli_output import json_in, lines_of, moment_in, request_for
from verdag.gate.sources.replies import Replies, Reply, Unreadable
from verdag.gate.sources.source import Airflow, Versions
from verdag.gate.sources.unversioned import credit_warning, misfit

_TAG = re.compile(rf"{REVISION_TAG}[^'\"]*")  # in JSON, or in the text of a Python dictionary inside it
_TASK_ID = re.compile(r"[\w.-]+")  # a line of its own, unlike a warning's
_SAME_FOR_EACH_RUN = ("dags details ", "dags list-runs ", "tasks list ")
_UNSEEN = "Airflow's command line shows no marks, clears or versions, so a person's doing would go unseen."
_NO_TAGS = "Airflow's command line did not show the DAG's tags, so a second revision tag would go unseen."


class _Row(Struct, kw_only=True):
    """Every value is a string, and an absent one is empty."""

    dag_id: str
    task_id: str
    state: str | None
    logical_date: str | None = None
    execution_date: str | None = None  # its name on Airflow 2
    start_date: str | None = None
    end_date: str | None = None
    map_index: Annotated[str, Meta(pattern=r"^(-1|[0-9]{0,9})$")] = ""


class _Dag(Struct):
    dag_id: str


class CliSource(Airflow):
    kind = "airflow-cli"

    def __init__(self, command: str, timeout: float) -> None:
        remedy = """Write it like --airflow-cli "docker exec af airflow"."""
        try:
            self._command = shlex.split(command)
        except ValueError as error:
            raise InvalidInput(f"--airflow-cli cannot be split into words: {error}.", remedy) from None
        if not self._command:
            raise InvalidInput("--airflow-cli is empty.", remedy)
        self._timeout = timeout
        self._answered: dict[str, Reply] = {}
        self.address = shlex.join(redacted_command(self._command))

    def secrets(self) -> list[str]:
        return secrets_in_command(self._command)

    @staticmethod
    def run_state(replies: Replies, dag_id: str, run_id: str) -> str:
        return cli_runs.state_and_conf(replies, dag_id, run_id, "run-state.txt")[0]

    @staticmethod
    def derive(replies: Replies, dag_id: str, run_id: str) -> Observation:
        state, conf = before = cli_runs.state_and_conf(replies, dag_id, run_id, "run-state.txt")
        request = request_for("tasks states-for-dag-run", [dag_id, run_id], "-o", "json")
        found = json_in(replies.get("task-states.txt", request), list[_Row])
        if stranger := next((row.dag_id for row in found if row.dag_id != dag_id), None):
            raise Unreadable(f"The tasks that were listed for `{dag_id}` are of the DAG `{stranger}`.")
        # The list is one query, so only the run's state can have moved against it.
        moved = state in RUN_ENDED and cli_runs.state_and_conf(replies, dag_id, run_id, "run-state-again.txt") != before
        rows = sorted(map(_task, found), key=lambda row: (row.task_id, row.map_index))
        tags, tagged, warnings = _revision_tags(replies, dag_id), None, [_UNSEEN]
        if tags is None:
            warnings.append(_NO_TAGS)
        elif tags and cli_runs.is_airflow_2(replies):
            had = dict.fromkeys(row.task_id for row in rows if row.state != TaskState.REMOVED)
            why_not = misfit(had, _current_tasks(replies, dag_id))
            tagged = None if why_not else tagged_revision(tags)
            warnings.append(why_not or credit_warning(tagged, None))
        evidence = Evidence(
            dag_id=dag_id,
            run_id=run_id,
            graph_revision=tagged or claimed_revision(conf),
            revision_tags=rival_revisions(tags or ()),
            conf=revision_in(conf),
            run_state=state,
            complete=state in RUN_ENDED and not moved,
            tasks=rows,
            map_lengths=map_lengths(rows, None, {}),
        )
        trigger = RunOrigin(
            logical_date=moment_in(found[0].logical_date or found[0].execution_date) if found else None,
            start_date=min(filter(None, (moment_in(row.start_date) for row in found)), default=None),
            end_date=max(filter(None, (moment_in(row.end_date) for row in found)), default=None),
        )
        problems = ("The run changed while it was read.",) if moved else ()
        return Observation(evidence=evidence, trigger=trigger, conf=conf, problems=problems, warnings=(*warnings,))

    def newest_run(self, dag_id: str) -> str | None:
        return cli_runs.newest_run(Replies(self.fetch), dag_id)

    def run_at(self, dag_id: str, logical_date: datetime) -> str | None:
        return cli_runs.run_at(Replies(self.fetch), dag_id, logical_date)

    def fetch(self, request: str) -> Reply:
        return self._once(request) if request == cli_runs.VERSION else self._run(request)

    def _once(self, request: str) -> Reply:
        reply = self._answered.get(request) or self._run(request)
        return self._answered.setdefault(request, reply) if reply.status == 0 else reply

    def _run(self, request: str) -> Reply:
        # Files, since a pipe stays open for as long as anything that the command started lives.
        with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
            try:
                process = subprocess.Popen(
                    [*self._command, *shlex.split(request)],
                    stdin=subprocess.DEVNULL,
                    stdout=out,
                    stderr=err,
                    start_new_session=True,
                )
            except (OSError, ValueError) as error:
                return Reply.none(request, f"Cannot run `{self.address}`: {error}.")
            try:
                status = process.wait(self._timeout)
            except subprocess.TimeoutExpired:
                return Reply.none(request, f"`airflow {request}` timed out after {self._timeout:g} s.")
            finally:
                if process.poll() is None:
                    with suppress(ProcessLookupError):
                        os.killpg(process.pid, signal.SIGKILL)
                    process.wait()
            out.seek(0)
            err.seek(0)
            body = out.read(limits.EVIDENCE_BYTES + 1)
            if status:
                body = redacted_reply(body + err.read(limits.MIB), self.secrets())
            return Reply(request, status, body)

    def fetch_for_audit(self, request: str) -> Reply:
        return self._once(request) if request.startswith(_SAME_FOR_EACH_RUN) else self.fetch(request)

    def green_runs(self, dag_id: str | None, since: datetime | None) -> list[tuple[str, str]]:
        dags = [_Dag(dag_id)] if dag_id else json_in(self.fetch("dags list -o json"), list[_Dag])
        runs = []
        for name in dict.fromkeys(dag.dag_id for dag in dags):
            for run in reversed(cli_runs.listed(Replies(self.fetch), name, "--state", RunState.SUCCESS)):
                if not (since and (ended := moment_in(run.end_date)) and ended < since):
                    runs.append((name, run.run_id))
        return runs

    def unpause(self, dag_id: str) -> None:
        lines_of(self.fetch(request_for("dags unpause", [dag_id])))

    def trigger(self, dag_id: str, run_id: str, conf: dict[str, Any]) -> None:
        now = datetime.now(UTC).isoformat()
        dated = "--exec-date" if cli_runs.is_airflow_2(Replies(self.fetch)) else "--logical-date"
        options = ["--run-id", run_id, "--conf", json.dumps(conf), dated, now]
        reply = self.fetch(request_for("dags trigger", [dag_id], *options, "--no-replace-microseconds"))
        lines_of(Reply(f"dags trigger {dag_id}", reply.status, reply.body))  # a conf does not belong in a message

    def versions(self) -> Versions:
        return self._versions

    @cached_property
    def _versions(self) -> Versions:
        """`airflow info` prints the database's password, so its reply is not kept."""
        try:
            sections = json_in(self.fetch("info -o json"), list[dict[str, dict[str, Any]]])
        except Unreadable:
            return Versions()
        info = {name: values for section in sections for name, values in section.items()}
        airflow, providers = info.get("apache_airflow", {}), info.get("providers_info")
        return Versions(
            airflow=airflow.get("version"),
            python=str(info.get("system_info", {}).get("python_version", "")).partition(" ")[0] or None,
            providers=providers,
            executor=airflow.get("executor"),
            database=str(airflow.get("sql_alchemy_conn", "")).partition(":")[0] or None,
        )


def _revision_tags(replies: Replies, dag_id: str) -> list[str] | None:
    details = cli_runs.details(replies, dag_id)
    return None if details is None else _TAG.findall(str(details.tags))


def _current_tasks(replies: Replies, dag_id: str) -> dict[str, None] | None:
    try:
        lines = lines_of(replies.get("task-list.txt", request_for("tasks list", [dag_id])))
    except Unreadable:
        return None
    return dict.fromkeys(filter(_TASK_ID.fullmatch, (line.decode(errors="replace") for line in lines)))


def _task(row: _Row) -> TaskEvidence:
    return TaskEvidence(
        task_id=row.task_id,
        map_index=int(row.map_index or -1),
        state=row.state or None,
        start_date=row.start_date or None,
        end_date=row.end_date or None,
    )
