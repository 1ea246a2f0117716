"""Which runs are judged, when, and in how many requests."""

from datetime import UTC, datetime, timedelta

import pytest

from verdag.gate.sources.replies import Unreadable
from verdag.watch.metrics import Health
from verdag.watch.polling import keep_polling

DAY = 86_400


def test_only_a_false_green_is_told_and_only_once(airflow, watching):
    airflow.end("lies")
    airflow.end("good", "success")
    airflow.end("red", state="failed")
    assert watching.poll() == [("lies", "REPAIR")]
    assert watching.poll(25) == []
    assert watching.state.totals("verdicts") == {"ACCEPT": 1, "REPAIR": 1}


def test_a_run_that_is_cleared_is_told_again_until_it_is_repaired(airflow, watching):
    ids = set()
    for load, state, event in [
        ("failed", "success", "run_not_accepted"),
        ("failed", "success", "run_not_accepted"),
        ("failed", "failed", "run_failed"),
        ("failed", "success", "run_not_accepted"),
        ("success", "success", "run_accepted"),
    ]:
        airflow.end("r", load, state=state)
        watching.poll(2)
        assert [notice.event for notice in watching.notices] == [event]
        assert watching.state.false_greens() == ({"sales": 1} if event == "run_not_accepted" else {})
        ids.add(watching.notices[0].id)
        airflow.clear("r")
        assert watching.poll() == []
        airflow.tick(3 * DAY)
    assert len(ids) == 5


def test_a_red_run_that_is_marked_green_weeks_later_is_told(airflow, watching):
    airflow.end("r", state="failed")
    assert watching.poll(21, every=DAY) == []
    airflow.mark_run("r", "success")
    assert watching.poll() == [("r", "REPAIR")]


@pytest.mark.parametrize("polls_before", [1, 10, 21])
@pytest.mark.parametrize(("before", "mark", "told"), [("success", "failed", "REPAIR"), ("skipped", "success", "HOLD")])
def test_a_mark_that_leaves_the_runs_row_alone_is_seen(airflow, watching, polls_before, before, mark, told):
    watching.poll()
    airflow.tick(5)
    airflow.end("r", before)
    assert watching.poll(polls_before, every=3_600) == []
    airflow.mark_load("r", mark)
    assert watching.poll(10) == [("r", told)]
    assert watching.poll(10) == []


def test_a_mark_over_a_told_failure_is_no_repair(airflow, watching):
    airflow.end("logged")
    airflow.end("unlogged")
    watching.poll()
    airflow.mark_load("logged", "success")
    airflow.instances["sales", "unlogged"][0] |= {"state": "success", "updated_at": airflow.now}
    airflow.events = [each for each in airflow.events if each["run_id"] == "logged"]
    assert watching.poll(10) == [("logged", "HOLD")]
    assert watching.state.false_greens() == {"sales": 2}


def test_a_row_that_is_committed_late_is_not_missed(airflow, watching):
    watching.poll(20)
    airflow.end("r", late_by=280)
    assert watching.poll() == [("r", "REPAIR")]


@pytest.mark.parametrize(("minutes", "warnings"), [(3, 0), (6, 1)])
def test_a_clock_that_is_too_far_ahead_is_warned_of_once(airflow, watching, minutes, warnings):
    airflow.now = datetime.now(UTC) + timedelta(minutes=minutes)
    watching.poll(2)
    assert ["ahead of this machine" in each for each in watching.warnings] == [True] * warnings


def test_a_run_without_a_state_does_not_end_the_watcher(airflow, watching):
    airflow.end("r", "success", state=None)
    airflow.tick(1)
    watching.poll(10)
    airflow.mark_load("r", "failed")
    assert watching.poll(10) == []
    assert watching.state.waiting_runs() == 0


@pytest.mark.parametrize("cleared", [1, 9])
def test_no_run_slips_between_pages_when_others_are_cleared(airflow, watching, cleared):
    airflow.page = 10
    for number in range(25):
        airflow.end(f"r{number}", state="success" if 9 <= number < 20 else "failed")
    airflow.tick(DAY)  # so that the overlap does not save it
    airflow.faults["dagRuns\\?.*offset=9"] = lambda _: [airflow.clear(f"r{n}") for n in range(cleared)] and None
    assert watching.poll() == [(f"r{number}", "REPAIR") for number in range(9, 20)]


def test_a_backlog_is_judged_in_batches(airflow, watching, monkeypatch):
    monkeypatch.setattr("verdag.watch.watcher.BATCH", 2)
    for number in range(5):
        airflow.end(f"r{number}")
    assert watching.poll() == [(f"r{number}", "REPAIR") for number in range(5)]


def test_a_user_who_is_refused_the_list_of_all_runs_is_served_dag_by_dag(airflow, watching):
    airflow.faults["/dags/~/"] = 403
    airflow.end("a")
    airflow.end("b", "success", dag="other")
    airflow.stale.add("sales")
    assert watching.poll() == [("a", "REPAIR")]
    assert watching.state.totals("verdicts") == {"ACCEPT": 1, "REPAIR": 1}
    assert watching.warnings == []


