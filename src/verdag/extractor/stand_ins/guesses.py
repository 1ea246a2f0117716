"""What a stand-in holds. Its name is the only clue, and any guess is better than an error."""

from __future__ import annotations

import ast
import re
import zlib

from ..factories import words_of
from ..hints.stand_ins import PREFIX
from .ledger import caller, frames, is_users
from .usage import nodes_of

_LONGEST = 60
_BY_LAST_WORD = {
    "date": "2024-01-01",
    "timezone": "UTC",
    "tz": "UTC",
    "version": "1.0.0",
    "port": "1",
}
_STAGES = ("prod", "production", "prd", "PROD", "PRODUCTION", "dev", "development", "DEV", "staging", "local")
_NUMBERS = "seconds minutes hours days weeks retries timeout delay interval count size limit port slots concurrency"


def text_for(name: str) -> str:
    """It can be part of a task's id, and two names give two texts."""
    last = "".join(words_of(name)[-1:])
    if last in _BY_LAST_WORD:
        return _BY_LAST_WORD[last]
    if last in ("env", "environment", "stage") and (stage := _stage_in_code()):
        return stage
    text = re.sub(r"\W+", "_", name, flags=re.ASCII).strip("_")
    if len(text) > _LONGEST:
        text = f"{text[:_LONGEST]}_{zlib.crc32(name.encode(errors='replace')):x}"
    is_address = last in ("url", "uri") or (last == "host" and not caller())  # a hook takes a host with its scheme
    return f"https://{PREFIX}{text}.invalid" if is_address else PREFIX + text


def is_number(name: str) -> bool:
    words = words_of(name)
    return bool(words) and (words[-1] in _NUMBERS.split() or words[0] in ("max", "min", "num"))


def _stage_in_code() -> str | None:
    """The code is likely to look the stage up in a table of its own."""
    files = {name for frame in frames() if is_users(name := frame.f_code.co_filename)}
    written = {node.value for name in files for node in nodes_of(name) if isinstance(node, ast.Constant)}
    return next((stage for stage in _STAGES if stage in written), None)
