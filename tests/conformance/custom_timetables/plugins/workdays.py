from airflow.example_dags.plugins.workday import WorkdayTimetablePlugin  # noqa: F401
