"""Finds a project's DAG files and gets specs from them. It imports neither Airflow nor the files."""
