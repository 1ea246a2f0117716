"""Says what an exception was, without the frames that only led to the user's code."""

import traceback
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import airflow.sdk
from airflow.sdk.exceptions import AirflowRuntimeError

from verdag.core.model import limits
from verdag.runtime.sdk.masking import secrets

DETAIL_CHARS = 500
_OURS = f"{Path(__file__).parents[1]}/"
_SDK = Path(airflow.sdk.__file__).parent
_PLUMBING = (f"{_SDK}/", f"{_SDK.parent}/providers/standard/", f"{Path(traceback.__file__).parent}/asyncio/")

Frame = TypeVar("Frame")


def users_part(frames: list[Frame], file_of: Callable[[Frame], str]) -> list[Frame]:
    """From the first frame that is not Airflow's way of calling a task. If all are, the last one."""
    frames = [frame for frame in frames if not file_of(frame).startswith(_OURS)]
    first = next((index for index, frame in enumerate(frames) if not file_of(frame).startswith(_PLUMBING)), -1)
    return frames[first:]


def traceback_of(error: BaseException) -> str:
    described = traceback.TracebackException.from_exception(error)
    pending: list[traceback.TracebackException | None] = [described]
    while pending:
        if each := pending.pop():
            each.stack[:] = users_part(list(each.stack), lambda frame: frame.filename)
            pending += [each.__cause__, each.__context__, *(each.exceptions or ())]
    return "".join(described.format()).rstrip()


def end_of_traceback(error: BaseException) -> str:
    """Masked before it is cut, so that no part of a secret is left."""
    text = storable(secrets.hide(traceback_of(error)))
    return text if len(text) <= limits.ERROR_CHARS else "…" + text[1 - limits.ERROR_CHARS :]


def headline(error: BaseException) -> str:
    try:
        message = str(error)
    except Exception:
        message = ""
    if isinstance(error, AirflowRuntimeError):
        message = (error.error.detail or {}).get("message", message)
    return one_line(f"{type(error).__name__}: {message}" if message.strip() else type(error).__name__)


def one_line(text: str) -> str:
    line = " ".join(storable(secrets.hide(text))[: 2 * DETAIL_CHARS].split())
    return line if len(line) <= DETAIL_CHARS else line[: DETAIL_CHARS - 1] + "…"


def storable(text: str) -> str:
    """A database takes neither NUL nor half of a surrogate pair."""
    return text.encode(errors="backslashreplace").decode().replace("\0", "\\x00")
