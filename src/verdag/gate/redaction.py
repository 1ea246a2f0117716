"""Keeps credentials out of bundles: those that we logged in with, and those that name themselves."""

import functools
import json
import re
import shlex
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from verdag.sensitive_names import MASK, is_sensitive, sensitive_names

# A shorter secret, such as a trial's `admin`, is also an ordinary word: masking it would spoil the evidence.
SHORTEST_SECRET = 8

_URL_PASSWORD = re.compile(r"(://[^\s:/@\"]{0,256}:)([^\s/\"]{1,512})(?=@)")
_JSON_START = re.compile(r"\[?\{")


def without_secrets(body: bytes, secrets: Iterable[str]) -> bytes:
    for secret in secrets:
        if len(secret) >= SHORTEST_SECRET:
            for spelling in (json.dumps(secret)[1:-1], secret):
                body = body.replace(spelling.encode(errors="surrogateescape"), MASK.encode())
    return body


def redacted_reply(body: bytes, secrets: Iterable[str]) -> bytes:
    """The very same bytes, unless they hold a credential."""
    text = body.decode(errors="surrogateescape")
    lines = [text] if text.startswith("{\n") else text.split("\n")
    return without_secrets("\n".join(map(_redacted_line, lines)).encode(errors="surrogateescape"), secrets)


def redacted_command(words: Sequence[str]) -> list[str]:
    return [masked for _, masked in _masked_words(words)]


def secrets_in_command(words: Sequence[str]) -> list[str]:
    found = []
    for word, masked in _masked_words(words):
        if masked != word:
            inner = [match[2] for pattern in (_assignment(), _URL_PASSWORD) for match in pattern.finditer(word)]
            found += [word, *inner]
    return found


def _masked_words(words: Sequence[str]) -> Iterator[tuple[str, str]]:
    for before, word in zip(["", *words], words, strict=False):
        name, assigned, _ = word.partition("=")
        if re.fullmatch(r"--?[\w-]+", before) and is_sensitive(before):
            yield word, MASK
        elif assigned and " " not in name and is_sensitive(name):
            yield word, f"{name}={MASK}"
        elif before == "--airflow-cli" or (assigned and name == "--airflow-cli"):  # a command within the command
            flag = "" if before == "--airflow-cli" else f"{name}="
            yield word, flag + shlex.join(redacted_command(shlex.split(word.removeprefix(flag))))
        else:
            yield word, _redacted_text(word)


def _redacted_line(line: str) -> str:
    if not (sensitive_names().search(line) or "://" in line):
        return line
    if start := _JSON_START.search(line):
        try:
            value = json.loads(line[start.start() :])
            masked = _redacted_value(value)
        except (ValueError, RecursionError):
            return _redacted_text(line)
        rest = line[start.start() :] if masked == value else json.dumps(masked)
        return _redacted_text(line[: start.start()]) + rest
    return _redacted_text(line)


def _redacted_value(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _redacted_member(key, inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [_redacted_value(inner) for inner in value]
    return _redacted_text(value) if isinstance(value, str) else value


def _redacted_member(key: str, value: Any) -> Any:
    if key == "map_lengths":  # its keys are task ids, such as `refresh_token`
        return value
    return MASK if value and is_sensitive(key) else _redacted_value(value)


def _redacted_text(text: str) -> str:
    if "=" in text:
        text = _assignment().sub(rf"\1{MASK}", text)
    return _URL_PASSWORD.sub(rf"\1{MASK}", text) if "://" in text else text


@functools.cache
def _assignment() -> re.Pattern[str]:
    return re.compile(rf"(?i)((?:{sensitive_names().pattern})\w{{0,40}}=)([^\s\"'&,;\\]+)")
