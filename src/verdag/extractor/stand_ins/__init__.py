"""`--stub-missing`: stands in for what an import needs and this machine lacks, and records each such thing.

ledger     what has been stood in for, and the DAGs that a missing factory would have made
usage      whether the import did anything with a stand-in
imports    missing packages
lookups    missing Variables, Connections and environment variables
values     the objects that stand in, and `guesses`, their content
expected   the content that the code around a value asks for, such as a number for `timedelta`
calls      what comes of calling one: a task, a group, a decorated function or another value
operators  the classes that stand in for operators and task groups, and `bases`, for other base classes
arguments  stand-ins as arguments of Airflow's classes and of parsers
files      files at the paths of a deployment, and files that the import writes
network    requests that the import makes, and Airflow 2's metadata database
patches    what is patched in each version of Airflow, and `libraries`, which others are patched

The patches last as long as the process, which only compiles one file.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from ..records import Surroundings
from . import arguments, files, imports, lookups, network, operators, usage
from .ledger import Ledger, ledger


@contextmanager
def standing_in(surroundings: Surroundings, scratch: str, *, eagerly: bool) -> Iterator[Ledger]:
    """`eagerly` also stands in where the file's code has a way to go on without, as after `os.getenv`."""
    ledger.eager = eagerly
    imports.install(surroundings)
    files.install(surroundings, scratch)
    for module in (lookups, operators, arguments, network):
        module.install()
    with usage.watching():
        yield ledger
