"""A command that prints a fresh token. Nothing that it prints reaches a message, and neither do its arguments."""

import os
import selectors
import shlex
import shutil
import signal
import subprocess
import time
from contextlib import suppress

from verdag.core.model.errors import InvalidInput
from verdag.gate.sources.replies import Lasting, Unreadable

_SETTING = "VERDAG_AIRFLOW_TOKEN_COMMAND"
_LONGEST_OUTPUT = 65_536


def is_token(text: str) -> bool:
    return bool(text) and text.isascii() and text.isprintable() and " " not in text


class TokenCommand:
    def __init__(self, command: str, timeout: float) -> None:
        try:
            self._words = shlex.split(command)
        except ValueError as error:
            raise InvalidInput(f"{_SETTING} cannot be split into words: {error}.", "Check its quotes.") from None
        if not self._words or not shutil.which(self._words[0]):
            raise InvalidInput(
                f"The first word of {_SETTING} is not a program that can be run.",
                "Check PATH. No shell is used, so write `sh -c '...'` for variables and pipes.",
            )
        self._timeout = timeout

    def token(self) -> str:
        try:
            status, output = self._run()
        except subprocess.TimeoutExpired:
            raise _failure(f"did not end in {self._timeout:g} s") from None
        except OSError as error:
            raise _failure(f"cannot be run: {error.strerror}") from None
        if status:
            raise _failure(f"ended with status {status}")
        token = output.decode(errors="replace").strip().removeprefix("Bearer ")
        if not is_token(token):
            raise _failure("printed something other than one token", Lasting) if token else _failure("printed nothing")
        return token

    def _run(self) -> tuple[int, bytes]:
        deadline, output, nowhere = time.monotonic() + self._timeout, b"", subprocess.DEVNULL
        with (
            subprocess.Popen(
                self._words, stdin=nowhere, stdout=subprocess.PIPE, stderr=nowhere, start_new_session=True
            ) as process,
            selectors.DefaultSelector() as selector,
        ):
            assert process.stdout
            pipe = selector.register(process.stdout, selectors.EVENT_READ).fd
            try:
                while (left := deadline - time.monotonic()) > 0:
                    ended = process.poll() is not None  # an agent that it started may keep the pipe open
                    if selector.select(0 if ended else min(left, 0.1)):
                        if not (chunk := os.read(pipe, _LONGEST_OUTPUT)):
                            break
                        if len(output := output + chunk) > _LONGEST_OUTPUT:
                            raise _failure(f"printed more than {_LONGEST_OUTPUT:,} bytes", Lasting)
                    elif ended:
                        break
                return process.wait(max(0.0, deadline - time.monotonic())), output
            except BaseException:
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, signal.SIGKILL)
                raise


def _failure(what: str, kind: type[Unreadable] = Unreadable) -> Unreadable:
    return kind(f"{_SETTING} {what}.", "Its output is never shown, so run it yourself to see why.")
