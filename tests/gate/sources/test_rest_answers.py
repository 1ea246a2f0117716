"""The answers that the REST source takes from Airflow 3.1 and later."""

import pytest

from tests.gate.sources.test_rest_after_people import HEALTHY, after, row, run_again
from verdag.gate.sources.files import read_bundle
from verdag.gate.sources.rest_answers import NOT_SHOWN

ADA = {"id": "7", "name": "ada"}


@pytest.fixture
def collect(cli, server, tmp_path):
    def call():
        flags = ("--dag", "lab_repaired", "--run-id", "healthy", "--out", tmp_path, "--airflow-url", server.url)
        assert cli("collect", *flags).returncode == 0
        seen = read_bundle(tmp_path / "lab_repaired__healthy")
        assert not seen.problems
        return seen

    return call


def asked(server, task_id, seconds, **fields):
    """It was answered so long after the run's end, or with None never."""
    answer = {} if seconds is None else {"responded_at": after(server, seconds), "chosen_options": ["Approve"]}
    detail = {"task_instance": row(server, task_id), "subject": "Go?", **answer, **fields}
    server.runs[HEALTHY].setdefault("hitl_details", []).append(detail)
    events = server.runs[HEALTHY]["events"]
    events.insert(0, events[0] | {"event": "awaiting_input", "task_id": task_id, "map_index": -1, "extra": None})


def answers(seen):
    return {each.task_id: each.answers[0] for each in seen.evidence.tasks if each.answers}


def test_an_answer_comes_with_who_gave_it(server, collect):
    asked(server, "prepare", -1, responded_by_user=ADA, params_input={"size": 2, "api_key": "k-123456"})
    asked(server, "publish", -1, responded_by_user=None)
    asked(server, "cleanup", None)
    given = answers(collect())
    assert given.keys() == {"prepare", "publish"}
    assert (given["prepare"].responded_by.name, given["prepare"].params_input) == ("ada", {"size": 2, "api_key": "***"})
    assert "the default `Approve` was taken" in given["publish"].told()


def test_an_answer_that_the_latest_try_never_got_is_left_out(server, collect):
    run_again(server, "prepare", "cleanup")
    row(server, "transform").update(state="failed")
    row(server, "publish").update(state="skipped")
    for task_id, seconds in {"prepare": -25, "transform": 60, "publish": -60, "cleanup": -18.8}.items():
        asked(server, task_id, seconds, responded_by_user=ADA)
    assert answers(collect()).keys() == {"cleanup"}


def test_answers_that_are_withheld_give_a_warning(server, collect):
    row(server, "publish").update(operator="ApprovalOperator")
    server.fault("hitlDetails", lambda _: 403)
    assert NOT_SHOWN in collect().warnings


def test_a_run_in_which_no_task_waited_costs_no_request(server, collect):
    collect()
    assert not [path for _, path in server.requests if "hitlDetails" in path]


def test_a_log_without_tries_rules_out_no_answer(server, collect):
    asked(server, "prepare", -1, responded_by_user=ADA)
    server.runs[HEALTHY]["events"].clear()  # as on Airflow 3.1
    assert answers(collect()).keys() == {"prepare"}


def test_airflow_3_0_is_not_asked(server, collect):
    asked(server, "prepare", -1)
    server.fault("/version", lambda body: body.update(version="3.0.6"))
    collect()
    assert not [path for _, path in server.requests if "hitlDetails" in path]


def test_a_success_that_follows_a_wait_for_input_without_running_again_is_a_mark(server, collect):
    [*_, ending] = (each for each in server.runs[HEALTHY]["events"] if each["task_id"] == "cleanup")
    ending.update(event="awaiting_input")
    assert [each.task_id for each in collect().evidence.tasks if each.marked_by] == ["cleanup"]
