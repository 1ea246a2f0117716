import csv
import hashlib
import io
import json
import socket

import pytest

from tests.gate.faulty_airflow import HANG, PASSWORD, TOKEN
from tests.gate.lab import FLAWED, RECORDED_LAB, REPAIRED, contract_document, decided, saved

HEALTHY, RUN = "lab_repaired/healthy", r"/dagRuns/healthy$"
MAPPED = "map_mixed_outcomes_all_done"


@pytest.fixture
def gate(cli, server, tmp_path):
    def call(run_id="healthy", *more, terms=REPAIRED):
        manifest = saved(tmp_path / "contract.json", terms) if isinstance(terms, dict) else terms
        done = cli("gate", "--manifest", manifest, "--run-id", run_id, "--airflow-url", server.url, *more)
        assert PASSWORD not in done.stdout + done.stderr
        return decided(done)

    return call


def repaired(**members):
    return json.loads(REPAIRED.read_text()) | members


def by_source(server, dag_id, **members):
    source = hashlib.sha256(server.dags[dag_id]["source"].encode()).hexdigest()
    tasks = [task["task_id"] for task in server.dags[dag_id]["tasks"]]
    return contract_document(tasks, dag_id=dag_id, graph_revision=None, source_sha256=source, **members)


def test_the_lab(gate, server):
    assert gate() == gate("cleared") == ("ACCEPT", "")
    assert gate("false_green", terms=FLAWED) == (
        "REPAIR",
        "`transform` failed. `publish` was blocked by `transform`. "
        "The run is green: the `all_done` leaf `cleanup` hid both.",
    )
    assert {method for method, path in server.requests if path != "/auth/token"} == {"GET"}


def test_a_run_of_several_pages(gate, server):
    names = server.widen(HEALTHY, 245)
    terms = repaired(task_inventory=names, required_success=names)
    assert gate(terms=terms) == ("ACCEPT", "")
    server.runs[HEALTHY]["instances"][-1]["state"] = "failed"
    assert gate(terms=terms) == ("REPAIR", "`step_244` failed.")


def rows(body):
    return body["task_instances"]


