"""Makes a witness small, by leaving out what it turns out not to need."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from verdag.prover.scenario import Order, Scenario

T = TypeVar("T")
Witness = tuple[Scenario, ...]  # a race has two, which differ only in their order


def shrunk(witness: Witness, shows: Callable[[Witness], bool], tries: int) -> Witness:
    """`shows` is called at most `tries` times."""
    first = witness[0]
    parts: list[tuple[Any, ...]] = [
        *(
            ("order", which, step, name)
            for which, each in enumerate(witness)
            for step, names in enumerate(each.order)
            for name in names
        ),
        *(("expand", name) for name in first.expand),
        *(("choices", name) for name in first.choices),
        *(("outcomes", name) for name in first.outcomes),
    ]

    def built(kept: Sequence[tuple[Any, ...]]) -> Witness:
        said = {
            field: {part[1]: getattr(first, field)[part[1]] for part in kept if part[0] == field} for field in _SAID
        }
        return tuple(Scenario(**said, order=_order(kept, which)) for which in range(len(witness)))

    return built(_fewest(parts, lambda kept: shows(built(kept)), tries))


_SAID = "outcomes", "choices", "expand"


def _order(parts: Sequence[tuple[Any, ...]], which: int) -> Order:
    steps: dict[int, list[str]] = {}
    for _, _, step, name in (part for part in parts if part[:2] == ("order", which)):
        steps.setdefault(step, []).append(name)
    return tuple(map(tuple, steps.values()))


def _fewest(parts: list[T], enough: Callable[[list[T]], bool], tries: int) -> list[T]:
    """Drops halves, then quarters, and so on, and then single parts for as long as that helps."""
    size = max(len(parts) // 2, 1)
    while True:
        at, before = 0, len(parts)
        while at < len(parts) and tries > 0:
            tries -= 1
            if enough(rest := parts[:at] + parts[at + size :]):
                parts = rest
            else:
                at += size
        if size == 1 and len(parts) == before:
            return parts
        size = max(size // 2, 1)
