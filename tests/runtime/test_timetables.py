"""What a runtime process makes of a custom timetable's answers."""

from datetime import UTC, datetime, timedelta

import pytest

from tests.runtime.versions import since_3_4
from verdag.core import timetables
from verdag.core.model.errors import Unsupported
from verdag.core.model.questions import Unanswered
from verdag.core.model.runs import RunType
from verdag.core.timetables import custom
from verdag.core.timetables.kinds import Window
from verdag.engine.task_test import TrialRequest, trial_run

START = datetime(2026, 3, 1, tzinfo=UTC)
PLUGIN = """
    from datetime import timedelta
    from airflow.plugins_manager import AirflowPlugin
    from airflow.sdk import Variable
    from airflow.timetables.base import DagRunInfo, DataInterval, Timetable

    class Scripted(Timetable):
        def __init__(self, key=""):
            self.key = key

        def serialize(self):
            return {"key": self.key}

        @classmethod
        def deserialize(cls, data):
            return cls(**data)

        def next_dagrun_info(self, *, last_automated_data_interval, restriction):
            day = last_automated_data_interval.end.add(days=1) if last_automated_data_interval else restriction.earliest
            return eval(Variable.get("answer"))

        def generate_run_id(self, **_):
            return eval(Variable.get("id"))

        def infer_manual_data_interval(self, *, run_after):
            return DataInterval(run_after.subtract(days=len(self.key)), run_after)

    class Plugin(AirflowPlugin):
        name = "scripted"
        timetables = [Scripted]
"""


def load(world, key="''", plugin=PLUGIN):
    body = f"dag.timetable = Scripted({key})\ntask(lambda data_interval_start: str(data_interval_start), task_id='a')()"
    return world.load(body, "from scripted import Scripted", plugins__scripted=plugin)


@pytest.fixture(scope="module")
def dag(world):
    return load(world)


def runs(world, dag, answer="DagRunInfo.exact(day)", run_id="'fine'", count=3, **options):
    world.store_variable("answer", answer)
    world.store_variable("id", run_id)
    question = custom.runs_question(
        dag.spec, Window(START, None, catchup=True), None, count, run_type=RunType.SCHEDULED, **options
    )
    return world.wait(world.runtime.evaluate(dag.code, question))


@pytest.mark.parametrize(
    ("answer", "run_id", "message"),
    [
        ("day", "'fine'", "gave a DateTime in place of a DagRunInfo"),
        ("Timetable.next_dagrun_info(self, last_automated_data_interval=0, restriction=0)", "'fine'", "has no `next_"),
        ("DagRunInfo(day, None)", "'fine'", "without a data interval"),
        ("DagRunInfo.exact(day.naive())", "'fine'", "in place of a datetime with a time zone"),
        ("DagRunInfo(None, DataInterval.exact(day))", "'fine'", "gave None in place of a datetime"),
        ("DagRunInfo(day, DataInterval.exact(day), None, 'eu')", "'fine'", "for a partition"),
        ("DagRunInfo.exact(restriction.earliest)", "'fine'", "does not move forward"),
        ("DagRunInfo.exact(day)", "'../up'", "gave a wrong run id"),
        ("DagRunInfo.exact(day)", "None", "a run id of the type NoneType"),
    ],
)
def test_nonsense_is_named(world, dag, answer, run_id, message):
    with pytest.raises(Unanswered, match=message):
        runs(world, dag, answer, run_id)


def test_a_timetable_without_an_end_is_asked_only_up_to_a_date(world, dag):
    slots = runs(world, dag, count=1_000, until=START + timedelta(days=2))
    assert [slot.logical_date.day for slot in slots] == [1, 2, 3]


def test_a_secret_parameter_stays_out_of_the_spec_and_a_local_run_still_uses_it(world):
    world.store_variable("calendar_password", "open-sesame")
    dag = load(world, "Variable.get('calendar_password')")
    ended = world.run_loaded(dag)

    assert "open-sesame" not in repr(dag.spec)
    assert ended.run.data_interval_end - ended.run.data_interval_start == timedelta(days=len("open-sesame"))
    assert datetime.fromisoformat(ended.result("a")) == ended.run.data_interval_start


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (("infer_manual_data_interval", "unused"), "has no `infer_manual_data_interval`"),
        (("len(self.key)", "1 / 0"), "raised ZeroDivisionError"),
    ],
)
def test_a_command_runs_a_dag_whose_timetable_infers_no_interval(world, caplog, edit, cause):
    """As release 3e6bdfb did."""
    dag = load(world, plugin=PLUGIN.replace(*edit))
    ended = world.run_loaded(dag)
    tried = world.wait(trial_run(world.store, world.runtime, dag, TrialRequest(task_id="a", logical_date=START)))

    assert datetime.fromisoformat(ended.result("a")) == ended.run.data_interval_end == ended.run.logical_date
    assert (tried.data_interval_start, tried.data_interval_end) == (START, START)
    assert sum(cause in each and "interval is empty" in each for each in caplog.messages) == 2


@since_3_4
def test_a_timetable_that_groups_asset_events_is_refused_by_a_server(world, dag):
    timetables.check_schedule(dag.spec)
    grouping = load(world, plugin=PLUGIN.replace("generate_run_id", "group_asset_events"))
    with pytest.raises(Unsupported, match="would not call its `group_asset_events`"):
        timetables.check_schedule(grouping.spec)
