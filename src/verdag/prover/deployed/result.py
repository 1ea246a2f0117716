"""The proof of a deployed DAG, with what its runs show and where they can be seen."""

import shlex
from collections.abc import Sequence
from datetime import datetime

from msgspec import Struct

from verdag.gate.ui_links import link_to_dag, link_to_run
from verdag.prover.deployed.history import History
from verdag.prover.located import Proved
from verdag.prover.simulation.scenario import Scenario


class Deployment(Struct, frozen=True, kw_only=True):
    url: str
    airflow_version: str | None  # None for Verdag's own server
    read_at: datetime
    history_days: float  # 0 if no runs were asked for

    def dag_url(self, dag_id: str) -> str:
        return link_to_dag(self.url, dag_id, is_airflow_2=self._is_airflow_2)

    def run_url(self, dag_id: str, run_id: str) -> str:
        return link_to_run(self.url, dag_id, run_id, is_airflow_2=self._is_airflow_2)

    @property
    def _is_airflow_2(self) -> bool:
        return (self.airflow_version or "").startswith("2.")


class Deployed(Proved, frozen=True, kw_only=True):
    deployment: Deployment
    is_paused: bool
    outline_withheld: bool
    guessed: Sequence[str]  # in sentences, as is `seen`
    seen: Sequence[str]  # what the runs showed of the tasks
    history: History | None
    history_unread: str | None  # why there is none, although it was asked for
    has_new_unexplained: bool  # a false green that neither a finding nor the baseline accounts for
    spec_file: str | None  # where `--specs` saved the graph

    def command(self, scenario: Scenario) -> str:
        """Empty without a saved spec. The DAG's own file may not fit a scenario that rests on a guess."""
        return shlex.join(["verdag", "simulate", self.spec_file, *scenario.flags()]) if self.spec_file else ""
