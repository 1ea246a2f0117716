"""An earlier release masked only some forms, and what it stored is still in people's databases."""

import json

from tests.support.api import client_for
from tests.support.engine import Engine
from tests.support.specs import dag, task
from verdag.core.model.logs import log_path
from verdag.engine.store import task_data
from verdag.reports.log_view import last_entries

URI = "postgres://etl:Zq%40word@db/sales?sslpassword=Zq+key"
SHOWN = "postgres://etl:***@db/sales?sslpassword=***"
RUN = "/api/v2/dags/dag/dagRuns/run"


def test_it_is_masked_as_it_is_read(any_store, cli):
    engine = Engine(any_store)
    run = engine.trigger(dag(task("load")))
    engine.end("load", "failed", detail=URI, error=URI, rendered_map_index=URI)
    engine.lease.close()
    with any_store.write() as tx:
        fields = {"bash_command": f"psql {URI}", "env": {"DB": [URI], "accountKey": "Zq"}}
        task_data.save_rendered_fields(tx, task_data.Place(run.key, "load", -1), fields)
    log = log_path(any_store.settings.logs, run.uid, "load", -1, 1)
    log.parent.mkdir(parents=True)
    log.write_text(json.dumps({"timestamp": "2026-01-01T00:00:00Z", "level": "info", "event": URI}) + f"\ncut {URI}")

    viewer = client_for(any_store, "viewer")
    instance = viewer.get(f"{RUN}/taskInstances/load").json()
    assert instance["rendered_fields"] == {"bash_command": f"psql {SHOWN}", "env": {"DB": [SHOWN], "accountKey": "***"}}
    assert instance["rendered_map_index"] == SHOWN
    for text in (
        instance["reason"],
        *(viewer.get(f"{RUN}/taskInstances{path}").text for path in ("", "/load/tries", "/load/logs/1")),
        str(last_entries(log.read_bytes(), 0)),
        cli("logs", "dag", "run", "load").stdout,
        cli("logs", "dag", "run", "load", "--json").stdout,
        cli("explain", "dag", "run").stdout,
    ):
        assert (SHOWN in text, "Zq" in text) == (True, False), text