FAULTS = {
    "refused login": ("/auth/token", lambda _: 401, None, "refused the login"),
    "broken login": ("/auth/token", lambda _: 500, None, "login at"),
    "login without a token": ("/auth/token", lambda _: b"{}", None, "cannot be decoded"),
    "forbidden": ("taskInstances", lambda _: 403, None, "refused the login"),
    "no such run": (RUN, lambda _: 404, None, "has no run `healthy`"),
    "server error": ("offset=100", lambda _: 502, None, "HTTP 502"),
    "redirect": (RUN, lambda _: 302, None, "HTTP 302"),
    "a proxy's page": (RUN, lambda _: b"<html>Sign in</html>", None, "cannot be decoded"),
    "cut off": ("taskInstances", lambda body: json.dumps(body).encode()[:-9], None, "cannot be decoded"),
    "not text": ("details", lambda _: b'{"dag_id": "\xff"}', None, "cannot be decoded"),
    "row without a state": ("taskInstances", lambda body: rows(body)[0].pop("state"), None, "cannot be decoded"),
    "short first page": ("taskInstances.*offset=0", lambda body: rows(body).pop(), None, "is short"),
    "short last page": ("offset=100", lambda body: rows(body).pop(), None, "is short"),
    "empty page": ("offset=100", lambda body: rows(body).clear(), None, "is short"),
    "short audit log": ("eventLogs", lambda body: body["event_logs"].pop(), None, "is short"),
    "short task list": ("/tasks$", lambda body: body["tasks"].pop(), None, "is short"),
    "missing total": ("taskInstances", lambda body: body.__delitem__("total_entries"), None, "no total"),
    "null total": ("taskInstances", lambda body: body.update(total_entries=None), None, "no total"),
    "changing total": ("offset=100", lambda body: body.update(total_entries=126), None, "changed from 125 to 126"),
    "duplicate": ("offset=100", lambda body: rows(body)[0].update(rows(body)[1]), None, "duplicate rows"),
    "null state": ("offset=100", lambda body: rows(body)[0].update(state=None), None, "not terminal"),
    "unknown state": ("offset=100", lambda body: rows(body)[0].update(state="fine"), None, "not a known state"),
    "other task": ("offset=100", lambda body: rows(body)[0].update(task_id="new"), None, "unexpected `new`"),
    "no tasks": ("taskInstances", lambda body: body.update(task_instances=[], total_entries=0), None, "no tasks"),
    "other run's row": ("offset=100", lambda body: rows(body)[0].update(dag_run_id="x"), None, "another run"),
    "other run": (RUN, lambda body: body.update(dag_run_id="other"), None, "is of `other`"),
    "other DAG": (RUN, lambda body: body.update(dag_id="other"), None, "of `other`"),
    "still running": (RUN, lambda body: body.update(state="running"), None, "has not ended"),
    "other tag": ("details", lambda body: body["tags"][0].update(name="graph_revision:v3"), None, "is `v3`"),
    "other conf": (RUN, lambda body: body.update(conf={"graph_revision": "v1"}), None, "conf says"),
    "task moved": ("offset=100", lambda body: rows(body)[0].update(try_number=2), [2], "changed while it was read"),
    "run moved": (RUN, lambda body: body.update(state="queued"), [2], "changed while it was read"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_each_fault_holds(gate, server, fault):
    names = server.widen(HEALTHY, 120)
    *how, cause = FAULTS[fault]
    server.fault(*how)
    decision, reasons = gate(terms=repaired(task_inventory=names, required_success=names))
    assert decision == "HOLD"
    assert cause in reasons


@pytest.mark.parametrize("place", ["/auth/token", "taskInstances"])
def test_a_time_out_holds(gate, server, place):
    server.fault(place, lambda _: HANG)
    decision, reasons = gate("healthy", "--timeout", "0.5")
    assert decision == "HOLD"
    assert "timed out" in reasons


def test_a_server_that_is_down_holds(cli):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}"
        assert decided(cli("gate", "--manifest", REPAIRED, "--run-id", "r", "--airflow-url", url))[0] == "HOLD"


def test_an_instance_is_known_by_task_and_index_and_not_by_its_id(gate, server):
    server.fault("taskInstances", lambda body: (rows(body).reverse(), rows(body)[0].update(id="new")), [2])
    assert gate() == ("ACCEPT", "")


def test_a_token_serves_in_place_of_a_login(gate, server, monkeypatch):
    monkeypatch.delenv("VERDAG_AIRFLOW_USERNAME")
    monkeypatch.delenv("VERDAG_AIRFLOW_PASSWORD")
    assert "VERDAG_AIRFLOW_TOKEN" in gate()[1]
    monkeypatch.setenv("VERDAG_AIRFLOW_TOKEN", TOKEN + "\n")
    assert gate() == ("ACCEPT", "")
    server.token = "another"
    decision, reasons = gate()
    assert decision == "HOLD"
    assert TOKEN not in reasons


def test_a_token_that_runs_out_is_renewed(gate, server):
    server.fault("details", lambda _: setattr(server, "token", "the next token"), [1])
    assert gate() == ("ACCEPT", "")


@pytest.mark.parametrize("url", ["airflow:8080", "http://", "http://127.0.0.1:99999", "http://admin:secret@127.0.0.1"])
def test_a_bad_url_is_an_error(cli, url):
    done = cli("gate", "--manifest", REPAIRED, "--run-id", "r", "--airflow-url", url)
    assert done.returncode == 1
    assert "secret" not in done.stderr


def test_a_missing_certificate_file_is_an_error(cli, server, monkeypatch, tmp_path):
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "missing.pem"))
    done = cli("gate", "--manifest", REPAIRED, "--run-id", "r", "--airflow-url", server.url)
    assert done.returncode == 1
    assert "SSL_CERT_FILE" in done.stderr


def test_wait_polls_through_a_missing_run_an_error_and_a_running_run(gate, server):
    server.fault(RUN, lambda _: 404, [1])
    server.fault(RUN, lambda _: 503, [2])
    server.fault(RUN, lambda body: body.update(state="running"), [3])
    assert gate("healthy", "--wait", "120") == ("ACCEPT", "")


def test_wait_ends_at_its_deadline(gate, server):
    server.runs[HEALTHY]["run"]["state"] = "running"
    assert gate("healthy", "--wait", "0.3")[0] == "HOLD"


def test_a_short_wait_shortens_the_time_out(gate, server, monkeypatch):
    monkeypatch.setattr("verdag.cli.gate_options.REST_TIMEOUT", 4.0)
    server.fault("/auth/token", lambda _: HANG)
    assert "did not answer in 1 s" in gate("healthy", "--wait", "0.1")[1]


def test_wait_does_not_repeat_a_refused_login(gate, server, monkeypatch):
    monkeypatch.setenv("VERDAG_AIRFLOW_PASSWORD", "wrong")
    assert gate("healthy", "--wait", "120")[0] == "HOLD"
    assert server.requests.count(("POST", "/auth/token")) == 1


def test_a_scheduled_run_passes_on_its_tag(gate, server):
    server.runs[HEALTHY]["run"].update(conf=None, run_type="scheduled")
    assert gate() == ("ACCEPT", "")


