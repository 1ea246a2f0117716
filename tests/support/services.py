"""Tests that need an outside program skip without it, except under CI, where they fail."""

import os
import socket
import time

import psutil
import pytest

DEADLINE = 180


def require(found, what):
    """Returns `found`, such as the result of `shutil.which`."""
    if not found:
        if os.environ.get("CI"):
            pytest.fail(f"{what} is not installed, and CI must run every test")
        pytest.skip(f"{what} is not installed")
    return found


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def wait_for(condition, what="the condition", deadline=DEADLINE):
    """The first true value of `condition()`."""
    end = time.monotonic() + deadline
    while not (value := condition()):
        assert time.monotonic() < end, f"waited {deadline} s for {what}"
        time.sleep(0.05)
    return value
