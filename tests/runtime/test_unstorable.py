"""Values of the user's that cannot go into a report or a request as they are."""

import pytest

from tests.runtime.world import assignment_for
from verdag.core.model.errors import VerdagError

ABOVE = r"""
import dataclasses, datetime, decimal, attrs
from airflow.sdk import Asset, AssetAlias
from airflow.sdk.exceptions import AirflowRescheduleException
from airflow.triggers.base import BaseTrigger, TriggerEvent

ASSET, ALIAS = Asset("a"), AssetAlias("alias")
BIG, NAME, CYCLE = 2**70, "caf\udce9.csv", []
CYCLE.append(CYCLE)

@dataclasses.dataclass
class Plain:
    rows: int = 1

@attrs.define
class Defined:
    day: datetime.date = datetime.date(2026, 1, 2)

class Fires(BaseTrigger):
    def __init__(self, given=None):
        super().__init__()
        self.given = given

    def serialize(self):
        return f"{__name__}.Fires", {"given": self.given}

    async def run(self):
        yield TriggerEvent({"file": NAME})

def extra(value):
    return lambda outlet_events: setattr(outlet_events[ASSET], "extra", value)

def reschedule():
    raise AirflowRescheduleException(datetime.datetime.max.replace(tzinfo=datetime.UTC))

def note(context):
    with (HERE / context["ti"].task_id).open("a") as file:
        print(context["ti"].state.value, type(context["exception"]).__name__, file=file)

ACCEPTED = [float("nan"), "a\0b", {1}, decimal.Decimal("1.5"), Path("/a"), {1: 2}, Plain(), Defined()]
WORK = {
    "big": extra({"v": [BIG]}),
    "name": extra({"v": NAME}),
    "key": extra({NAME: 1}),
    "cycle": extra({"v": CYCLE}),
    "object": extra({"v": object()}),
    "alias": lambda outlet_events: outlet_events[ALIAS].add(Asset(NAME, uri="s3://a")),
    "kwargs": lambda task: task.defer(trigger=Fires(), method_name="execute", kwargs={"v": BIG}),
    "arguments": lambda task: task.defer(trigger=Fires(NAME), method_name="execute"),
    "event": lambda task: task.defer(trigger=Fires(), method_name="execute"),
    "reschedule": reschedule,
    "result": lambda: {"v": BIG},
    "variable": lambda: Variable.set("file", NAME),
    "accepted": extra({"v": ACCEPTED}),
    "no_dict": lambda outlet_events: outlet_events[ALIAS].add(ASSET, extra=[1]),
}
"""

BODY = """
for name, work in WORK.items():
    callbacks = {"on_retry_callback": note, "on_failure_callback": note, "on_success_callback": note}
    task(task_id=name, outlets=[ASSET, ALIAS], retries=int(name == "big"), retry_delay=0, **callbacks)(work)()
task(task_id="shown")(lambda number, file: number == BIG and file == NAME)(BIG, NAME)
"""


@pytest.fixture(scope="module")
def dag(world):
    return world.load(BODY, ABOVE)


@pytest.fixture(scope="module")
def ended(world, dag):
    return world.run_loaded(dag)


@pytest.mark.parametrize(
    ("task_id", "said"),
    [
        ("big", "`extra` of the event for the asset 'a' cannot be stored: its part ['v'][0] is a whole number of more"),
        ("name", "its part ['v'] is text that is not valid Unicode. Escape it"),
        ("key", r"its part ['caf\udce9.csv'] is text that is not valid Unicode"),
        ("cycle", "contains itself"),
        ("object", "an object of the class object"),
        ("alias", "its part ['name'] is text that is not valid Unicode"),
        ("kwargs", "The deferral's `kwargs` cannot be stored: its part ['v'] is a whole number"),
        ("arguments", "The trigger's arguments cannot be stored: its part ['given'] is text"),
        ("event", "The trigger's event cannot be stored: its part ['event']['file'] is text"),
        ("reschedule", "year 10000 is out of range"),
        ("result", "SetXCom 'return_value' cannot be stored: its part ['v'] is a whole number"),
        ("variable", "PutVariable 'file' cannot be stored: it is text that is not valid Unicode"),
    ],
)
def test_the_task_fails_and_says_which_value(ended, task_id, said):
    why = "trigger_failed" if task_id == "event" else "raised"
    assert (ended[task_id].state, ended[task_id].reason.why) == ("failed", why)
    assert said in ended[task_id].reason.detail


def test_it_is_retried_and_calls_back_as_for_any_failure(ended):
    assert ended.wrote("big") == "up_for_retry Unstorable\nfailed Unstorable\n"


class NoneInactive:
    async def ask(self, assignment, request):
        return {"type": "InactiveAssetsResult"} if request["type"] == "ValidateInletsAndOutlets" else None


def test_what_airflow_accepts_in_an_extra_becomes_json(world, dag):
    report = world.wait(world.runtime.run(assignment_for(dag, "accepted"), NoneInactive(), len, id))
    expected = [None, "a\0b", [1], "1.5", "/a", {"1": 2}, {"rows": 1}, {"day": "2026-01-02"}]
    assert [event["extra"] for event in report.outlet_events] == [{"v": expected}]


def test_an_extra_that_is_no_dict_does_not_cost_the_event(world, dag):
    log = bytearray()
    [event] = world.wait(
        world.runtime.run(assignment_for(dag, "no_dict"), NoneInactive(), log.extend, id)
    ).outlet_events
    assert (event["source_alias_name"], "extra" in event) == ("alias", False)
    assert b"is a list and not a dict" in log


def test_a_rendered_field_is_kept_as_text_and_fails_nothing(ended):
    assert ended.result("shown") is True
    assert ended.rendered("shown")["op_args"] == [str(2**70), r"caf\udce9.csv"]


def test_a_file_that_defines_such_a_value_is_told_where(world):
    with pytest.raises(VerdagError, match=r"\['params'\]\['rows'\]\['value'\] is a whole number of more than 64 bits"):
        world.load("EmptyOperator(task_id='a')", options="params={'rows': 2**70}")
