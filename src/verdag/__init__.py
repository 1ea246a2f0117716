"""Verdag runs Airflow 3 DAG files and tells the truth about each run.

The public Python surface is `verdag.testing`, `verdag.verdicts` and `verdag.sensors`, each with the names in its
`__all__`. Everything else may change between releases.
"""

__version__ = "0.1.0"
