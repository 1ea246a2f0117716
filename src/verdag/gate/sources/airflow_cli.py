"""Airflow's command line as a source of evidence.

It shows no version, try number, mark or topology, so a run's revision can only come from its conf.
The DAG's tags are those of today, and serve only to see that they name no more than one revision.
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
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Meta, Struct

from verdag.core.model import limits
from verdag.core.model.errors import InvalidInput
from verdag.core.model.evidence import Evidence, TaskEvidence, claimed_revision, map_lengths, revision_in
from verdag.core.model.observation import Observation, RunOrigin
from verdag.core.model.revisions import REVISION_TAG, rival_revisions
from verdag.core.model.states import RUN_ENDED
from verdag.gate.redaction import redacted_command, redacted_reply, secrets_in_command
from verdag.gate.sources.replies import Replies, Reply, Unreadable, decoded
from verdag.gate.sources.source import Airflow, Versions

T = TypeVar("T")

_COLOUR = re.compile(rb"\x1b\[[0-9;]*m")  # under `docker exec -t`
_STATE_LINE = re.compile(rb"(\w+)(?:, (\{.*\}))?")
_JSON_LIST = re.compile(rb"^\[\s*(\{.*\}\s*)?\]$", re.MULTILINE | re.DOTALL)  # among lines of warnings
_TAG = re.compile(rf"{REVISION_TAG}[^'\"]*")  # in JSON, or in the text of a Python dictionary inside it
_UNSEEN = "Airflow's command line shows no marks, clears or versions, so a person's doing would go unseen."
_NO_TAGS = "Airflow's command line did not show the DAG's tags, so a second revision tag would go unseen."


class _Row(Struct, kw_only=True):
    """Every value is a string, and an absent one is empty."""

    dag_id: str
    task_id: str
    state: str | None
    logical_date: str | None = None
    start_date: str | None = None
    end_date: str | None = None
    map_index: Annotated[str, Meta(pattern=r"^(-1|[0-9]{0,9})$")] = ""


class _Dag(Struct):
    dag_id: str


class _Details(Struct):
    tags: Any = None


class _Run(Struct):
    run_id: str
    end_date: str | None = None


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
        self._details: dict[str, Reply] = {}
        self.address = shlex.join(redacted_command(self._command))

    def secrets(self) -> list[str]:
        return secrets_in_command(self._command)

    @staticmethod
    def run_state(replies: Replies, dag_id: str, run_id: str) -> str:
        return _state(replies, dag_id, run_id, "run-state.txt")[0]

    @staticmethod
    def derive(replies: Replies, dag_id: str, run_id: str) -> Observation:
        state, conf = before = _state(replies, dag_id, run_id, "run-state.txt")
        request = _request("tasks states-for-dag-run", [dag_id, run_id], "-o", "json")
        found = _json_in(replies.get("task-states.txt", request), list[_Row])
        if stranger := next((row.dag_id for row in found if row.dag_id != dag_id), None):
            raise Unreadable(f"The tasks that were listed for `{dag_id}` are of the DAG `{stranger}`.")
        # The list is one query, so only the run's state can have moved against it.
        moved = state in RUN_ENDED and _state(replies, dag_id, run_id, "run-state-again.txt") != before
        rows = sorted(map(_task, found), key=lambda row: (row.task_id, row.map_index))
        tags = _revision_tags(replies, dag_id)
        evidence = Evidence(
            dag_id=dag_id,
            run_id=run_id,
            graph_revision=claimed_revision(conf),
            revision_tags=rival_revisions(tags or ()),
            conf=revision_in(conf),
            run_state=state,
            complete=state in RUN_ENDED and not moved,
            tasks=rows,
            map_lengths=map_lengths(rows, None, {}),
        )
        trigger = RunOrigin(
            logical_date=_moment(found[0].logical_date) if found else None,
            start_date=min(filter(None, (_moment(row.start_date) for row in found)), default=None),
            end_date=max(filter(None, (_moment(row.end_date) for row in found)), default=None),
        )
        problems = ("The run changed while it was read.",) if moved else ()
        warnings = (_UNSEEN, _NO_TAGS) if tags is None else (_UNSEEN,)
        return Observation(evidence=evidence, trigger=trigger, conf=conf, problems=problems, warnings=warnings)

    def fetch(self, request: str) -> Reply:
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
        if not request.startswith("dags details "):
            return self.fetch(request)
        return self._details.get(request) or self._details.setdefault(request, self.fetch(request))

    def green_runs(self, dag_id: str | None, since: datetime | None) -> list[tuple[str, str]]:
        dags = [_Dag(dag_id)] if dag_id else _json_in(self.fetch("dags list -o json"), list[_Dag])
        runs = []
        for name in dict.fromkeys(dag.dag_id for dag in dags):
            reply = self.fetch(_request("dags list-runs", [name], "--state", "success", "-o", "json"))
            for run in reversed(_json_in(reply, list[_Run])):
                if not (since and (ended := _moment(run.end_date)) and ended < since):
                    runs.append((name, run.run_id))
        return runs

    def unpause(self, dag_id: str) -> None:
        _lines(self.fetch(_request("dags unpause", [dag_id])))

    def trigger(self, dag_id: str, run_id: str, conf: dict[str, Any]) -> None:
        now = datetime.now(UTC).isoformat()
        options = ["--run-id", run_id, "--conf", json.dumps(conf), "--logical-date", now]
        reply = self.fetch(_request("dags trigger", [dag_id], *options, "--no-replace-microseconds"))
        _lines(Reply(f"dags trigger {dag_id}", reply.status, reply.body))  # a conf does not belong in a message

    def versions(self) -> Versions:
        return self._versions

    @cached_property
    def _versions(self) -> Versions:
        """`airflow info` prints the database's password, so its reply is not kept."""
        try:
            sections = _json_in(self.fetch("info -o json"), list[dict[str, dict[str, Any]]])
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


