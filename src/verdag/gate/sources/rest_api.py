"""The paths and queries of Airflow's REST API, with every way in which those of Airflow 2 differ."""

from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import urlencode

from msgspec import Struct

from verdag.gate.sources.replies import Replies
from verdag.gate.sources.rest_shapes import DagRun, TaskInstance, body_of, segment

WHICH_API = "/api"  # never sent: the client has asked already


class RestApi(Struct, frozen=True):
    """Each query is ready for `listing`. Airflow 2 answers HTTP 400 to a parameter that it does not know."""

    root: str = "/api/v2"
    version: str | None = None

    @property
    def is_airflow_2(self) -> bool:
        return self.root == "/api/v1"

    @property
    def logical_date(self) -> str:
        """Its name in filters and orders. A run's reply has `logical_date` on every version."""
        return "execution_date" if self.is_airflow_2 else "logical_date"

    def dag_path(self, dag_id: str) -> str:
        return f"{self.root}/dags/{segment(dag_id)}"

    def run_path(self, dag_id: str, run_id: str) -> str:
        return f"{self.dag_path(dag_id)}/dagRuns/{segment(run_id)}"

    def log_path(self, run: DagRun, row: TaskInstance, try_number: int) -> str:
        path = f"{self.run_path(run.dag_id, run.dag_run_id)}/taskInstances/{segment(row.task_id)}/logs/{try_number}"
        return f"{path}?map_index={row.map_index}&full_content=true"

    def dags_query(self, *, with_stale: bool = False) -> str:
        """A stale DAG is one whose file has gone."""
        name = "only_active" if self.is_airflow_2 else "exclude_stale"
        return f"{self.root}/dags?{name}={'false' if with_stale else 'true'}"

    def runs_query(self, dag_id: str, **filters: Any) -> str:
        return f"{self.dag_path(dag_id)}/dagRuns?{urlencode(filters, doseq=True)}"

    def instances_query(self, dag_id: str, run_id: str, **filters: Any) -> str:
        """Airflow 2 cannot order them, so read them with `rest_listings.instances`."""
        order = {} if self.is_airflow_2 else {"order_by": "id"}
        return f"{self.run_path(dag_id, run_id)}/taskInstances?{urlencode(filters | order, doseq=True)}"

    def events_query(self, filters: Mapping[str, str | Sequence[str]], order_by: str = "event_log_id") -> str:
        """Airflow 2 takes several values with commas between them."""
        if self.is_airflow_2:
            filters = {name: each if isinstance(each, str) else ",".join(each) for name, each in filters.items()}
        return f"{self.root}/eventLogs?{urlencode({**filters, 'order_by': order_by}, doseq=True)}"


def api_of(replies: Replies) -> RestApi:
    """The releases that did not record it read only Airflow 3."""
    if not replies.offers("api.json"):
        return RestApi()
    return body_of(replies.get("api.json", WHICH_API), RestApi)
