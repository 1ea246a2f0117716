"""`verdag version`."""

import importlib.metadata
import sys

from verdag import __version__
from verdag.distribution import HAS_ENGINE


def version() -> None:
    """Print the versions of Verdag and of the Airflow that DAGs run with.

    A script gets only Airflow's number on standard output, as from `airflow version`. For Verdag's, use
    `verdag --version`.
    """
    if not HAS_ENGINE:
        print(f"verdag-lite {__version__}")
        return
    airflow = importlib.metadata.version("apache-airflow-core")
    both = f"Verdag {__version__}, which runs DAGs with Airflow {airflow}"
    if sys.stdout.isatty():
        print(both)
    else:
        print(both, file=sys.stderr)
        print(airflow)
