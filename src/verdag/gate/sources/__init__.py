"""Where evidence comes from: the REST API or command line of an Airflow, or files."""
