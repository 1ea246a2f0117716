"""Lets the OpenLineage provider's listener work without Airflow's database, and adds the verdict to a run's end."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from verdag import __version__
from verdag.core.model.errors import Unsupported
from verdag.core.model.evidence import Verdict
from verdag.extractor.targets import MissingTarget, Target

_PROVIDER = "airflow.providers.openlineage"
FACET = "verdag_verdict"
# The `$id` of docs/reference/VerdagVerdictRunFacet.json. A change to the facet's shape needs a new one.
SCHEMA = "urn:verdag:openlineage:1-0-0/VerdagVerdictRunFacet.json#/$defs/VerdagVerdictRunFacet"


@contextmanager
def emitting(dag_run: Any, verdict: Verdict | None, seconds: float) -> Iterator[None]:
    """Once the plugins are loaded. The provider imports its listener only if it has a transport."""
    if f"{_PROVIDER}.plugins.listener" not in sys.modules:
        yield
        return
    clients = set()

    def emit_here(_: object, _listener: object, emit: Callable[..., None], /, *args: Any, **kwargs: Any) -> None:
        if verdict and "dag_run_state" in kwargs:
            kwargs["run_facets"] = {**kwargs.get("run_facets", {}), FACET: _facet(verdict)}
        emit(*args, **kwargs)

    def note_client(get_client: Callable[[Any], Any], adapter: object) -> Any:
        clients.add(client := get_client(adapter))
        return client

    # The provider is optional, so these are declared only here.
    try:
        why = "Its pool of processes connects to Airflow's database, and this process is already apart."
        Target(f"{_PROVIDER}.plugins.listener:OpenLineageListener.submit_callable", why).wrap(emit_here)
        why = "A transport that sends in the background must be waited for."
        Target(f"{_PROVIDER}.plugins.adapter:OpenLineageAdapter.get_or_create_openlineage_client", why).wrap(
            note_client
        )
    except MissingTarget as error:
        message = "The installed OpenLineage provider cannot send the events of runs here."
        raise Unsupported(message, "Install version 2.20 of it, or upgrade Verdag.") from error
    with suppress(MissingTarget):  # older releases have no facet that needs it
        consumed = Target(f"{_PROVIDER}.utils.utils:_get_eagerly_loaded_dagrun_consumed_asset_events", "It is a query.")
        consumed.set(lambda *_: dag_run.consumed_asset_events)
    try:
        yield
    finally:
        for client in clients:
            if close := getattr(client, "close", None):
                close(seconds)


def _facet(verdict: Verdict) -> dict[str, Any]:
    return {
        "_producer": f"urn:verdag:{__version__}",
        "_schemaURL": SCHEMA,
        "decision": verdict.decision.value,
        "reasons": verdict.reasons,
    }
