"""Fails its import, as an Airflow DAG file, with a secret in the error."""

from spellings import spelled

raise ValueError(spelled("environment"))
