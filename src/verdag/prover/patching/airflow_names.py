"""What a repair must call things on the Airflow that a spec is for."""

from verdag.core.model.spec import DagSpec

EMPTY_MODULES = _OF_AIRFLOW_2, _OF_AIRFLOW_3 = "airflow.operators.empty", "airflow.providers.standard.operators.empty"
FORMER_CLASS_NAMES = {"DummyOperator": "EmptyOperator"}  # Airflow 2 gives the new class under the old name


def is_for_airflow_2(spec: DagSpec) -> bool:
    return (spec.about.airflow_version or "").startswith("2.")


def empty_module(spec: DagSpec) -> str:
    return _OF_AIRFLOW_2 if is_for_airflow_2(spec) else _OF_AIRFLOW_3


def fail_fast_argument(spec: DagSpec) -> str:
    return "fail_stop" if is_for_airflow_2(spec) else "fail_fast"
