"""The HTTP side of `verdag serve`: Airflow's API and UI, and our own routes beside them."""
