"""Calls weight strategies and mutation hooks for the scheduler, with what Airflow would give them."""
