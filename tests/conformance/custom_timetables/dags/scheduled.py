import calendars
import pendulum
from airflow.example_dags.plugins.workday import AfterWorkdayTimetable
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG, Asset, AssetOrTimeSchedule

SCHEDULES = {
    "workdays": AfterWorkdayTimetable(),
    "parameters": calendars.EveryFewDays(2, forgotten=3),
    "late": calendars.Late(2),
    "named": calendars.Named(2),
    "own_logical_date": calendars.OwnLogicalDate(2),
    "no_interval": calendars.NoInterval(2),
    "not_periodic": calendars.NotPeriodic(2),
    "not_schedulable": calendars.NotSchedulable(2),
    "only_by_hand": calendars.OnlyByHand(),
    "one_at_a_time": calendars.OneAtATime(2),
    "by_last_run_after": calendars.ByLastRunAfter(),
    "subclass": calendars.NoSundays("0 3 * * *", "Europe/Berlin"),
    "asset_or_time": AssetOrTimeSchedule(timetable=calendars.Named(2), assets=[Asset("orders")]),
}

for name, schedule in SCHEDULES.items():
    with DAG(
        name,
        schedule=schedule,
        start_date=pendulum.datetime(2024, 3, 8),
        end_date=pendulum.datetime(2024, 3, 12),
        catchup=True,
        max_active_runs=schedule.active_runs_limit or 16,
    ):
        EmptyOperator(task_id="work")
