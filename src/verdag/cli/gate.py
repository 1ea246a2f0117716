"""`verdag gate`."""

import hashlib
import subprocess
import sys
from datetime import UTC, datetime
from itertools import takewhile
from pathlib import Path
from typing import Annotated, Any

import msgspec
import typer

from verdag import __version__
from verdag.cli import gate_options
from verdag.cli.common import ACCEPTED, NOT_ACCEPTED, JsonOption, print_json
from verdag.core.model.contract import Contract, contract_hash, load_contract
from verdag.core.model.errors import InvalidInput
from verdag.core.model.evidence import Verdict
from verdag.core.model.observation import Observation
from verdag.core.model.release import load_release
from verdag.gate import judge
from verdag.gate.bundle import readable_json
from verdag.gate.revert import with_release
from verdag.gate.sources.choosing import chosen_run
from verdag.gate.sources.files import FileSource, bundle_at, read_evidence
from verdag.gate.sources.observing import observed_run
from verdag.gate.sources.replies import Unreadable
from verdag.gate.sources.source import Source, read
from verdag.reports.terminal import DECISION_STYLES

COMMAND_FAILED = 3
RECORD_VERSION = 1


class _OlderRecord(msgspec.Struct):
    decision: str
    decided_by: str


def _withdraw_record(ctx: typer.Context, out: Path | None) -> Path | None:
    """Before anything can go wrong, so that an older ACCEPT is never read as this call's. Other files stay."""
    if out is None or "--help" in takewhile("--".__ne__, ctx.obj):
        return out
    try:
        msgspec.json.decode(out.read_bytes() if out.is_file() else b"", type=_OlderRecord)
    except (OSError, ValueError, RecursionError, msgspec.DecodeError):
        return out
    try:
        out.unlink(missing_ok=True)
    except OSError as error:
        raise InvalidInput(
            f"Cannot remove the older record {out}: {error.strerror}.", "Choose another place."
        ) from None
    return out


def gate(
    ctx: typer.Context,
    manifest: Annotated[Path, typer.Option("--manifest", "--contract", metavar="FILE", help="The contract.")],
    run_id: gate_options.RunIdOption = None,
    logical_date: gate_options.LogicalDateOption = None,
    command: Annotated[
        list[str] | None, typer.Argument(metavar="[-- COMMAND...]", help="Run only after ACCEPT.")
    ] = None,
    evidence: gate_options.EvidenceOption = None,
    airflow_url: gate_options.UrlOption = None,
    airflow_cli: gate_options.CliOption = None,
    timeout: gate_options.TimeoutOption = None,
    wait: gate_options.WaitOption = 0,
    release: Annotated[Path | None, typer.Option(metavar="FILE", help="A release record, for REVERT.")] = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write the decision record here.", callback=_withdraw_record, is_eager=True),
    ] = None,
    json: JsonOption = False,
) -> int:
    """Accept a run only if its evidence meets a contract.

    Exits with 0 for ACCEPT, 2 for REPAIR, HOLD or REVERT, 3 if COMMAND fails, and 1 for bad input.
    """
    if command and ctx.obj[-len(command) - 1 :] != ("--", *command):  # such as a second match of `evidence/*`
        raise InvalidInput(
            f"`{command[0]}` belongs to no flag.", "A command to run after ACCEPT goes last, after `--`."
        )
    gate_options.one_source_at_most(evidence, airflow_url, airflow_cli)
    gate_options.check_output(out, "--out", [manifest, release, evidence and (bundle_at(evidence) or evidence)])
    wanted = gate_options.wanted_run(run_id, logical_date)
    contract = load_contract(manifest)
    way_back = load_release(release) if release else None
    with (
        FileSource(evidence) if evidence else gate_options.live_source(airflow_url, airflow_cli, timeout, wait)
    ) as source:
        run_id, seen = _observed(source, evidence, contract.dag_id, wanted, wait)

    verdict = judge(contract, seen, run_id or "")
    verdict = with_release(verdict, contract, way_back) if way_back else verdict
    verdict = Verdict(verdict.decision, [gate_options.as_utf8(reason) for reason in verdict.reasons])
    if out:
        gate_options.write_atomically(out, readable_json(_record(verdict, contract, seen, run_id, source.address)))
    gate_options.warn(seen.warnings)
    if json or not sys.stdout.isatty():
        print_json(_answer(verdict, contract, seen, run_id))
    else:
        subject = f"{contract.dag_id} {run_id or ''}".rstrip()
        gate_options.show(verdict.decision, DECISION_STYLES[verdict.decision], subject, verdict.reasons)
    if not verdict.accepted:
        return NOT_ACCEPTED
    return _run(command, only_json=json) if command else ACCEPTED


def _observed(
    source: Source, evidence: Path | None, dag_id: str, wanted: str | datetime, wait: float
) -> tuple[str | None, Observation]:
    """The run's id is None if there is no such run."""
    if evidence is None:
        return observed_run(source, dag_id, wanted, wait)[:2]
    try:
        run_id, wait = chosen_run(source, dag_id, wanted, wait)
    except Unreadable as error:
        return None, Observation.failed(str(error), dag_id)
    if wait and not bundle_at(evidence):  # a bundle never changes
        read(source, dag_id, run_id, wait)
    return run_id, read_evidence(evidence)


def _answer(verdict: Verdict, contract: Contract, seen: Observation, run_id: str | None) -> dict[str, Any]:
    return {
        "decision": verdict.decision,
        "reasons": verdict.reasons,
        "warnings": seen.warnings,
        "dag_id": contract.dag_id,
        "run_id": run_id and gate_options.as_utf8(run_id),
        "logical_date": seen.trigger and seen.trigger.logical_date,
    }


def _record(
    verdict: Verdict, contract: Contract, seen: Observation, run_id: str | None, address: str
) -> dict[str, Any]:
    return {
        "format_version": RECORD_VERSION,
        **_answer(verdict, contract, seen, run_id),
        "graph_revision": seen.evidence.graph_revision,
        **({"bundle_version": seen.evidence.bundle_version} if seen.evidence.bundle_version else {}),
        "owners": contract.owners,
        "contract_sha256": contract_hash(contract),
        "evidence_sha256": hashlib.sha256(msgspec.json.encode(seen.evidence)).hexdigest(),
        "source": gate_options.as_utf8(address),
        "decided_at": datetime.now(UTC),
        "decided_by": f"verdag {__version__}",
    }


def _run(command: list[str], *, only_json: bool) -> int:
    sys.stdout.flush()
    try:
        status = subprocess.run(command, stdout=sys.__stderr__ if only_json else None, check=False).returncode
    except OSError as error:
        print(f"error: The run was accepted, but `{command[0]}` cannot be run: {error.strerror}.", file=sys.stderr)
        return COMMAND_FAILED
    if status:
        print(f"error: The run was accepted, but `{command[0]}` ended with status {status}.", file=sys.stderr)
    return COMMAND_FAILED if status else ACCEPTED