@pytest.mark.parametrize("versions", [[1], [1, 2], []])
def test_the_tag_is_credited_only_to_a_run_that_is_wholly_of_the_latest_version(gate, server, versions):
    dag, run = server.dags["lab_repaired"], server.runs[HEALTHY]["run"]
    dag["details"]["latest_dag_version"]["version_number"] = 2
    dag["source 2"] = "edited since"
    run["dag_versions"] = [{"version_number": number} for number in versions]
    source = hashlib.sha256((RECORDED_LAB / "lab.py").read_text().encode()).hexdigest()
    assert ("whose revision is not shown" if versions == [1, 2] else "Nothing shows") in gate()[1]
    assert gate(terms=repaired(source_sha256=source))[0] == ("ACCEPT" if versions == [1] else "HOLD")
    run["conf"] = {"graph_revision": "v2"}
    assert gate()[0] == ("HOLD" if versions == [1, 2] else "ACCEPT")  # a conf cannot speak for two versions


@pytest.mark.parametrize(
    ("terms", "run_id", "cause"),
    [
        (FLAWED, "marked", "`transform` was marked `success` by admin"),
        (FLAWED, "marked_down", "`publish` was marked `success` by a person"),
        (REPAIRED, "bulk", "`transform` was marked `success` by a person"),
    ],
)
def test_a_mark_holds_however_it_was_made(gate, terms, run_id, cause):
    decision, reasons = gate(run_id, terms=terms)
    assert decision == "HOLD"
    assert cause in reasons
    assert gate(run_id, terms=json.loads(terms.read_text()) | {"allow_marked": True})[0] == "ACCEPT"


def test_a_run_that_was_marked_green(gate):
    assert gate("run_marked")[0] == "REPAIR"
    decision, reasons = gate("run_marked", terms=repaired(required_success=["prepare"]))
    assert decision == "HOLD"
    assert "run was marked `success` by admin" in reasons


def test_a_mark_that_a_later_try_replaced_is_forgotten(gate, server):
    events = server.runs["lab_repaired/cleared"]["events"]
    mark = events[4] | {"event": "patch_task_instance", "map_index": None, "extra": '{"new_state": "success"}'}
    events[5:5] = [mark | {"task_id": name} for name in ("transform", "publish")]
    assert gate("cleared") == ("ACCEPT", "")


def test_without_the_audit_log_there_is_a_warning(cli, server):
    server.fault("eventLogs", lambda _: 403)
    done = cli("gate", "--manifest", REPAIRED, "--run-id", "healthy", "--airflow-url", server.url)
    assert decided(done) == ("ACCEPT", "")
    assert "audit log" in done.stderr


def keep_only(record, *keys):
    for key in set(record).difference(keys):
        del record[key]


@pytest.mark.parametrize("status", [403, 404, 405, 501])
def test_a_server_with_few_routes_and_fields_is_enough(gate, server, status):
    server.fault("eventLogs|details|/tasks$", lambda _: status)
    server.fault("dagSources", lambda body: keep_only(body, "content"))
    keep_only(server.runs[HEALTHY]["run"], "dag_id", "dag_run_id", "state", "dag_versions")
    for row in server.runs[HEALTHY]["instances"]:
        keep_only(row, "task_id", "state")
    assert gate() == gate(terms=by_source(server, "lab_repaired")) == ("ACCEPT", "")
    server.dags["lab_repaired"]["details"]["latest_dag_version"]["version_number"] += 1
    assert "Nothing shows" in gate()[1]
    server.fault("dagVersions", lambda _: status)
    server.runs[HEALTHY]["run"]["dag_versions"] = []
    assert "Nothing shows" in gate()[1]


def test_a_server_may_give_all_instances_in_one_page(gate, server):
    names = server.widen(HEALTHY, 120)
    server.fault("taskInstances", lambda body: body.update(task_instances=server.runs[HEALTHY]["instances"]))
    assert gate(terms=repaired(task_inventory=names, required_success=names)) == ("ACCEPT", "")


@pytest.mark.parametrize("conf", [None, {"graph_revision": "v2"}])
def test_two_revision_tags_hold_whatever_the_conf_claims(gate, server, conf):
    server.runs[HEALTHY]["run"]["conf"] = conf
    server.dags["lab_repaired"]["details"]["tags"].append({"name": "graph_revision:v3"})
    assert gate() == ("HOLD", "The DAG has several `graph_revision` tags: `v2` and `v3`. Keep one.")


def test_a_change_to_a_task_whose_content_was_not_logged_counts_as_a_mark(gate, server):
    server.runs[HEALTHY]["events"] = [{"event": "patch_task_instance", "task_id": "transform", "owner": "admin"}]
    assert "`transform` was marked `success` by admin" in gate()[1]


def test_without_a_topology_the_failure_behind_a_blocked_task_is_named(gate, server):
    server.fault("/tasks$", lambda _: 404)
    terms = json.loads(FLAWED.read_text()) | {"required_success": ["publish"]}
    assert gate("false_green", terms=terms) == (
        "REPAIR",
        "`transform` failed. `publish` was blocked (`upstream_failed`).",
    )


