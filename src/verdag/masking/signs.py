"""How a secret that nobody told us of gives itself away: by its place in a URL, or by the name before it.

No pattern reads far and then starts again inside what it has read, so the time is linear. None crosses a line.
"""

import functools
import re
from collections.abc import Iterator

from verdag.masking.names import is_secret, lower, mentions_a_name, sensitive_names

Span = tuple[int, int]

_IN_A_URL = re.compile(
    r"""://[^\s:/@"\[]{0,256}+:(
        [^\s/"]+(?=@)
        | (?!\d*[/?\#])(?:[^\s/"@]|/(?!/))++(?=@)  # with a `/` that was not encoded, where no port is meant
        | (?!\d*\.\.\.)[^\s/"@]++(?<=\.\.\.)(?=["\n]|\Z)  # in a rendered field that was cut short
    )""",
    re.VERBOSE,
)
_ENCODED_EXTRA = re.compile(r"__extra__=([^\s\"'&\\]+)")  # how `Connection.get_uri` writes a nested `extra`
_AFTER_A_NAME = r"""
    [\w.-]{0,40}+(?P<end_of_name>)
    (?:
        (?:=|\\{0,7}["']:[ ]?) (?P<quote>\\{0,7}["']) (?![\s,:)\]}]) (?P<quoted>(?:(?!(?P=quote))\\?.)*+)
        | (?:=(?!=)|:[ ](?:bearer|basic)[ ]) (?P<bare>[^\s"'&,;\\]++)
    )"""
_WORDS = r"([\w.-]++(?: [^\W\d]++){0,2})"
_BACKWARDS = {"=": re.compile(f"={_WORDS}"), ":": re.compile(rf""":(?:["']\\*+|(?<= :)){_WORDS}""")}
_STANDS_FOR_A_VALUE = re.compile(r"None|null|[Tt]rue|[Ff]alse|\{\{.*|\$\{?[A-Z_]+\}?")


def has_signs(text: str) -> bool:
    """A quick test, which also finds them in a text that has been written as JSON."""
    return bool(_IN_A_URL.search(text)) or "__extra__=" in text or _has_a_name(text)


def signed(text: str) -> Iterator[Span]:
    if "://" in text:
        yield from (match.span(1) for match in _IN_A_URL.finditer(text))
    if "__extra__=" in text:
        yield from (match.span(1) for match in _ENCODED_EXTRA.finditer(text))
    if ("=" in text or ":" in text) and _has_a_name(text):
        yield from _named(text)


def _has_a_name(text: str) -> bool:
    """The names are slow to search for, so only the few different words that stand before a value are searched."""
    words = {word for mark, before in _BACKWARDS.items() if mark in text for word in before.findall(text[::-1])}
    return bool(words) and mentions_a_name("\n".join(words)[::-1])


def _named(text: str) -> Iterator[Span]:
    for match in _name_and_value(sensitive_names()).finditer(lower(text)):
        start, stop = match.span("quoted" if match["quote"] else "bare")
        value = text[start:stop] if match["quote"] else text[start:stop].rstrip(")]}")
        name = text[match.start() : match.end("end_of_name")]
        if not _STANDS_FOR_A_VALUE.fullmatch(value) and is_secret(name, 1 if value.isdecimal() else value):
            yield start, start + len(value)


@functools.cache
def _name_and_value(names: re.Pattern[str]) -> re.Pattern[str]:
    return re.compile(f"(?:{names.pattern}){_AFTER_A_NAME}", re.VERBOSE)
