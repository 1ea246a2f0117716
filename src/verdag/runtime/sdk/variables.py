"""The private environment variables that Airflow reads. This module is imported before Airflow is."""

SUPERVISOR_DESCRIPTOR = "__AIRFLOW_SUPERVISOR_FD"  # where the script of a virtualenv task finds its supervisor

FOR_GOOD = {
    "_AIRFLOW_PROCESS_CONTEXT": "client",  # Airflow's own models ask the supervisor, and not a database
}
NO_ENGINE = {
    "PYTHON_OPERATORS_VIRTUAL_ENV_MODE": "1",  # Airflow makes no engine for its metadata database
}
DURING_IMPORT = NO_ENGINE | {
    "_AIRFLOW__AS_LIBRARY": "1",  # `bootstrap` initialises Airflow itself
}
