"""Waits for another DAG's run to be accepted. The gate is imported only in a task, since DAG files are parsed often."""

import inspect
import time
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime, timedelta
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

from verdag.sensors.airflow_names import (
    AirflowFailException,
    AirflowSensorTimeout,
    BaseHook,
    BaseSensorOperator,
    PokeReturnValue,
    conf,
)

if TYPE_CHECKING:
    from verdag.verdicts import Verdict

_TRIGGER_TIMEOUTS = ("Trigger timeout", "Trigger/execution timeout")  # as Airflow 3 and Airflow 2 word it
_WAYS_TO_NAME_A_RUN = "`external_run_id`, `external_logical_date`, `execution_delta` and `execution_date_fn`"


class AcceptedRunSensor(BaseSensorOperator):
    """Succeeds when Verdag's gate accepts a run of another DAG: by default, the one with this run's logical date.

    It waits while that run does not exist or has not ended, and while its server is away. Otherwise it fails with
    the gate's reasons, and is not retried.

    :param conn_id: The Connection to the API of the server that has the run.
    :param external_dag_id: The DAG to wait for. (templated)
    :param external_run_id: The run's id, or ``latest``. (templated)
    :param external_logical_date: The run's logical date. (templated)
    :param execution_delta: How long before this run's logical date that run's is.
    :param execution_date_fn: Gives that run's logical date from this run's, and from any keys of the context.
    :param contract: A dict, or the path of a file from the DAG file's folder. (templated)
        Without one, the run must be ``success`` and hide no failed task.
    :param token_command: A command that prints a fresh token.
    :param deferrable: Whether to wait in the triggerer.
    """

    template_fields: Sequence[str] = (
        "conn_id",
        "external_dag_id",
        "external_run_id",
        "external_logical_date",
        "contract",
    )

    def __init__(
        self,
        *,
        conn_id: str,
        external_dag_id: str,
        external_run_id: str | None = None,
        external_logical_date: datetime | str | None = None,
        execution_delta: timedelta | None = None,
        execution_date_fn: Callable[..., Any] | None = None,
        contract: str | PathLike[str] | Mapping[str, Any] | None = None,
        token_command: str | None = None,
        deferrable: bool = conf.getboolean("operators", "default_deferrable", fallback=False),
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        ways = (external_run_id, external_logical_date, execution_delta, execution_date_fn)
        if sum(way is not None for way in ways) > 1:
            raise ValueError(f"The run is named twice. Give at most one of {_WAYS_TO_NAME_A_RUN}.")
        self.conn_id = conn_id
        self.external_dag_id = external_dag_id
        self.external_run_id = external_run_id
        self.external_logical_date = external_logical_date
        self.execution_delta = execution_delta
        self.execution_date_fn = execution_date_fn
        self.contract = fspath(contract) if isinstance(contract, PathLike) else contract
        self.token_command = token_command
        self.deferrable = deferrable
        self._given = [name for name in self.template_fields if getattr(self, name, None) is not None]
        self._deadline: float | None = None
        self._waiting_for = ""

    def execute(self, context: Any) -> Any:
        if self._deadline is None:
            self._deadline = time.time() + self.timeout
        try:
            return super().execute(context)
        except AirflowSensorTimeout:
            raise self._timed_out() from None
        finally:
            self._deadline = None

    def resume_execution(self, next_method: str, next_kwargs: dict[str, Any] | None, context: Any) -> Any:
        """Pokes again, so that `timeout`, `soft_fail` and the like mean what they do in the other modes."""
        given = dict(next_kwargs or {})
        if next_method == "execute":
            self._deadline = given.pop("deadline")
            given.pop("event", None)
            return self.execute(context, **given)  # Airflow 2 adds a key that shows who calls
        ends_sooner = self.execution_timeout and self.execution_timeout.total_seconds() < self.timeout
        if given.get("error") in _TRIGGER_TIMEOUTS and not ends_sooner:
            self._deadline = 0
            return self.execute(context)
        return super().resume_execution(next_method, next_kwargs, context)

    def poke(self, context: Any) -> bool | PokeReturnValue:
        from verdag.core.model.errors import VerdagError
        from verdag.sensors.connection import in_its_terms

        try:
            run_id, logical_date = self._wanted(context)
            verdict = self._verdict(run_id, logical_date)
        except VerdagError as error:
            raise AirflowFailException(in_its_terms(str(error), self.conn_id)) from None
        subject = f"`{verdict.run_id}` of `{verdict.dag_id}`" if verdict.run_id else f"`{verdict.dag_id}`"
        said = in_its_terms(" ".join([f"{verdict.decision} for {subject}.", *verdict.reasons]), self.conn_id)
        if verdict.pending:
            self.log.info("Waiting: %s", said)
            self._waiting_for = said
            return self._defer(run_id, logical_date) if self.deferrable else False
        for warning in verdict.warnings:
            self.log.warning("%s", warning)
        if not verdict.accepted:
            raise AirflowFailException(said)
        self.log.info("%s", said)
        result = {"decision": verdict.decision, "dag_id": verdict.dag_id, "run_id": verdict.run_id}
        return PokeReturnValue(True, {**result, "warnings": list(verdict.warnings)})

    def _verdict(self, run_id: str | None, logical_date: str | None) -> "Verdict":
        from verdag.sensors.connection import server_of
        from verdag.verdicts import judge_run

        url, login = server_of(BaseHook.get_connection(self.conn_id), self.token_command)
        contract: Any = self.contract
        if isinstance(contract, str) and (dag := self.get_dag()):
            contract = Path(dag.fileloc).parent / contract
        dag_id = str(self.external_dag_id)
        return judge_run(
            airflow_url=url, dag_id=dag_id, run_id=run_id, logical_date=logical_date, contract=contract, **login
        )

    def _defer(self, run_id: str | None, logical_date: str | None) -> NoReturn:
        from verdag.sensors.trigger import RunEndedTrigger

        deadline = time.time() + self.timeout if self._deadline is None else self._deadline
        if (left := deadline - time.time()) <= 0:
            raise self._timed_out()
        trigger = RunEndedTrigger(
            conn_id=self.conn_id,
            external_dag_id=str(self.external_dag_id),
            external_run_id=run_id,
            external_logical_date=logical_date,
            token_command=self.token_command,
            poke_interval=self.poke_interval,
            deadline=deadline,
        )
        # The trigger keeps the deadline itself. This limit is for when no triggerer is running.
        limit = timedelta(seconds=left + 30)
        self.defer(trigger=trigger, method_name="execute", kwargs={"deadline": deadline}, timeout=limit)

    def _timed_out(self) -> Exception:
        return AirflowSensorTimeout(f"No run was accepted in {self.timeout:g} s. {self._waiting_for}")

    def _wanted(self, context: Any) -> tuple[str | None, str | None]:
        """The run's id, or else its logical date."""
        from verdag.core.model.dates import parse_moment

        # A template that gives nothing must not turn into another run, or into no contract.
        if empty := [name for name in self._given if getattr(self, name) in (None, "", "None")]:
            raise AirflowFailException(f"`{empty[0]}` is empty. Check its template.")
        if self.external_run_id is not None:
            return str(self.external_run_id), None
        date = self.external_logical_date or self._from_own_date(context)
        return None, parse_moment(str(date), "The other run's logical date").isoformat()

    def _from_own_date(self, context: Any) -> Any:
        own = context.get("logical_date")
        if self.execution_date_fn:
            dates = _called(self.execution_date_fn, own, context)
            if isinstance(dates, list | tuple) and len(dates) != 1:
                raise AirflowFailException(
                    f"`execution_date_fn` gave {len(dates)} dates, and a sensor waits for one run. "
                    "Map it with `.expand(external_logical_date=...)`."
                )
            return dates[0] if isinstance(dates, list | tuple) else dates
        if own is None:
            raise AirflowFailException(
                "This run has no logical date, so none names the run to wait for. "
                "Give `external_run_id`, which may be `latest`, or `external_logical_date`."
            )
        return own - self.execution_delta if self.execution_delta else own


def _called(function: Callable[..., Any], logical_date: datetime | None, context: Any) -> Any:
    """With the logical date, and the keys of the context that it asks for."""
    parameters = list(inspect.signature(function).parameters.values())
    takes_any = any(each.kind is each.VAR_KEYWORD for each in parameters)
    names = {each.name for each in parameters[1:]} | ({*context, "context"} if takes_any else set())
    names -= {"execution_date", *(each.name for each in parameters[:1])}
    offered = {name: context[name] for name in names if name in context}
    return function(logical_date, **offered, **({"context": context} if "context" in names else {}))
