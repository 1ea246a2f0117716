"""The process behind `verdag serve`: the scheduler, with a DAG folder, schedules and an API around it."""
