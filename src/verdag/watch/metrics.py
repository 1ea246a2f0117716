"""Prometheus metrics. The counts are read from the state at each scrape, so that a restart resets none."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass

from prometheus_client import CollectorRegistry, start_http_server
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from verdag.core.model.errors import InvalidInput
from verdag.core.model.evidence import Decision
from verdag.watch.delivery import DROPPED, Outbox
from verdag.watch.state import State
from verdag.watch.watcher import VERDICTS

MOST_DAGS, OTHER_DAGS = 500, "(others)"


@dataclass
class Health:
    up: bool = False
    sweep_up: bool = False
    polled_at: float = 0  # by this machine's clock, which Prometheus is likelier to share


class Metrics(Collector):
    def __init__(self, state: State, outbox: Outbox, health: Health) -> None:
        self._state, self._outbox, self._health = state, outbox, health

    def collect(self) -> Iterator[Metric]:
        state, health, waiting = self._state, self._health, self._outbox.waiting()
        verdicts: dict[str, int] = dict.fromkeys([Decision.ACCEPT, Decision.REPAIR, Decision.HOLD], 0)
        by_dag = list(state.false_greens().items())
        others = {OTHER_DAGS: sum(count for _, count in by_dag[MOST_DAGS:])} if by_dag[MOST_DAGS:] else {}
        yield GaugeMetricFamily("verdag_watch_up", "Whether the last poll worked.", health.up)
        yield GaugeMetricFamily("verdag_watch_sweep_up", "Whether the last sweep worked.", health.sweep_up)
        yield GaugeMetricFamily(
            "verdag_watch_last_poll_timestamp_seconds", "When a poll last worked.", health.polled_at
        )
        yield GaugeMetricFamily("verdag_watch_waiting_runs", "Runs that are yet to be judged.", state.waiting_runs())
        yield _by("decision", {**verdicts, **state.totals(VERDICTS)}, "verdicts_total", "Verdicts on green runs.")
        yield _by("dag_id", dict(by_dag[:MOST_DAGS]) | others, "false_greens", "False greens that still stand.")
        yield _by("channel", waiting, "waiting_notices", "Notices that are yet to be delivered.")
        dropped = dict.fromkeys(waiting, 0) | state.totals(DROPPED)
        yield _by("channel", dropped, "dropped_notices_total", "Notices that could not be delivered in a week.")


def _by(label: str, values: Mapping[str, int], name: str, about: str) -> Metric:
    kind = CounterMetricFamily if name.endswith("_total") else GaugeMetricFamily
    family = kind(f"verdag_watch_{name}", about, labels=[label])
    for key, value in values.items():
        family.add_metric([str(key)], value)
    return family


@contextmanager
def serving(metrics: Metrics, host: str, port: int) -> Iterator[int]:
    """Gives the port, which the system chooses for 0."""
    registry = CollectorRegistry()
    registry.register(metrics)
    try:
        server, _ = start_http_server(port, host, registry)
    except (OSError, UnicodeError) as error:
        remedy = "Give another --metrics-port or --metrics-host."
        raise InvalidInput(f"Cannot serve metrics on {host}, port {port}: {error}.", remedy) from None
    try:
        yield server.server_port
    finally:
        server.shutdown()
        server.server_close()
