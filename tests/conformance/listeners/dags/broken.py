"""A DAG file that Airflow cannot import."""

raise ValueError("this file is broken")
