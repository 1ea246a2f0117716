"""What each field of a spec means to a proof. A test fails on a field that is not listed."""

from verdag.core.model.spec import DagSpec

MODELLED_OF_DAG = ("tasks", "fail_fast", "about")
MODELLED_OF_TASK = (
    *("task_id", "type", "depends_on", "trigger_rule", "branch", "mapping", "role", "on_failure_fail_dagrun"),
    *("start_date", "end_date"),
)
HINTS = ("can_skip", "skip_is_declared", "unfollowed", "never_succeeds", "can_raise", "choices", "takes_results_of")

# By the reason why they have no bearing on whether a run can end green over failed work.
NO_BEARING_OF_DAG = {
    "They name the DAG or its format.": "schema_version dag_id requires",
    "They decide when a run starts, and a proof covers a run with any logical date.": """schedule asset_condition
        batch_asset_events timezone start_date end_date catchup allowed_run_types max_active_runs
        max_consecutive_failed_dag_runs""",
    "It delays tasks, and a proof covers every order.": "max_active_tasks",
    "A run that times out fails.": "dagrun_timeout",
    "A missed deadline has a callback called, and changes the state of no task or run.": "deadlines",
}
NO_BEARING_OF_TASK = {
    "They are the task's code, which can succeed or fail. `code_hints` reads them for skips.": "entrypoint command",
    "It says whose process runs the task, which can succeed or fail as any other.": "run_as_user",
    "Only a task's last try affects other tasks, and any task that runs can fail.": """retries retry_delay
        retry_exponential_backoff max_retry_delay execution_timeout""",
    "They delay a task, and a proof covers every order.": """priority_weight weight_rule pool pool_slots queue
        executor_config max_active_tis_per_dag max_active_tis_per_dagrun""",
    "They hold a task until an earlier run has succeeded. A proof says that it assumes so.": """depends_on_past
        ignore_first_depends_on_past wait_for_past_depends_before_skipping wait_for_downstream""",
    "They start other DAGs. An EmptyOperator that has them compiles to a task that can fail.": "inlets outlets",
}


def modelled_part(spec: DagSpec) -> object:
    """Equal for two specs that have the same graph, in whatever order and on whatever lines it is written."""
    tasks = {task.task_id: tuple(getattr(task, name) for name in MODELLED_OF_TASK) for task in spec.tasks}
    return tasks, spec.fail_fast
