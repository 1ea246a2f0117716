"""Airflow's routes for requests and answers. Every reply is held to Airflow's description of them."""

import pytest

from tests.engine.api.v2.spec import PARAMETERS_LACKING_SINCE_3_4, Api, operations
from tests.engine.api.v2.test_surface import NOT_FILTERS, query_parameters, unlikely
from tests.support.api import client_for
from tests.support.specs import dag, task
from verdag.core.model.spec import Fixed, Mapping

RUN = "/dags/dag/dagRuns/run"
ALL = "/dags/~/dagRuns/~/hitlDetails"
ORDERS = """ti_id subject responded_at created_at responded_by_user_id responded_by_user_name dag_id run_id
    task_display_name run_after rendered_map_index task_instance_operator task_instance_state"""
FORM = {"size": 1, "password": {"value": "in the file", "description": "The key", "schema": {"type": "string"}}}


def at(task_id, map_index=-1):
    return f"{RUN}/taskInstances/{task_id}/{map_index}/hitlDetails"


def subjects(api, path=ALL, **query):
    return api.column(path, "subject", **query)


@pytest.fixture
def run(engine):
    run = engine.trigger(dag(task("approve"), task("form"), task("each", mapping=Mapping(Fixed(2))), task("plain")))
    engine.trigger(dag(task("only"), dag_id="quiet"))
    engine.asks("approve", subject="Deploy?", body="To *prod*", assigned_users=[{"id": "operator", "name": "Op"}])
    engine.advance(1)
    engine.asks("form", subject="Fill in", options=["OK"], params=FORM)
    for index in (0, 1):
        engine.asks(f"each[{index}]", subject=f"Shard {index}", options=["a", "b"], multiple=True)
    return run


@pytest.fixture
def api(engine, run):
    return Api(client_for(engine.store, "operator"))


def test_an_answer_is_taken_once_and_only_from_those_who_may_give_it(engine, run, api):
    yes = {"chosen_options": ["Approve"]}
    viewer, admin = (Api(client_for(engine.store, role)) for role in ("viewer", "admin"))
    assert viewer.get(at("approve"))["assigned_users"] == [{"id": "operator", "name": "Op"}]
    viewer.patch(at("form"), {"chosen_options": ["OK"]}, status=403)
    admin.patch(at("approve"), yes, status=403)
    for path in (at("plain"), at("absent"), at("each"), at("approve").replace("/run/", "/other/")):
        api.patch(path, yes, status=404)
        api.get(path, status=404)
    for options in (["Maybe"], ["Approve", "Reject"]):
        api.patch(at("approve"), {"chosen_options": options}, status=400)
    api.patch(at("approve"), {"chosen_options": []}, status=422)
    api.patch(at("approve"), yes | {"params_input": {"a": [{"__classname__": "a.B"}]}}, status=422)
    api.patch(at("approve"), yes | {"params_input": {"a": 2**70}}, status=400)
    api.patch(at("approve"), yes | {"request_created_at": "2020-01-01T00:00:00Z"}, status=409)
    assert engine.states(run)["approve"] == "awaiting_input"

    given = api.patch(at("approve"), yes | {"request_created_at": api.get(at("approve"))["created_at"]})
    assert given["responded_by"] == {"id": "operator", "name": "operator"}
    api.patch(at("approve"), {"chosen_options": ["Reject"]}, status=409)
    shown = api.get(at("approve"))
    assert (shown["chosen_options"], shown["task_instance"]["state"]) == (["Approve"], "scheduled")
    assert api.events(event="update_hitl_detail", task_id="approve") == [("update_hitl_detail", "operator")]


def test_a_secret_in_the_form_is_masked_for_people_and_whole_for_the_task(engine, run, api):
    form = api.get(at("form"))["params"]
    assert {name: each["value"] for name, each in form.items()} == {"size": 1, "password": "***"}
    api.patch(at("form"), {"chosen_options": ["OK"], "params_input": {"size": 2, "password": "***"}})
    engine.settle()
    assert engine.event("form")["params_input"] == {"size": 2, "password": "in the file"}
    assert "in the file" not in api.send("GET", ALL).text


def test_each_try_keeps_its_request(engine, run, api):
    api.patch(at("each", 1), {"chosen_options": ["a", "b"]})
    engine.clear(run, ("each", 1))
    engine.asks("each[1]", subject="Again")
    first, second = (api.get(f"{at('each', 1)}/tries/{number}") for number in (1, 2))
    assert (first["subject"], first["chosen_options"], first["task_instance"]["try_number"]) == (
        "Shard 1",
        ["a", "b"],
        1,
    )
    assert (second["subject"], second["response_received"]) == ("Again", False)
    api.get(f"{at('each', 1)}/tries/3", status=404)
    assert subjects(api, task_id="each") == ["Shard 0", "Again"]


def test_the_list_has_every_filter_and_order(api):
    api.patch(at("approve"), {"chosen_options": ["Approve"]})
    assert subjects(api, f"{RUN}/hitlDetails", order_by="-subject", limit=2, offset=1) == ["Shard 0", "Fill in"]
    assert subjects(api, "/dags/quiet/dagRuns/~/hitlDetails") == []
    assert subjects(api, state=["deferred", "awaiting_input"], response_received=False, map_index=-1) == ["Fill in"]
    for query in (
        {"responded_by_user_id": "operator", "responded_by_user_name": ["operator", "other"]},
        {"subject_search": "depl", "body_search": "PROD", "task_id_prefix_pattern": "app", "dag_id_pattern": "da"},
        {"created_at_lt": api.get(at("form"))["created_at"]},
    ):
        assert subjects(api, **query) == ["Deploy?"]
    [listing] = (each for _, _, each in operations() if each["operationId"] == "get_hitl_details")
    parameters = query_parameters(listing)
    for name in parameters.keys() - NOT_FILTERS - PARAMETERS_LACKING_SINCE_3_4:
        assert len(subjects(api, **{name: unlikely(name, parameters[name])})) < 4, name
    for order in ORDERS.split():
        assert subjects(api, order_by=order) == subjects(api, order_by=f"-{order}")[::-1]


def test_the_ui_counts_what_waits(api):
    def pending(**query):
        cards = api.client.get("/ui/dags", params=query).json()["dags"]
        return {card["dag_id"]: len(card["pending_actions"]) for card in cards}

    api.patch(at("approve"), {"chosen_options": ["Approve"]})
    assert pending() == {"dag": 3, "quiet": 0}
    assert (pending(has_pending_actions=True), pending(has_pending_actions=False)) == ({"dag": 3}, {"quiet": 0})
    since = {"start_date": "2020-01-01T00:00:00Z", "end_date": "2999-01-01T00:00:00Z"}
    counts = api.client.get("/ui/dashboard/historical_metrics_data", params=since).json()
    assert counts["task_instance_states"]["awaiting_input"] == 3
    assert len(api.column(f"{RUN}/taskInstances", "task_id", state="awaiting_input")) == 3
