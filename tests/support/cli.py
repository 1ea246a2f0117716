"""The `verdag` command, as a user's shell would run it."""

import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
CONFORMANCE = ROOT / "tests" / "conformance"
VERDAG = [sys.executable, "-m", "verdag"]


def verdag(*arguments, **options):
    """In a process of its own. The `home` fixture has set VERDAG_HOME."""
    command = [*VERDAG, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=300, check=False, **options)
