"""Airflow's DAG bundles: which there are, how they are fetched, and where their files are on this machine."""
