"""When a run's instances were last written. Airflow does not show `updated_at`, but it filters by it."""

from datetime import UTC, datetime
from urllib.parse import urlencode

from verdag.core.model.instances import InstanceKey
from verdag.gate.sources.replies import Replies
from verdag.gate.sources.rest_shapes import DagRun, TaskInstance, first_page, listing, run_path, withheld

_NEVER = datetime(9000, 1, 1, tzinfo=UTC)


class Updates:
    """Both questions answer False when the server cannot say."""

    def __init__(self, replies: Replies, run: DagRun) -> None:
        self._replies, self._path = replies, f"{run_path(run.dag_id, run.dag_run_id)}/taskInstances"
        self._found: dict[datetime, set[InstanceKey] | None] = {}

    def has(self, key: InstanceKey, since: datetime) -> bool:
        # A server that does not know the filter lists every instance.
        return key in (self._since(since) or ()) and self._since(_NEVER) == set()

    def lacks(self, key: InstanceKey, since: datetime) -> bool:
        found = self._since(since)
        return found is not None and key not in found

    def _since(self, moment: datetime) -> set[InstanceKey] | None:
        if moment not in self._found:
            name = f"updated-{len(self._found)}"
            query = f"{self._path}?{urlencode({'updated_at_gte': moment.isoformat(), 'order_by': 'id'})}"
            self._found[moment] = None
            if self._replies.offers(f"{name}-0000.json") and not withheld(first_page(self._replies, name, query)):
                rows = listing(self._replies, name, query, "task_instances", TaskInstance)
                self._found[moment] = {row.key for row in rows}
        return self._found[moment]
