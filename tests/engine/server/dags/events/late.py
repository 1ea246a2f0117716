import os
import time
from datetime import UTC, datetime, timedelta

from airflow.sdk import DAG, AsyncCallback, BaseNotifier, DeadlineAlert, DeadlineReference, SyncCallback, Variable, task
from airflow.sdk.definitions.deadline import BaseDeadlineReference, VariableInterval
from helpers.notes import SCRATCH, note

QUEUED = DeadlineReference.DAGRUN_QUEUED_AT
TEXT = {"text": "{{ dag_run.dag_run_id }} is late"}


async def awaited(context, token):
    print("calling with", token)
    note(
        "late", ["awaited", context["dag_run"]["conf"], context["deadline"]["deadline_time"].year, Variable.get("wait")]
    )


def broken():
    raise ConnectionError("nobody listens")


class Pager(BaseNotifier):
    template_fields = ("text",)

    def __init__(self, text, **options):
        super().__init__(**options)
        self.text = text

    def notify(self, context):
        note("late", ["notify", self.text])

    async def async_notify(self, context):
        note("late", ["async_notify", self.text])


class Now(BaseDeadlineReference):
    required_kwargs = frozenset({"run_id"})

    def _evaluate_with(self, *, session, run_id):
        note("late", ["reference", run_id])
        return datetime.now(UTC)


alerts = [
    DeadlineAlert(
        DeadlineReference.FIXED_DATETIME(datetime(2020, 1, 1, tzinfo=UTC)),
        timedelta(),
        AsyncCallback(awaited, {"token": os.environ["PHRASE"]}),
    ),
    DeadlineAlert(Now(), timedelta(), AsyncCallback(Pager, TEXT)),
    DeadlineAlert(QUEUED, VariableInterval("wait"), SyncCallback(Pager, TEXT)),
    DeadlineAlert(QUEUED, timedelta(), SyncCallback(broken), name="broken"),
    DeadlineAlert(QUEUED, timedelta(), SyncCallback("helpers.notes.note", {"name": "late", "value": ["by path"]})),
    DeadlineAlert(QUEUED, timedelta(days=1), SyncCallback(broken), name="lenient"),
]

with DAG("late", deadline=alerts, is_paused_upon_creation=False):

    @task
    def wait():
        while not (SCRATCH / "go").exists():
            time.sleep(0.05)

    wait()
