"""A sensor for your own DAGs, on Airflow 2 and 3 and on Verdag. docs/how-to/wait-for-a-run.md describes it."""

from verdag.sensors.accepted_run import AcceptedRunSensor

__all__ = ["AcceptedRunSensor"]
