"""The gate's verdict on a run of a real Airflow, or of Verdag's server. docs/reference/python.md describes it.

from verdag.verdicts import judge_run

verdict = judge_run(airflow_url="https://airflow.example.com", dag_id="orders", run_id="latest")
if not verdict.accepted:
    raise SystemExit(" ".join(verdict.reasons))
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from os import PathLike
from pathlib import Path
from typing import Any, Literal

from verdag.core.model.contract import Contract, load_contract, parse_contract
from verdag.core.model.dates import parse_moment
from verdag.core.model.errors import InvalidInput, VerdagError
from verdag.core.model.evidence import Decision
from verdag.gate import judge
from verdag.gate.sources.observing import observed_run
from verdag.gate.sources.rest import RestSource
from verdag.gate.sources.rest_client import RestClient
from verdag.gate.sources.rest_login import settings_with
from verdag.settings import REST_TIMEOUT

__all__ = ["VerdagError", "Verdict", "judge_run"]


@dataclass(frozen=True, kw_only=True)
class Verdict:
    """It is true only for ACCEPT. Later releases may add fields."""

    decision: str
    """ACCEPT, REPAIR or HOLD."""
    reasons: tuple[str, ...]
    warnings: tuple[str, ...]
    dag_id: str
    run_id: str | None
    """None if no run was found for `latest` or for a logical date."""
    run_state: str | None
    pending: bool
    """A HOLD that waiting may lift: the run does not exist yet or has not ended, or the server cannot be read."""

    @property
    def accepted(self) -> bool:
        return self.decision == Decision.ACCEPT

    def __bool__(self) -> bool:
        return self.accepted


def judge_run(
    *,
    airflow_url: str,
    dag_id: str | None = None,
    run_id: str | None = None,
    logical_date: datetime | str | None = None,
    contract: str | PathLike[str] | Mapping[str, Any] | None = None,
    wait: float = 0,
    timeout: float = REST_TIMEOUT,
    username: str | None = None,
    password: str | None = None,
    token: str | None = None,
    token_command: str | None = None,
    token_type: Literal["bearer", "mwaa"] | None = None,
    ca_file: str | PathLike[str] | None = None,
) -> Verdict:
    """Judges the run with this id (or `latest`) or logical date, as `verdag gate` does.

    Without a contract, the run must be `success` and hide no failed task. Without any of `username`, `password`,
    `token` and `token_command`, the login is that of the VERDAG_AIRFLOW_* variables.
    Bad arguments raise `VerdagError`. Whatever goes wrong at the server is a HOLD.
    """
    terms = None if contract is None else _contract(contract)
    dag_id, wanted = _dag_id(dag_id, terms), _wanted(run_id, logical_date)
    if not (0 <= wait <= 1e9 and 0 < timeout <= 1e9):
        raise InvalidInput("`wait` or `timeout` is out of range.", "Give seconds: 0 or more, and above 0.")
    if not isinstance(airflow_url, str):
        raise InvalidInput("`airflow_url` is not text.", "Write it like https://airflow.example.com.")
    settings = settings_with(
        username=username,
        password=password,
        token=token,
        token_command=token_command,
        token_type=token_type,
        ca_file=ca_file,
    )
    with RestSource(RestClient(airflow_url, settings, timeout)) as source:
        run_id, seen, pending = observed_run(source, dag_id, wanted, wait)
    verdict = judge(terms, seen, run_id or "")
    return Verdict(
        decision=verdict.decision.value,
        reasons=tuple(verdict.reasons),
        warnings=seen.warnings,
        dag_id=dag_id,
        run_id=run_id,
        run_state=seen.evidence.run_state,
        pending=pending,
    )


def _contract(given: str | PathLike[str] | Mapping[str, Any]) -> Contract:
    try:
        if not isinstance(given, Mapping):
            return load_contract(Path(given))
        return parse_contract(json.dumps(dict(given)).encode(), "The contract")
    except (TypeError, ValueError) as error:
        raise InvalidInput(f"The contract cannot be used: {error}.", "Give a path, or a dict of JSON values.") from None


def _dag_id(given: str | None, contract: Contract | None) -> str:
    if contract and given not in (None, contract.dag_id):
        raise InvalidInput(f"The contract is for `{contract.dag_id}`, not `{given}`.", "Correct one of the two ids.")
    dag_id = contract.dag_id if contract else given
    if not (isinstance(dag_id, str) and dag_id) or dag_id == "~":  # which to Airflow means every DAG
        raise InvalidInput("No DAG was named.", "Give its id, or a contract.")
    return dag_id


def _wanted(run_id: str | None, logical_date: datetime | str | None) -> str | datetime:
    if (run_id is None) == (logical_date is None):
        problem = "No run was named." if run_id is None else "The run was named twice."
        raise InvalidInput(problem, "Give either `run_id` or `logical_date`.")
    if run_id is None:
        return parse_moment(str(logical_date), "The logical date")
    if not (isinstance(run_id, str) and run_id):
        raise InvalidInput(f"The run's id cannot be {run_id!r}.", "Give an id, or `latest`.")
    return run_id
