"""Which of the files that Airflow would import are taken for no DAG files, when a whole repository is given."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from verdag.core.model.runs import Code
from verdag.dagfiles.checkout.root import TESTS, is_generated
from verdag.dagfiles.checkout.source import Source

_SCRIPTS = re.compile(r"(\w+_)?(scripts?|migrations?)|bin|tools|alembic|docs?|notebooks?|(setup|noxfile|manage)\.py")
_TEST_FILE = re.compile(r"(test_.*|.*_tests?|tests?|conftest)\.py")


class Choice(NamedTuple):
    files: Sequence[Code]
    # They show no DAG, and are imported by another file or lie outside `dags`. They are read after the others.
    helpers: Sequence[Code] = ()
    guessed: Sequence[Code] = ()  # taken for tests, scripts, migrations or build copies


def is_test_or_copy(source: Source, repository: Path) -> bool:
    """They define DAGs too, but none that is deployed. `envs/test/dags` is a stage, and `tests/dags` holds tests."""
    folders = source.path.relative_to(repository).parts[:-1]
    outside = folders[: folders.index("dags")] if "dags" in folders else folders
    for depth, name in enumerate(outside):
        is_stage = name == "test" and depth > 0 and "dags" in folders
        if (name in TESTS and not is_stage) or name.startswith("."):
            return True
        if is_generated(repository.joinpath(*outside[: depth + 1])):
            return True
    uses_a_runner = any(each.top in ("pytest", "unittest") for each in source.imports)
    return "dags" not in folders and uses_a_runner and bool(_TEST_FILE.fullmatch(source.path.name))


def looks_like_a_script(source: Source, repository: Path) -> bool:
    """For a file in which no way to a DAG is seen."""
    parts = source.path.relative_to(repository).parts
    if "dags" in parts:
        return False
    is_program = "__main__" in source.text or source.text.startswith("#!")
    if is_program and not any(each.top == "airflow" for each in source.imports):
        return True
    return any(map(_SCRIPTS.fullmatch, parts)) or bool(_TEST_FILE.fullmatch(parts[-1]))
