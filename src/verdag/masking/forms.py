"""The ways in which a secret is written once it is quoted or encoded."""

import functools
import json
import re
from collections.abc import Callable, Iterable
from urllib.parse import quote, quote_plus

Encoding = Callable[[str], str]

_UNCHANGED = re.compile(r"[A-Za-z0-9_.-]+")  # by every encoding below
_MOST_LANDMARKS = 4


def _bytes(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


def _percent(safe: str) -> Encoding:
    return lambda text: quote(_bytes(text), safe)


def _replacing(characters: str, by: Encoding) -> Encoding:
    table = str.maketrans({each: by(each) for each in characters})
    return lambda text: text.translate(table)


def _json(text: str) -> str:
    return json.dumps(text)[1:-1]


def _json_in_utf8(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)[1:-1]


def _repr(text: str) -> str:
    return repr(f'{text}"')[1:-2]


_for_html = _replacing("<>&'", lambda each: f"\\u{ord(each):04x}")

_ENCODINGS: tuple[Encoding, ...] = (
    _percent(""),  # `Connection.get_uri`
    _percent("/"),  # `quote`, and Jinja's `urlencode`
    _percent(" +"),  # SQLAlchemy
    _percent("!'()*"),  # JavaScript's `encodeURIComponent`
    lambda text: quote_plus(_bytes(text)),  # a query
    _json,
    _json_in_utf8,
    lambda text: _for_html(_json(text)),  # Jinja's `tojson`
    _repr,
    lambda text: _repr(text).replace("\\'", "'"),  # where `repr` chooses double quotes
    lambda text: repr(_bytes(f'{text}"'))[2:-2],
    _replacing("'", lambda _: "'\"'\"'"),  # `shlex.quote`
    _replacing("'", lambda _: "'\\''"),  # Bash's `set -x`
    _replacing('"$`\\', lambda each: f"\\{each}"),  # Bash's double quotes
    _replacing(" !\"$&'()*,;<>?[\\]^`{|}", lambda each: f"\\{each}"),  # Bash's `printf %q`
    _replacing("'", lambda _: "''"),  # SQL and YAML
)


@functools.lru_cache(maxsize=1024)
def forms(secret: str) -> tuple[str, ...]:
    """The secret under up to two encodings, one inside the other, and each of these as it stands in a line of JSON."""
    found = {secret}
    for encodings in (_ENCODINGS, _ENCODINGS, (_json, _json_in_utf8)):
        found |= _encoded(found, encodings)
    return tuple(found)


@functools.lru_cache(maxsize=4096)
def landmarks(secret: str) -> tuple[str, ...]:
    """Parts that all its forms have. Most text lacks them, and then the forms need be neither made nor sought."""
    return tuple(sorted(_UNCHANGED.findall(secret), key=len, reverse=True)[:_MOST_LANDMARKS]) or ("",)


def _encoded(texts: Iterable[str], encodings: Iterable[Encoding]) -> set[str]:
    return {encode(text) for text in texts for encode in encodings}