def _request(command: str, ids: list[str], *options: str) -> str:
    dashed = any(name.startswith("-") for name in ids)  # which would be taken for an option
    return shlex.join([*command.split(), *([*options, "--", *ids] if dashed else [*ids, *options])])


def _lines(reply: Reply) -> list[bytes]:
    if reply.status is None:
        raise Unreadable(reply.text)
    lines = [line.strip() for line in _COLOUR.sub(b"", reply.body).splitlines() if line.strip()]
    if reply.status:
        said = lines[-1].decode(errors="replace")[:300].rstrip(".") if lines else "it printed nothing"
        raise Unreadable(f"`airflow {reply.request}` exited with {reply.status}: {said}.")
    return lines


def _state(replies: Replies, dag_id: str, run_id: str, name: str) -> tuple[str, dict[str, Any]]:
    reply = replies.get(name, _request("dags state", [dag_id, run_id]))
    answer = next(filter(None, map(_STATE_LINE.fullmatch, reversed(_lines(reply)))), None)  # warnings come first
    if answer is None:
        raise Unreadable(f"The reply to `airflow {reply.request}` cannot be decoded: it names no state.")
    if answer[1] == b"None":
        raise Unreadable(f"Airflow has no run `{run_id}` of `{dag_id}`.", "Check both ids.")
    return answer[1].decode(), decoded(answer[2] or b"{}", dict[str, Any], f"airflow {reply.request}")


def _revision_tags(replies: Replies, dag_id: str) -> list[str] | None:
    """None if they are not shown, as for a DAG that has been deleted."""
    if not replies.offers("dag-details.txt"):
        return None
    reply = replies.get("dag-details.txt", _request("dags details", [dag_id], "-o", "json"))
    try:
        return _TAG.findall(str([dag.tags for dag in _json_in(reply, list[_Details])]))
    except Unreadable:
        return None


def _json_in(reply: Reply, into: type[T]) -> T:
    found = _JSON_LIST.search(b"\n".join(_lines(reply)))
    return decoded(found[0] if found else b"", into, f"airflow {reply.request}")


def _task(row: _Row) -> TaskEvidence:
    return TaskEvidence(
        task_id=row.task_id,
        map_index=int(row.map_index or -1),
        state=row.state or None,
        start_date=row.start_date or None,
        end_date=row.end_date or None,
    )


def _moment(text: str | None) -> datetime | None:
    try:
        return msgspec.convert(text, datetime).astimezone(UTC) if text else None
    except msgspec.ValidationError:
        raise Unreadable(f"Airflow's date `{text}` cannot be decoded.") from None
