"""Where a try's log is kept, and its format: one JSON object a line."""

import hashlib
from pathlib import Path

from msgspec import Struct


class LogLine(Struct, omit_defaults=True):
    """What every line has. The SDK's lines carry more keys, such as `error_detail`."""

    event: str
    timestamp: str | None = None
    level: str = "info"
    logger: str | None = None


def run_logs(logs: Path, run_uid: str) -> Path:
    return logs / run_uid[:2] / run_uid


def log_path(logs: Path, run_uid: str, task_id: str, map_index: int, try_number: int) -> Path:
    """No id that a user chose is part of the path."""
    task = hashlib.sha256(task_id.encode()).hexdigest()[:20]
    return run_logs(logs, run_uid) / f"{task}_{map_index}_{try_number}.jsonl"
