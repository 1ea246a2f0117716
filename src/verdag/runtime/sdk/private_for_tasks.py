"""The private names of Airflow that only running a task needs. `prove` and `compile` work without them."""

from verdag.extractor.targets import Target, name_of, value_of

_MODELS = "airflow.sdk.api.datamodels._generated"
_RUNNER = "airflow.sdk.execution_time.task_runner"
_STANDARD = "airflow.providers.standard"

TIRunContext = value_of(f"{_MODELS}:TIRunContext", "What Airflow's server tells a task at its start.")
DagRun = value_of(f"{_MODELS}:DagRun", "The `dag_run` of a task's context.")
TaskInstanceState = value_of(f"{_MODELS}:TaskInstanceState", "The states that the task runner takes.")
RUN_CONTEXT = name_of(f"{_RUNNER}:RuntimeTaskInstance._ti_context_from_server", "Where a task keeps its TIRunContext.")
fail_task = value_of(f"{_RUNNER}:_handle_current_task_failed", "Fails a try whose report cannot be stored.")
ensure_tasks = value_of(f"{_STANDARD}.utils.skipmixin:_ensure_tasks", "Drops what `skip` is given and is no task.")
VirtualenvOperator = value_of(
    f"{_STANDARD}.operators.python:_BasePythonVirtualenvOperator", "Its script needs a supervisor to ask."
)
ResponseFrame = value_of("airflow.sdk.execution_time.comms:_ResponseFrame", "Frames the answers to that script.")
TRIGGERS_INSTANCE = Target(
    "airflow.sdk.bases.xcom:_current_trigger_ti", "Tells an XCom backend whose trigger writes.", since_3_4=True
)
