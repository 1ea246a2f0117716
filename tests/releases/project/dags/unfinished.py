"""Runs that are under way when the release is killed."""

from datetime import UTC, datetime, timedelta

import holding
from airflow.sdk import DAG, BaseOperator, Connection, Variable, task
from airflow.sdk.execution_time.context import NEVER_EXPIRE


class Defers(BaseOperator):
    def execute(self, context):
        self.defer(trigger=holding.Released("fired"), method_name="resume", kwargs={"kept": {"rows": 3}})

    def resume(self, context, event, kept):
        return [event, kept]


@task.branch
def choose():
    """If it were run again after the recording, it would choose the other side."""
    return "chosen" if holding.is_held() else "passed_over"


@task(retries=1, retry_delay=timedelta(0))  # a task that dies with its worker needs a retry
def work(held):
    if str(held) == "True":
        holding.hold()
    return holding.EDITION


with DAG("waiting", max_active_runs=1):

    @task(retries=1, retry_delay=timedelta(hours=1))
    def retrying(task_state_store):
        if holding.is_held():
            task_state_store.set("job", "job-7", retention=NEVER_EXPIRE)
            raise ConnectionError("The warehouse is busy.")
        return task_state_store.get("job")

    @task.sensor(mode="reschedule", poke_interval=3600)
    def rescheduled():
        return not holding.is_held()

    @task
    def chosen():
        return [holding.EDITION, Variable.get("region"), Connection.get("warehouse").password[::-1]]

    running = work.override(task_id="running", pool="warehouse").expand(held=[False, True])
    waits = [Defers(task_id="deferred"), retrying(), rescheduled(), running]
    pooled = work.override(task_id="pooled", pool="closed")(False)
    last = chosen()
    choose() >> [last, work.override(task_id="passed_over")(False)]
    [*waits, pooled] >> last

JANUARY = {"start_date": datetime(2024, 1, 1, tzinfo=UTC), "end_date": datetime(2024, 1, 3, tzinfo=UTC)}

with DAG("daily", schedule="@daily", catchup=True, max_active_runs=1, **JANUARY):
    work("{{ ds.endswith('-02') }}")

with DAG("interrupted"):
    choose() >> [work.override(task_id="chosen")(True), work.override(task_id="passed_over")(False)]

with DAG("remote"):
    choose.override(queue="pods")() >> [work.override(task_id=side)(False) for side in ("chosen", "passed_over")]
