"""Makes a witness small, by leaving out what it turns out not to need."""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple, TypeVar

from verdag.prover.simulation.scenario import Scenario

T = TypeVar("T")
Witness = tuple[Scenario, ...]  # a race has two, which differ only in their order
_ROUNDS = 4


class _Part(NamedTuple):
    field: str
    name: str
    which: int = 0  # of a race's two orders


_DATE = _Part("logical_date", "")


def shrunk(witness: Witness, shows: Callable[[Witness], bool], tries: int) -> Witness:
    """Drops halves, then quarters, and so on, and then single parts. `shows` is called at most `tries` times."""
    parts = _parts(witness)
    size = max(len(parts) // 2, 1)
    while True:
        at, before = 0, len(parts)
        while at < len(parts) and tries > 0:
            tries -= 1
            if shows(smaller := _without(witness, set(parts[at : at + size]))):
                witness = smaller
                del parts[at : at + size]
            else:
                at += size
        if size == 1 and len(parts) == before:
            return witness
        size = max(size // 2, 1)


def shrunk_in_bulk(
    scenarios: dict[T, Scenario], show: Callable[[Sequence[tuple[T, Scenario]]], list[bool]]
) -> dict[T, Scenario]:
    """For when trying many costs little more than trying one. `show` says which still serve their key."""

    def harmless(drops: Sequence[tuple[T, list[_Part]]]) -> list[tuple[T, list[_Part]]]:
        served = show([(key, _without((scenarios[key],), parts)[0]) for key, parts in drops]) if drops else []
        return [drop for drop, serves in zip(drops, served, strict=True) if serves]

    scenarios, unsettled = dict(scenarios), list(scenarios)
    for _ in range(_ROUNDS):
        spare: dict[T, list[_Part]] = {}
        singles = [(key, [part]) for key in unsettled for part in _parts((scenarios[key],))]
        for key, [part] in harmless(singles):
            spare.setdefault(key, []).append(part)
        # Each can go alone, but perhaps not with the others. The longest run of them that can, goes.
        runs = [(key, parts[: count + 1]) for key, parts in spare.items() for count in range(len(parts))]
        for key, parts in dict(harmless(runs)).items():
            [scenarios[key]] = _without((scenarios[key],), parts)
        unsettled = list(spare)
    return scenarios


def _parts(witness: Witness) -> list[_Part]:
    ordered = (
        _Part("order", name, which) for which, each in enumerate(witness) for step in each.order for name in step
    )
    said = (_Part(field, name) for field in ("expand", "choices", "outcomes") for name in getattr(witness[0], field))
    return [*ordered, *said, *[_DATE] * bool(witness[0].logical_date)]


def _without(witness: Witness, parts: Collection[_Part]) -> Witness:
    def kept(field: str, said: dict[str, T]) -> dict[str, T]:
        return {name: value for name, value in said.items() if (field, name, 0) not in parts}

    def smaller(which: int, each: Scenario) -> Scenario:
        steps = (tuple(name for name in step if ("order", name, which) not in parts) for step in each.order)
        said = kept("outcomes", each.outcomes), kept("choices", each.choices), kept("expand", each.expand)
        return Scenario(*said, tuple(filter(None, steps)), None if _DATE in parts else each.logical_date)

    return tuple(smaller(which, each) for which, each in enumerate(witness))
