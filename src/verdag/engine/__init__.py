"""The engine: it schedules DAGs, runs their tasks and serves Airflow's API and UI."""
