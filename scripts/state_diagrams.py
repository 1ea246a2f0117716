"""Draws the tables of transitions as Mermaid diagrams."""

from collections.abc import Mapping, Set
from enum import StrEnum


def diagram(moves: Mapping[StrEnum, Set[StrEnum]]) -> str:
    """A state that every other state leads to gets one arrow, from "any state"."""
    states = list(type(next(iter(moves))))
    common = [new for new in states if all(new in moves.get(old, ()) for old in states if old != new)]
    lines = [f"{old} --> {new}" for old in states for new in states if new in moves.get(old, ()) and new not in common]
    if common:
        lines += ['state "any state" as any', *(f"any --> {new}" for new in common)]
    return "\n    ".join(["```mermaid\nstateDiagram-v2", "direction LR", *lines]) + "\n```"
