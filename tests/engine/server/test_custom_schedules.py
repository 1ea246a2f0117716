"""What a server makes of a custom timetable's answers, on a made-up clock. The answers come from a function here."""

import asyncio
from datetime import timedelta

import pytest
from msgspec.structs import replace

from tests.support.engine import EPOCH
from tests.support.served import Served
from tests.support.specs import dag, task
from verdag.core.model import schedule
from verdag.core.model.about import CustomTimetable, DagAbout
from verdag.core.model.errors import InvalidInput, Unsupported
from verdag.core.model.questions import Unanswered
from verdag.core.model.runs import RunType
from verdag.core.model.schedule import CustomSlot
from verdag.core.timetables import check_schedule
from verdag.core.timetables.custom import check_progress
from verdag.engine import operations
from verdag.engine.server.timetable_asker import TimetableAsker
from verdag.engine.store import custom_timetables, set_aside

HOUR = 3600


def hours(count):
    return EPOCH + timedelta(hours=count)


def at(count):
    return CustomSlot(*[hours(count)] * 4, f"run-{count}")


def custom(serialized="{}", **fields):
    about = DagAbout(timetable=CustomTimetable(serialized=serialized, periodic=True))
    return dag(task("a"), schedule=schedule.CustomSchedule("plugin.Own"), about=about, start_date=EPOCH, **fields)


def hour_of(moment):
    return (moment - EPOCH) // timedelta(hours=1)


def hourly(question, now):
    following = hour_of(question.last.end) + 1 if question.last else 0
    return at(following if question.catchup else max(following, hour_of(now)))


def next_full_hour(_question, now):
    return at(hour_of(now) + 1)


class Asked(Served):
    def __init__(self, store, timetable=hourly, **options):
        super().__init__(store, **options)
        self.timetable, self.questions = timetable, 0

    async def evaluate(self, code, question):
        self.questions += 1
        return list(filter(None, [self.timetable(question, self.clock())]))

    def ask(self):
        asyncio.run(TimetableAsker(self.store, self.evaluate, self.clock).ask("dag"))

    def work(self, seconds=0):
        """Until nothing more is due."""
        self.advance(seconds)
        while (ask_at := self.dag().timetable_ask_at) and ask_at <= self.clock():
            self.ask()
            self.settle()

    def ids(self):
        return [run.run_id for run in self.runs()]


@pytest.fixture
def asked(store):
    return Asked(store)


def test_catchup_goes_on_through_restarts_between_a_run_and_the_next_answer(any_store):
    asked = Asked(any_store)
    asked.advance(3 * HOUR)
    asked.register(custom(catchup=True))
    for _ in range(6):
        asked.ask()
        asked.restart()
    assert asked.ids() == ["run-0", "run-1", "run-2", "run-3"]
    assert asked.dag().next_slot == at(4)


def test_an_answer_that_another_server_has_overtaken_is_dropped(any_store):
    quick = Asked(any_store)
    quick.advance(2 * HOUR)
    quick.register(custom(catchup=True))

    async def slowly(_code, question):
        await asyncio.to_thread(quick.work)
        return [hourly(question, quick.clock())]

    asyncio.run(TimetableAsker(any_store, slowly, quick.clock).ask("dag"))
    assert quick.dag().next_slot == at(3)
    quick.work()
    assert quick.ids() == ["run-0", "run-1", "run-2"]


def test_without_catchup_only_the_latest_date_is_run_after_downtime(asked):
    asked.register(custom())
    asked.work()
    asked.work(5 * HOUR + 60)
    assert asked.ids() == ["run-0", "run-5"]


@pytest.mark.parametrize("catchup", [True, False])
def test_a_due_run_is_not_lost_to_a_timetable_that_looks_past_it(asked, catchup):
    asked.timetable = next_full_hour
    asked.register(custom(catchup=catchup))
    asked.work()
    asked.clock.now = hours(1.5)
    asked.ask()  # before the scheduler has looked
    asked.work()
    assert asked.ids() == ["run-1"]


def test_an_answer_that_changes_replaces_the_coming_run(asked):
    asked.timetable = lambda *_: at(1)
    asked.register(custom())
    asked.work()
    asked.timetable = lambda *_: None
    asked.work(30)
    asked.work(2 * HOUR)
    assert (asked.ids(), asked.dag().next_slot) == ([], None)
    asked.timetable = lambda question, _: None if question.last else at(2)
    asked.work(30)
    assert asked.ids() == ["run-2"]


def test_a_failure_stops_the_schedule_and_is_shown_until_it_answers(any_store):
    def broken(*_):
        raise Unanswered("The timetable raised KeyError.", "Correct it.")

    def shown():
        with any_store.read() as tx:
            return custom_timetables.errors(tx), list(map(str, set_aside.shown(tx, asked.clock())))

    asked = Asked(any_store)
    asked.register(custom(catchup=True))
    asked.work()
    asked.timetable = broken
    asked.work(30)
    asked.work(2 * HOUR)
    assert asked.ids() == ["run-0"]
    assert shown() == ({"dag": "The timetable raised KeyError. Correct it."}, ["The schedule of dag"])
    asked.timetable = hourly
    asked.work(30)
    assert asked.ids() == ["run-0", "run-1", "run-2"]
    assert shown() == ({}, [])


