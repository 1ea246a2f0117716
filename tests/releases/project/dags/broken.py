"""An Airflow DAG file that cannot be imported."""

raise RuntimeError("This file is broken.")
