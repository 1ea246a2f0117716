"""`verdag version`."""

import importlib.metadata
import sys

from verdag import __version__
from verdag.distribution import HAS_ENGINE


def version() -> None:
    """Print the version of Airflow that DAGs run with, which scripts compare, and on standard error Verdag's own."""
    if not HAS_ENGINE:
        print(f"verdag-lite {__version__}")
        return
    airflow = importlib.metadata.version("apache-airflow-core")
    print(f"Verdag {__version__} runs DAGs with Airflow {airflow}.", file=sys.stderr)
    print(airflow)
