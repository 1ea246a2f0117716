"""Sensors that ask the recorded Airflow."""

from datetime import timedelta

from airflow.sdk import DAG

from verdag.sensors import AcceptedRunSensor

MODES = {"poke": {}, "reschedule": {"mode": "reschedule"}, "deferrable": {"deferrable": True}}
USUAL = {"conn_id": "recorded", "external_dag_id": "lab_repaired", "poke_interval": 0.2}
LIES = {"external_dag_id": "lab_flawed", "external_run_id": "false_green"}
IN_EVERY_MODE = {
    "refused": LIES,
    "refused_softly": LIES | {"soft_fail": True},
    "refused_though_silent": LIES | {"silent_fail": True},
    "times_out": {"external_run_id": "never", "timeout": 1},
    "times_out_softly": {"external_run_id": "never", "timeout": 1, "soft_fail": True},
}
ONCE = {
    "by_contract": {"external_run_id": "{{ 'heal' ~ 'thy' }}", "contract": "contract.json"},
    "by_token": {"external_run_id": "healthy", "conn_id": "with_token"},
    "by_command": {"external_run_id": "healthy", "conn_id": "bare", "token_command": "printenv THE_TOKEN"},
    "without_login": {"external_run_id": "healthy", "conn_id": "bare"},
    "command_in_connection": {"external_run_id": "healthy", "conn_id": "with_command"},
    "other_contract": LIES | {"contract": "contract.json"},
    "empty_contract": {"external_run_id": "healthy", "contract": "{{ dag_run.conf.get('contract') }}"},
    "same_date": {"timeout": 0},
    "delta": {"execution_delta": timedelta(hours=1), "timeout": 0},
    "given_date": {"external_logical_date": "{{ ds }}T05:00+02:00", "timeout": 0},
    "function": {"execution_date_fn": lambda date, ti: [date.replace(day=len(ti.task_id))], "timeout": 0},
    "function_of_all": {"execution_date_fn": lambda date, **more: date.replace(day=len(more["ds"])), "timeout": 0},
    "many_dates": {"execution_date_fn": lambda date: [date, date]},
}

with DAG("edges", default_args={"retries": 1, "retry_delay": timedelta(0)}):
    for name, mode in MODES.items():
        for case, given in IN_EVERY_MODE.items():
            AcceptedRunSensor(task_id=f"{name}_{case}", **USUAL | given | mode)
        AcceptedRunSensor(task_id=f"{name}_outage", **USUAL | mode | {"conn_id": name, "external_run_id": "healthy"})
    for case, given in ONCE.items():
        AcceptedRunSensor(task_id=case, **USUAL | given)
    AcceptedRunSensor.partial(task_id="mapped", deferrable=True, **USUAL).expand(external_run_id=["healthy", "cleared"])