def test_a_passing_failure_to_read_is_no_alert(airflow, watching):
    airflow.end("good", "success")
    airflow.end("lies")
    airflow.faults["/eventLogs"] = 500
    assert watching.poll(8) == []
    airflow.faults.clear()
    assert watching.poll(10) == [("lies", "REPAIR")]


def test_a_lasting_one_is_told_once_and_tried_further(airflow, watching):
    airflow.end("good", "success")
    airflow.faults["/good/taskInstances"] = 500
    assert watching.poll(60, every=120) == [("good", "HOLD")]
    assert "HTTP 500" in watching.notices[0].reasons[0]
    assert sum("/good/" in request for request in airflow.requests) < 20
    airflow.faults.clear()
    assert watching.poll(every=DAY) == [("good", "ACCEPT")]


def test_a_green_run_whose_task_is_still_running_is_waited_for(airflow, watching):
    airflow.end("r", "running")
    assert watching.poll(3) == []
    airflow.instances["sales", "r"][0]["state"] = "failed"
    assert watching.poll(3) == [("r", "REPAIR")]


def test_a_run_that_is_cleared_while_it_is_read_is_no_alert(airflow, watching):
    airflow.end("r")
    airflow.faults["/eventLogs"] = lambda _: airflow.end("r", "success") or airflow.faults.clear()
    assert watching.poll(3) == []
    assert watching.state.totals("verdicts") == {"ACCEPT": 1}


def test_a_run_that_is_deleted_before_it_was_read_is_given_up_aloud(airflow, watching):
    airflow.end("r")
    airflow.faults["/dagRuns/r"] = 500
    watching.poll()
    airflow.faults.clear()
    del airflow.runs["sales", "r"]
    assert watching.poll(5, every=600) == []
    assert "sales r is no longer on the server" in watching.warnings[-1]
    assert watching.state.waiting_runs() == 0


def test_an_outage_in_the_middle_of_a_poll_ends_it_and_loses_no_run(airflow, watching):
    for number in range(6):
        airflow.end(f"r{number}")
    airflow.faults["/dagRuns/r"] = 503
    with pytest.raises(Unreadable, match="did not answer"):
        watching.poll()
    airflow.faults.clear()
    assert len(watching.poll(every=DAY)) == 6


def test_an_outage_is_ridden_out_with_backoff_and_a_new_token(airflow, watching):
    pauses, health = [], Health()

    def wait(seconds):
        pauses.append((seconds, health.up))
        airflow.tick(DAY)
        airflow.end(f"r{len(pauses)}")
        airflow.faults, airflow.token = {".": 502} if len(pauses) < 7 else {}, "second-token"
        if len(pauses) == 8:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        keep_polling(watching.watcher, 30, health, wait, watching.warnings.append)
    assert pauses == [(30, True), *((pause, False) for pause in (30, 60, 120, 240, 300, 300)), (30, True)]
    assert sorted(watching.poll()) == [(f"r{number}", "REPAIR") for number in range(1, 9)]


@pytest.mark.parametrize("every", [30, DAY])
def test_a_sweep_that_fails_stops_nothing_else_and_is_made_up_for(airflow, watching, every):
    watching.poll()
    airflow.tick(5)
    airflow.end("good", "success")
    watching.poll()
    airflow.faults["~/taskInstances"] = 500
    airflow.mark_load("good", "failed")
    airflow.end("lies")
    assert watching.poll(30, every) == [("lies", "REPAIR")]
    assert not watching.watcher.sweeps_work
    airflow.faults.clear()
    assert watching.poll(10) == [("good", "REPAIR")]


def test_the_requests_are_as_few_as_the_manual_says(airflow, watching):
    def requests(polls=1):
        airflow.requests.clear()
        watching.poll(polls)
        return len(airflow.requests) - polls

    airflow.dags |= {f"dag_{number}" for number in range(1_000)}
    assert requests(11) == 2  # sweeps
    airflow.end("red", state="failed")
    assert requests() == 0
    airflow.end("first", "success")
    assert requests() == 2 + 3  # and the DAG's version is now known
    airflow.end("second", "success")
    assert requests() == 2
    airflow.end("lies")
    assert requests() == 2 + 3
    assert requests(6) == 1 + 3  # a sweep, and one more look at each green run
    assert requests(10) == 1


def test_the_state_does_not_grow_for_ever(airflow, watching):
    def remembered():
        return sorted(run_id for (run_id,) in watching.state.sql("SELECT run_id FROM run"))

    airflow.end("lies")
    airflow.end("good", "success")
    airflow.end("red", state="failed")
    watching.poll()
    assert remembered() == ["good", "lies", "red"]
    watching.poll(20, every=DAY)
    assert remembered() == ["lies"]
    assert watching.poll(10, every=10 * DAY) == []
    assert remembered() == []
