"""When a run's instances were last written. Airflow does not show `updated_at`, but it filters by it."""

from datetime import UTC, datetime

from verdag.core.model.instances import InstanceKey
from verdag.gate.sources import rest_listings
from verdag.gate.sources.replies import Replies
from verdag.gate.sources.rest_api import api_of
from verdag.gate.sources.rest_shapes import DagRun, first_page, withheld

_NEVER = datetime(9000, 1, 1, tzinfo=UTC)


class Updates:
    """Both questions answer False when the server cannot say."""

    def __init__(self, replies: Replies, run: DagRun) -> None:
        self._replies, self._ids = replies, (run.dag_id, run.dag_run_id)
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
            query = api_of(self._replies).instances_query(*self._ids, updated_at_gte=moment.isoformat())
            self._found[moment] = None
            if self._replies.offers(f"{name}-0000.json") and not withheld(first_page(self._replies, name, query)):
                self._found[moment] = {row.key for row in rest_listings.instances(self._replies, name, query)}
        return self._found[moment]
