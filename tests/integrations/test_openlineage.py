"""The real OpenLineage provider with its file transport, against the events that a real Airflow gave."""

import asyncio
import json
from importlib.metadata import version

import jsonschema
import pytest

from tests.support import listening
from tests.support.cli import ROOT, verdag
from tests.support.served import runs_of
from tests.support.server import Server
from verdag.core.model.runs import Code
from verdag.engine.agent import Runtime
from verdag.engine.store import runs
from verdag.settings import load_settings

FACET = "verdag_verdict"
SCHEMA = json.loads((ROOT / "docs" / "reference" / "VerdagVerdictRunFacet.json").read_text())


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    """`fork` loads the plugins once, which halves the cost. The test of `verdag run` has the default isolation."""
    folder = tmp_path_factory.mktemp("lineage").resolve()
    environment = listening.set_up(folder, openlineage=True)
    with Server(folder / "dags", "--isolation", "fork", home=folder / "home", env=environment) as server:
        listening.drive_server(server, folder)
        yield server, folder


def events_in(folder):
    return [json.loads(line) for line in (folder / "events").read_text().splitlines()]


def test_another_listener_hears_what_it_hears_on_airflow(served):
    listening.check_calls(*served)


def test_runs_give_the_events_that_they_give_on_airflow(served):
    server, folder = served
    found = listening.differences_from_recording(server, "lineage", lambda: listening.lineage(folder))
    unexpected = {}
    for place, (on_airflow, seen) in found.items():
        if place.endswith(f"/{FACET}"):
            assert on_airflow == "<absent>"
        elif place.endswith("/airflow/dagRun/note"):  # Airflow does not send a task its run's note
            assert (on_airflow, seen) == ("<absent>", "a note")
        else:
            unexpected[place] = on_airflow, seen

    # Each says in its own words why a try was lost, and Airflow tells nobody when the last try is killed.
    last_try, message = sorted(unexpected, key=len)
    assert last_try.startswith("/is_killed.dies ") and message.startswith("/is_killed.dies ")
    assert (unexpected[last_try][0], unexpected[last_try][1]["eventType"]) == ("<absent>", "FAIL")
    assert message.endswith("/errorMessage/message") and "killed by SIGKILL" in unexpected[message][1]


def test_the_last_event_of_each_run_has_its_verdict_and_no_other_has_one(served):
    server, folder = served
    told = {}
    for event in events_in(folder):
        ends_a_run = event["job"]["name"] in listening.DAG_IDS and event["eventType"] != "START"
        assert (FACET in event["run"]["facets"]) == ends_a_run
        if ends_a_run:
            facet, run = event["run"]["facets"][FACET], event["run"]["facets"]["airflowDagRun"]["dagRun"]
            jsonschema.validate({FACET: facet}, SCHEMA)
            assert facet["_schemaURL"] == f"{SCHEMA['$id']}#/$defs/VerdagVerdictRunFacet"
            assert facet["_producer"] == f"urn:verdag:{version('verdag')}"
            told.setdefault((run["dag_id"], run["run_id"]), []).append((facet["decision"], facet["reasons"]))

    with server.store() as store, store.read() as tx:
        every = [run for dag_id in listening.DAG_IDS for run in runs_of(store, dag_id)]
        stored = {(run.dag_id, run.run_id): runs.verdicts(tx, run.key) for run in every}
    del stored["fails", "first"][-1]  # it came of a mark on a task, after the run had ended
    assert told == {key: [(each.decision, each.reasons) for each in verdicts] for key, verdicts in stored.items()}
    assert {each[0][0] for each in told.values()} == {"ACCEPT", "REPAIR", "HOLD"}


def test_verdag_run_gives_the_events_of_its_run_around_those_of_its_tasks(tmp_path, monkeypatch):
    for name, value in listening.set_up(tmp_path, openlineage=True).items():
        monkeypatch.setenv(name, value)
    verdag("run", tmp_path / "dags" / "listened.py", "--dag", "fails", "--logical-date", "2024-01-02")

    seen, recorded = listening.lineage(tmp_path), listening.recorded("lineage")
    assert sorted(name.partition(" ")[0] for name in seen) == ["fails", "fails.raises"]
    for name, events in seen.items():  # the names hold the run ids
        assert [each["eventType"] for each in events] == [each["eventType"] for each in recorded[name]]
        assert events[0]["run"]["facets"].keys() == recorded[name][0]["run"]["facets"].keys()
    [end] = [each for each in events_in(tmp_path) if FACET in each["run"]["facets"]]
    assert (end["job"]["name"], end["run"]["facets"][FACET]["decision"]) == ("fails", "REPAIR")


def test_without_a_transport_it_listens_to_nothing(tmp_path):
    """Other packages of this environment listen to the ends of runs, and only this provider to their starts."""
    (tmp_path / "dag.py").write_text("from airflow.sdk import DAG\ndag = DAG('empty')")

    async def compiled():
        async with Runtime(load_settings(), compile_only=True) as runtime:
            return await runtime.compile(Code(str(tmp_path), "dag.py"))

    hooks = set(asyncio.run(compiled()).listeners)
    assert "on_dag_run_success" in hooks and not {"on_dag_run_running", "on_task_instance_skipped"} & hooks
