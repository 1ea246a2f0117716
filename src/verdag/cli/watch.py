"""`verdag watch`."""

import signal
import sys
from contextlib import ExitStack, closing
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any

import typer

from verdag.cli import gate_options
from verdag.cli.common import ACCEPTED, COULD_NOT, NOT_ACCEPTED
from verdag.core.model.dates import parse_moment, utc_text
from verdag.core.model.errors import InvalidInput
from verdag.gate.audit import contracts_by_dag
from verdag.gate.sources.replies import Unreadable
from verdag.gate.sources.rest_client import RestClient
from verdag.gate.webhooks import checked_url
from verdag.settings import REST_TIMEOUT, Settings, load_settings
from verdag.watch import channels
from verdag.watch.delivery import Outbox
from verdag.watch.judging import digest
from verdag.watch.metrics import Health, Metrics, serving
from verdag.watch.notices import Event
from verdag.watch.polling import keep_polling
from verdag.watch.server import Server
from verdag.watch.state import State
from verdag.watch.watcher import Watcher


def _telling(*names: str, text: str, **more: Any) -> object:
    return typer.Option(*names, help=text, rich_help_panel="Where to tell", **more)


def watch(
    airflow_url: Annotated[str, typer.Option(metavar="URL", help="Airflow's API server, or Verdag's.")],
    dag: Annotated[list[str] | None, typer.Option(metavar="ID", help="Only this DAG. May be repeated.")] = None,
    manifest: Annotated[
        list[Path] | None,
        typer.Option("--manifest", "--contract", metavar="FILE", help="Judge its DAG's runs by it. May be repeated."),
    ] = None,
    since: Annotated[str | None, typer.Option(metavar="DATE", help="Also judge the runs that ended since.")] = None,
    state_file: Annotated[
        Path | None, typer.Option("--state", metavar="FILE", help="Where it keeps its place. Default: in VERDAG_HOME.")
    ] = None,
    interval: Annotated[
        float, typer.Option(metavar="SECONDS", callback=gate_options.seconds, help="Between two polls.")
    ] = 30,
    once: Annotated[bool, typer.Option("--once", help="Catch up and exit, as for cron.")] = False,
    timeout: Annotated[
        float, typer.Option(metavar="SECONDS", callback=gate_options.seconds, help="For each request to Airflow.")
    ] = REST_TIMEOUT,
    webhook_url: Annotated[str | None, _telling(metavar="URL", text="Or set VERDAG_WEBHOOK_URL.")] = None,
    slack_webhook_url: Annotated[str | None, _telling(metavar="URL", text="Or set VERDAG_SLACK_WEBHOOK_URL.")] = None,
    repairs: Annotated[bool, _telling("--repairs", text="Also tell these two when a run is repaired.")] = False,
    note: Annotated[bool, _telling("--note", text="Add a line to the run's note. Nothing else writes.")] = False,
    metrics_port: Annotated[int | None, _telling(metavar="PORT", text="For Prometheus.", min=0, max=65535)] = None,
    metrics_host: Annotated[str, _telling(metavar="HOST", text="The address of that port.")] = "127.0.0.1",
    json: Annotated[bool, _telling("--json", text="Print each notice as one line of JSON.")] = False,
) -> int:
    """Judge each run of an Airflow as it ends, and tell of each false green once.

    With --once it exits with 2 if it found a new false green, and with 1 if it could not poll, judge or deliver.
    """
    if not interval:
        raise InvalidInput("--interval cannot be 0.", "Give a number of seconds, such as 30.")
    if once and metrics_port is not None:
        raise InvalidInput("With --once nothing would be there to scrape.", "Leave out --once or --metrics-port.")
    start = parse_moment(since, "--since").timestamp() if since is not None else None
    contracts = contracts_by_dag(manifest or ())
    settings = load_settings(webhook_url=webhook_url, slack_webhook_url=slack_webhook_url)
    try:
        with ExitStack() as stack:
            stack.callback(signal.signal, signal.SIGTERM, signal.signal(signal.SIGTERM, signal.default_int_handler))
            client = stack.enter_context(closing(RestClient(airflow_url, settings, timeout or REST_TIMEOUT)))
            wanted = [channels.standard_output(as_json=json), *_webhooks(settings, repairs)]
            wanted += [channels.run_note(client)] * note
            path = state_file or settings.home / "watch" / f"{digest(client.url)}.sqlite3"
            state = stack.enter_context(closing(State(path, client.url)))
            outbox, health = Outbox(state, wanted, _warn), Health()
            server, is_new = Server(client, dag or (), _warn), state.place() is None
            watcher = Watcher(server, state, outbox, contracts, _warn)
            if metrics_port is not None:
                port = stack.enter_context(serving(Metrics(state, outbox, health), metrics_host, metrics_port))
                host = f"[{metrics_host}]" if ":" in metrics_host else metrics_host
                _say(f"Metrics are at http://{host}:{port}/metrics")
            place = watcher.begin(start)
            if is_new or not once:  # cron mails whatever is printed
                _say(
                    f"Watching {client.url} from {utc_text(datetime.fromtimestamp(place.listed_at, UTC))}, with {path}."
                )
                server.check_dag_ids()
            if once:
                return _once(watcher, outbox, state)
            with outbox.sending():
                keep_polling(watcher, interval, health, outbox.wait, _warn)
    except KeyboardInterrupt:
        if once:
            raise
    return ACCEPTED


def _once(watcher: Watcher, outbox: Outbox, state: State) -> int:
    try:
        while watcher.poll():
            pass
    except Unreadable:
        outbox.flush()  # what an earlier start left does not need Airflow
        raise
    outbox.flush()
    if any(outbox.waiting()[channel.name] for channel in outbox.channels):
        return COULD_NOT
    if watcher.false_greens:
        return NOT_ACCEPTED
    return ACCEPTED if watcher.sweeps_work and not state.has_untold_trouble() else COULD_NOT


def _webhooks(settings: Settings, repairs: bool) -> list[channels.Channel]:
    events = {Event.NOT_ACCEPTED, Event.ACCEPTED} if repairs else {Event.NOT_ACCEPTED}
    given = [
        (channels.webhook, settings.webhook_url, "--webhook-url or VERDAG_WEBHOOK_URL"),
        (channels.slack, settings.slack_webhook_url, "--slack-webhook-url or VERDAG_SLACK_WEBHOOK_URL"),
    ]
    return [kind(checked_url(url, source), events) for kind, url, source in given if url is not None]


def _say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def _warn(text: str) -> None:
    gate_options.warn([text])