def test_mapped_tasks(gate, server):
    assert gate("r", terms=by_source(server, MAPPED, required_success=["bump"])) == ("ACCEPT", "")
    assert gate("r", terms=by_source(server, MAPPED))[1].startswith("`scale[1]` failed. `scale[2]` was skipped.")
    decision, reasons = gate("r", terms=by_source(server, "map_chained_empty", required_success=["first"]))
    assert decision == "REPAIR"
    assert "`first` has no instance" in reasons


def test_a_deleted_last_instance_is_missed(gate, server):
    decision, reasons = gate("marked", terms=by_source(server, MAPPED))
    assert decision == "HOLD"
    assert "`scale` has 3 instances, and its length in `map_lengths` is 4" in reasons
    assert "`scale[1]` was marked" in reasons


@pytest.fixture
def audit(cli, server):
    def call(*more):
        done = cli("audit", "--airflow-url", server.url, "--json", *more)
        findings = json.loads(done.stdout)["findings"]
        assert done.returncode == (2 if findings else 0)
        return {f"{each['dag_id']}/{each['run_id']}": each for each in findings}

    return call


def test_an_audit_lists_the_false_greens_and_changes_nothing(audit, server):
    found = audit()
    marked = {"lab_flawed/marked", "lab_flawed/marked_down", "lab_repaired/bulk", f"{MAPPED}/marked"}
    assert set(found) == {"lab_flawed/false_green", "lab_repaired/run_marked", f"{MAPPED}/r", *marked}
    assert {found[name]["decision"] for name in marked} == {"HOLD"}
    assert "`scale` has 3 instances" in found[f"{MAPPED}/marked"]["first_cause"]  # its fourth was deleted
    finding = found["lab_flawed/false_green"]
    assert (finding["graph_revision"], finding["first_cause"]) == ("v1", "`transform` failed.")
    assert finding["window_end"] == server.runs["lab_flawed/false_green"]["run"]["end_date"]
    assert {method for method, path in server.requests if path != "/auth/token"} == {"GET"}
    assert set(audit("--dag", "lab_flawed")) == {
        "lab_flawed/false_green",
        "lab_flawed/marked",
        "lab_flawed/marked_down",
    }
    assert audit("--since", "26 Dec 2026") == {}


def test_an_audit_asks_dag_by_dag_where_it_must_and_filters_for_itself(audit, server):
    expected = audit()
    server.fault("/~/", lambda _: 404)
    assert audit() == expected
    runs = [each["run"] for each in server.runs.values() if each["run"]["dag_id"] == "lab_flawed"]
    runs.append(runs[0] | {"dag_run_id": "going", "state": "running", "end_date": None})
    server.fault(r"lab_flawed/dagRuns\?", lambda body: body.update(dag_runs=runs, total_entries=len(runs)))
    assert audit() == expected
    assert audit("--since", "26 Dec 2026") == {}


def test_an_audit_holds_a_run_that_it_cannot_read(audit, server):
    server.fault("healthy/taskInstances", lambda _: 500)
    assert audit("--dag", "lab_repaired")[HEALTHY]["decision"] == "HOLD"


def test_an_audit_applies_a_contract_to_earlier_revisions(audit, server, tmp_path):
    server.runs[HEALTHY]["instances"][1]["state"] = "skipped"
    assert HEALTHY not in audit("--dag", "lab_repaired")
    names = [*repaired()["task_inventory"], "added_since"]
    newer = saved(tmp_path / "c", repaired(graph_revision="v3", task_inventory=names, required_success=names))
    found = audit("--dag", "lab_repaired", "--manifest", newer)
    assert (found[HEALTHY]["decision"], found[HEALTHY]["first_cause"]) == ("REPAIR", "`transform` was skipped.")
    assert "lab_repaired/cleared" not in found


def test_an_audit_as_a_table_and_as_csv(cli, server):
    server.dags["lab_flawed"]["details"]["tags"][0]["name"] = "graph_revision:=1+1"
    arguments = ["audit", "--airflow-url", server.url, "--dag", "lab_flawed"]
    table = cli(*arguments)
    assert "Hid failed or skipped work: 1." in table.stdout
    assert "Read 3 of 3" in table.stderr
    row, _, _ = csv.DictReader(io.StringIO(cli(*arguments, "--format", "csv").stdout))
    assert (row["run_id"], row["graph_revision"]) == ("false_green", "'=1+1")


def test_an_audit_that_cannot_list_the_runs_is_an_error(cli, server):
    server.fault("dagRuns", lambda _: 500)
    assert cli("audit", "--airflow-url", server.url).returncode == 1
