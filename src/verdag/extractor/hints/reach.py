"""Sums up all the code that some values lead to. Each function is read once, however many tasks share it."""

from __future__ import annotations

import functools
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar, Union

from . import signs
from .links import KEYED_BY_VALUE, Linker
from .signs import GatedSkip, Links, Members, Sign

T = TypeVar("T", bound=Hashable)


class Found(NamedTuple):
    """The two sets are bits, so that joining them is cheap."""

    words: int = 0
    pending: int = 0
    skip: Sign | None = None
    doubt: Sign | None = None

    def join(self, other: Found) -> Found:
        if other is _NOTHING or self is _NOTHING:
            return self if other is _NOTHING else other
        skip, doubt = least([self.skip, other.skip]), least([self.doubt, other.doubt])
        return Found(self.words | other.words, self.pending | other.pending, skip, doubt)


_NOTHING = Found()


def least(found: Iterable[Sign | None]) -> Sign | None:
    return min(filter(None, found), default=None)


class _Bits(Generic[T]):
    def __init__(self) -> None:
        self._positions: dict[T, int] = {}
        self._items: list[T] = []

    def of(self, items: Iterable[T]) -> int:
        bits = 0
        for item in items:
            if item not in self._positions:
                self._positions[item] = len(self._items)
                self._items.append(item)
            bits |= 1 << self._positions[item]
        return bits

    def has(self, bits: int, item: T) -> bool:
        return item in self._positions and bool(bits >> self._positions[item] & 1)

    def items(self, bits: int) -> Iterator[T]:
        while bits:
            position = bits.bit_length() - 1
            yield self._items[position]
            bits ^= 1 << position


@dataclass
class _Visit:
    key: Hashable
    targets: list[object]
    found: Found
    position: int  # among the visits whose cycle is still open
    low: int


class Reach:
    def __init__(self, linker: Linker) -> None:
        self._linker = linker
        self._words, self._pending = _Bits[str](), _Bits[Union[Members, GatedSkip]]()
        self._done: dict[Hashable, Found] = {}
        self._kept: list[object] = []  # so that no other value can get the id of one that was read
        self._names = functools.cache(lambda members: self._words.of(members.by_name))
        self._member = functools.cache(lambda members, name: self._directly(members.by_name[name]))
        self._complete = functools.cache(self._with_members)

    def of(self, values: Iterable[object], *, any_registry: bool = True) -> Found:
        """Without `any_registry`, registered code counts only if its registry is reached."""
        assumed = Found(self._words.of([signs.ANY_REGISTRY] if any_registry else []))
        return self._complete(self._directly(values).join(assumed), False)

    def with_every_member(self, found: Found) -> Found:
        return self._complete(found, True)

    def has(self, found: Found, *words: str) -> bool:
        return any(self._words.has(found.words, word) for word in words)

    def pending(self, bits: int) -> list[Members | GatedSkip]:
        return list(self._pending.items(bits))

    def _with_members(self, found: Found, every: bool) -> Found:
        """Adds each member whose name is mentioned, until that brings no new names or classes."""
        added: dict[Members, int] = {}
        before = None
        while before != found:
            before = found
            for members in self._pending.items(found.pending):
                if isinstance(members, Members):
                    named = self._names(members) & (-1 if every else found.words)
                    for name in self._words.items(named & ~added.get(members, 0)):
                        found = found.join(self._member(members, name))
                    added[members] = named
        return found

    def _directly(self, values: Iterable[object]) -> Found:
        found = _NOTHING
        for value in values:
            if (key := _key(value)) not in self._done:
                self._explore(key, value)
            found = found.join(self._done[key])
        return found

    def _explore(self, key: Hashable, start: object) -> None:
        """Tarjan's search, without recursion. Functions that call each other in a cycle share one result."""
        unfinished: dict[Hashable, _Visit] = {}
        path = [self._visit(key, start, unfinished)]
        while path:
            visit = path[-1]
            if visit.targets:
                key = _key(target := visit.targets.pop())
                if key in self._done:
                    visit.found = visit.found.join(self._done[key])
                elif key in unfinished:
                    visit.low = min(visit.low, unfinished[key].position)
                else:
                    path.append(self._visit(key, target, unfinished))
                continue
            path.pop()
            while visit.low == visit.position and len(unfinished) > visit.position:
                self._done[unfinished.popitem()[0]] = visit.found
            if path:
                path[-1].low = min(path[-1].low, visit.low)
                path[-1].found = path[-1].found.join(visit.found)

    def _visit(self, key: Hashable, target: object, unfinished: dict[Hashable, _Visit]) -> _Visit:
        self._kept.append(target)
        try:
            links = Links(pending=[target]) if type(target) is Members else self._linker.links(target)
        except Exception as error:  # a hint must not refuse a DAG, whatever its objects do when they are looked at
            links = Links(doubts=[signs.failure(error)])
        found = _NOTHING
        if links.words or links.pending or links.skips or links.doubts:
            words, pending = self._words.of(links.words), self._pending.of(links.pending)
            found = Found(words, pending, least(links.skips), least(links.doubts))
        unfinished[key] = _Visit(key, links.targets, found, len(unfinished), len(unfinished))
        return unfinished[key]


def _key(value: object) -> Hashable:
    return value if type(value) in KEYED_BY_VALUE else id(value)
