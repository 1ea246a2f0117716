"""Verdag runs Airflow 3 DAG files and tells the truth about each run.

The public Python surface is `verdag.testing`. Every other module may change between releases.
"""

__version__ = "0.1.0"