def test_a_hang_that_outlasts_its_version_is_shown_and_the_new_version_is_asked_at_once(asked):
    def hangs(*_):
        asked.register(custom('{"imported": "again"}'))
        raise Unanswered("The timetable took more than 30 s.")

    asked.register(custom())
    asked.timetable = hangs
    asked.ask()
    assert asked.dag().timetable_error == "The timetable took more than 30 s."
    asked.timetable = hourly
    asked.work()
    assert (asked.ids(), asked.dag().timetable_error) == (["run-0"], None)


def test_new_parameters_drop_the_coming_run_and_new_code_holds_it_until_the_answer(asked):
    asked.timetable = lambda *_: at(1)
    asked.register(spec := custom(catchup=True))
    asked.work()
    asked.register(custom('{"hour": 2}', catchup=True))
    assert asked.dag().next_slot is None
    asked.register(spec)
    asked.work()
    asked.register(replace(spec, about=replace(spec.about, source_sha256="edited")))
    asked.timetable = lambda *_: at(3)
    asked.work(HOUR)
    assert (asked.ids(), asked.dag().next_slot) == ([], at(3))


def test_a_built_in_schedule_takes_over_where_a_custom_one_stopped(asked):
    asked.register(spec := custom(catchup=True))
    asked.work(HOUR)
    asked.register(replace(spec, schedule=schedule.CronTrigger(("@hourly",)), about=DagAbout()))
    asked.work(HOUR)
    assert [hour_of(run.logical_date) for run in asked.runs()] == [0, 1, 2]
    assert asked.dag().timetable_ask_at is None


def test_a_paused_dag_is_asked_once_and_again_when_it_is_unpaused(asked):
    asked.register(custom(), paused=True)
    asked.work()
    asked.work(600)
    assert (asked.questions, asked.dag().next_slot) == (1, at(0))
    asked.clock.now = hours(4)
    asked.pause("dag", False)
    asked.work()
    assert asked.ids() == ["run-4"]


def test_a_dag_that_allows_no_scheduled_runs_is_not_asked(asked):
    asked.register(custom(allowed_run_types=(RunType.MANUAL,)))
    asked.work(HOUR)
    assert (asked.questions, asked.ids()) == (0, [])


def test_a_date_that_a_person_has_run_is_passed_over(asked):
    asked.register(custom(catchup=True))
    with asked.operation() as op:
        wanted = operations.RunRequest(run_id="mine", logical_date=EPOCH, inferred_interval=(EPOCH, EPOCH))
        operations.trigger(op, "dag", wanted)
    asked.work(HOUR)
    assert asked.ids() == ["mine", "run-1"]


def test_one_id_for_two_dates_costs_no_date(asked):
    asked.timetable = lambda question, now: hourly(question, now)._replace(run_id="same")
    asked.register(custom(catchup=True))
    asked.work(HOUR)
    assert [hour_of(run.logical_date) for run in asked.runs()] == [0, 1]
    assert asked.ids()[1].startswith("scheduled__2026-01-01T01:00:00+00:00_")


def test_intervals_can_follow_the_runs_of_a_cron_expression(store, caplog):
    def intervals(question, _now):
        start = hour_of(question.last.end)
        slot = CustomSlot(hours(start), hours(start + 1), hours(start), hours(start + 1), f"run-{start}")
        check_progress(slot, question.last)
        return slot

    asked = Asked(store, intervals)
    asked.register(dag(task("a"), schedule=schedule.CronTrigger(("0 * * * *",)), start_date=EPOCH))
    asked.advance(1)
    asked.register(custom(catchup=True))
    asked.work(2 * HOUR)
    assert asked.ids() == ["scheduled__2026-01-01T00:00:00+00:00", "run-1"]
    assert "another run has its logical date" in caplog.text


@pytest.mark.parametrize(
    ("start", "end", "refusal"),
    [(1, 2, "does not move"), (0, 1, "does not move"), (1, 3, "twice"), (2, 3, None), (0, 3, None), (1.2, 1.4, None)],
)
def test_each_run_must_move_on_from_the_last(start, end, refusal):
    last, slot = (CustomSlot(hours(a), hours(b), hours(a), hours(b)) for a, b in [(1, 2), (start, end)])
    if refusal:
        with pytest.raises(InvalidInput, match=refusal):
            check_progress(slot, last)
    else:
        assert check_progress(slot, last) is None


def test_a_timetable_that_airflow_would_not_accept_is_refused_with_the_cause():
    spec = replace(custom(), about=DagAbout(timetable=CustomTimetable(fault="no plugin registers it")))
    with pytest.raises(Unsupported, match=r"plugin\.Own, which cannot be scheduled: no plugin registers it"):
        check_schedule(spec)
