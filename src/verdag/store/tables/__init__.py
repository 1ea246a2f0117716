"""The schema. A change here needs a migration in `verdag.store.migrations`."""

from verdag.store.tables import access, configuration, dags, remote, runs, schedules, task_data
from verdag.store.tables.columns import metadata

__all__ = ["access", "configuration", "dags", "metadata", "remote", "runs", "schedules", "task_data"]
