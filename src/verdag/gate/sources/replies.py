"""What a source was asked, and what it said.

Evidence is derived from `Replies` alone. The same code therefore reads a live source, and later
derives the evidence again from the replies that a bundle kept.
"""

from collections.abc import Callable, Iterable
from typing import TypeVar

import msgspec
from msgspec import Struct

from verdag.core.model import limits
from verdag.core.model.errors import VerdagError

T = TypeVar("T")


class Unreadable(VerdagError):
    """The source gave no usable answer. For a gate that is a HOLD, not an error."""


class Lasting(Unreadable):
    """Only another address, login or setting mends it, so asking again is of no use."""


class Refused(Lasting):
    """The source will not let us in."""


class Reply(Struct, frozen=True):
    request: str
    status: int | None  # HTTP's, or a command's. None when nothing came back, and the body then says why
    body: bytes = b""
    is_lasting: bool = False  # of a failure: asking again would give the same

    @classmethod
    def none(cls, request: str, why: str | Unreadable) -> "Reply":
        return cls(request, None, str(why).encode(errors="replace"), isinstance(why, Lasting))

    def failure(self, message: str | None = None, *remedy: str) -> Unreadable:
        """Without a message, why nothing came back."""
        return (Lasting if self.is_lasting else Unreadable)(message or self.text, *remedy)

    @property
    def text(self) -> str:
        return self.body.decode(errors="replace")


Fetch = Callable[[str], Reply]


class Replies:
    """Asks each question once. A name is also that of the reply's file in a bundle."""

    def __init__(self, fetch: Fetch | None = None, kept: Iterable[tuple[str, Reply]] = ()) -> None:
        self._fetch = fetch
        self._bytes = 0
        self.kept = dict(kept)

    def offers(self, name: str) -> bool:
        """A bundle has no reply to a question that its release did not ask."""
        return self._fetch is not None or name in self.kept

    def get(self, name: str, request: str) -> Reply:
        if name not in self.kept and self._fetch:
            self.kept[name] = self._fetch(request)
            self._bytes += len(self.kept[name].body)
        if self._bytes > limits.EVIDENCE_BYTES:
            raise Lasting(f"The source's replies are over the limit of {limits.EVIDENCE_BYTES:,} bytes.")
        reply = self.kept.get(name)
        if reply is None or reply.request != request:
            raise Unreadable(f"The bundle has no reply to `{request}`.")
        if reply.status is None:
            raise reply.failure()
        return reply


def decoded(body: bytes, into: type[T], request: str) -> T:
    try:
        return msgspec.json.decode(body, type=into)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise Unreadable(f"The reply to `{request}` cannot be decoded: {error}.") from None
