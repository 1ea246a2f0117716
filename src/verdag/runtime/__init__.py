"""The only code that imports Airflow or user code. An agent starts it as `python -m verdag.runtime`."""
