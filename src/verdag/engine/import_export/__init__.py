"""The files in which Airflow exports Variables, Connections and pools, read and written without Airflow."""
