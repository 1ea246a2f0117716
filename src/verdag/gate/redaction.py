"""Keeps credentials out of bundles: those that we logged in with, and those that name themselves."""

import json
import re
import shlex
from collections.abc import Iterable, Iterator, Sequence

from verdag.masking import (
    MASK,
    SHORTEST_UNMISTAKABLE,
    Secrets,
    hidden,
    is_sensitive,
    may_hold_secret,
    mentions_a_name,
)
from verdag.masking.signs import signed

_JSON_START = re.compile(r"\[?\{")
_in_replies = Secrets(spared={"map_lengths"})  # its keys are task ids, such as `refresh_token`


def without_secrets(body: bytes, secrets: Iterable[str]) -> bytes:
    known = Secrets(secret for secret in secrets if len(secret) >= SHORTEST_UNMISTAKABLE)
    return known.hide_known(body.decode(errors="surrogateescape")).encode(errors="surrogateescape")


def redacted_reply(body: bytes, secrets: Iterable[str]) -> bytes:
    """The very same bytes, unless they hold a credential."""
    text = without_secrets(body, secrets).decode(errors="surrogateescape")
    lines = [text] if text.startswith("{\n") else text.split("\n")
    return "\n".join(map(_redacted_line, lines)).encode(errors="surrogateescape")


def redacted_command(words: Sequence[str]) -> list[str]:
    return [masked for _, masked in _masked_words(words)]


def secrets_in_command(words: Sequence[str]) -> list[str]:
    found = []
    for word, masked in _masked_words(words):
        if masked != word:
            found += [word, *(word[start:stop] for start, stop in signed(word))]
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
            yield word, hidden(word)


def _redacted_line(line: str) -> str:
    if not (mentions_a_name(line) or may_hold_secret(line)):
        return line
    if start := _JSON_START.search(line):
        try:
            value = json.loads(line[start.start() :])
            masked = _in_replies.hide(value)
        except (ValueError, RecursionError):
            return hidden(line)
        rest = line[start.start() :] if masked == value else json.dumps(masked)
        return hidden(line[: start.start()]) + rest
    return hidden(line)
