"""What a task that can skip others decided. `None` in place of one of these means "no decision"."""

from msgspec import Struct


class _Decision(Struct, frozen=True, tag_field="kind"):
    pass


class Follow(_Decision, frozen=True, tag="follow"):
    """A branch's choice, with task groups already replaced by their roots. Empty follows nothing."""

    task_ids: tuple[str, ...]


class Skip(_Decision, frozen=True, tag="skip"):
    """Exactly these tasks are skipped."""

    task_ids: tuple[str, ...]


class Stop(_Decision, frozen=True, tag="stop"):
    """A false short circuit. The spec says how far it reaches."""


class Proceed(_Decision, frozen=True, tag="proceed"):
    """Skips nothing."""


SkipDecision = Follow | Skip | Stop | Proceed
