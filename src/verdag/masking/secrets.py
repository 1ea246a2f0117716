"""Replaces secrets with the mask, in text and in nested values."""

from collections.abc import Callable, Container, Iterable, Iterator
from typing import Any, overload

from verdag.masking.forms import forms, landmarks
from verdag.masking.names import is_secret
from verdag.masking.signs import Span, has_signs, signed

MASK = "***"
# A shorter text, such as a trial's `admin`, is also an ordinary word: masking it unasked would spoil what is shown.
SHORTEST_UNMISTAKABLE = 8


class Secrets:
    """The values that are known to be secret. One thread may add to them while another hides."""

    def __init__(self, secrets: Iterable[str] = (), *, spared: Container[str] = ()) -> None:
        """`spared` names the members that are left as they are."""
        self._spared = spared
        self._landmarks: dict[str, tuple[str, ...]] = {}
        self.add(secrets)

    def add(self, secrets: Iterable[str]) -> None:
        for secret in filter(None, secrets):
            # Output comes a line at a time, so each line of a key is a secret too.
            lines = [line for line in map(str.strip, secret.splitlines()) if len(line) >= SHORTEST_UNMISTAKABLE]
            self._landmarks.update({each: landmarks(each) for each in (secret, *lines)})

    @overload
    def hide(self, value: str, name: str | None = None) -> str: ...
    @overload
    def hide(self, value: Any, name: str | None = None, others: Callable[[Any], Any] = ...) -> Any: ...
    def hide(self, value: Any, name: str | None = None, others: Callable[[Any], Any] = lambda each: each) -> Any:
        """A copy without the known secrets, and without those that a sign or a name gives away.

        `others` masks the objects that JSON does not have.
        """
        texts: dict[str, str] = {}  # the rows of a large value repeat their keys, and much else

        def member(name: Any, value: Any) -> Any:
            if name in self._spared:
                return value
            if name and is_secret(name, value):
                return MASK
            if isinstance(value, str):
                return texts.get(value) or texts.setdefault(value, self._hide_text(value))
            if isinstance(value, dict):
                copy = {member(None, key): member(key, inner) for key, inner in value.items()}
                if "value" in value and is_secret(value.get("name"), value["value"]):  # as in a pod's environment
                    copy["value"] = MASK
                return copy
            if isinstance(value, list | tuple):
                items = [member(None, inner) for inner in value]
                return items if isinstance(value, list) else tuple(items)
            return value if value is None or isinstance(value, int | float) else others(value)

        try:
            return member(name, value)
        except Exception:  # it cannot be looked through: it holds itself, or an object of the user's raises
            return MASK

    def hide_known(self, text: str) -> str:
        return _covered(text, self._known_in(text))

    def may_be_in(self, text: str) -> bool:
        """If not, `hide` changes neither this text nor, if it is JSON, any string in it."""
        return has_signs(text) or any(self._known_in(text))

    def _hide_text(self, text: str) -> str:
        spans = [*self._known_in(text), *signed(text)]
        return _covered(text, spans) if spans else text

    def _known_in(self, text: str) -> Iterator[Span]:
        for secret, parts in tuple(self._landmarks.items()):
            if parts[0] in text and len(secret) <= len(text) and all(map(text.__contains__, parts[1:])):
                for form in forms(secret):
                    stop = 0
                    while (start := text.find(form, stop)) >= 0:
                        yield start, (stop := start + len(form))


def _covered(text: str, spans: Iterable[Span]) -> str:
    """Secrets that overlap get one mask, so that no end of one is left."""
    kept, position = [], 0
    for start, stop in sorted(spans):
        if start >= position:
            kept.append(text[position:start])
        position = max(position, stop)
    return MASK.join([*kept, text[position:]]) if kept else text


NONE_KNOWN = Secrets()
hidden = NONE_KNOWN.hide
"""For where no secret is known, as in the API."""
may_hold_secret = NONE_KNOWN.may_be_in
