"""Whose rules a run follows: those of Verdag's engine, or those of a release of Airflow.

`Quirk` lists every way in which some release decides otherwise than the engine, with the releases that do.
The planner and the prover model the first group. `differences` finds the DAGs that the second group can touch.
"""

import re
from enum import Enum
from functools import cache
from typing import NamedTuple

Release = tuple[int, ...]
OLDEST, NEWEST = (2, 9), (3, 4)  # the series that were recorded


class Span(NamedTuple):
    what: str  # for the docs
    since: Release = OLDEST
    fixed_in: Release | None = None


class Quirk(Enum):
    """A skip is *written* to a task's row by the task that decides, or *read* by a child from its parent's XCom."""

    # Modelled.
    SKIP_OVERWRITES = Span("A skip that comes late replaces `upstream_failed`")
    SKIP_OVERWRITES_WORK = Span("It also replaces `running`, `success` and `failed`", fixed_in=(3, 2))
    SHORT_CIRCUIT_MISSES_INSTANCES = Span(
        "A short circuit misses a task below its children that is mapped over literals", (3, 0), (3, 4)
    )
    INSTANCES_MISS_SKIP = Span(
        "A branch does not skip a child that is mapped over literals, nor from 3.0 does a short circuit",
        (2, 10, 5),
        (3, 2),
    )
    MAPPED_SKIP_BY_INDEX = Span("A mapped branch or short circuit skips only mapped tasks, each at its own index")
    MAPPED_SKIP_STOPS_AT_CHILDREN = Span("A short circuit in a mapped group skips only its children", fixed_in=(3, 4))
    GROUP_SKIPS_NOTHING = Span("A branch or short circuit in a mapped group skips nothing", (3, 2), (3, 4))
    MAPPED_BRANCH_OVERWRITES = Span("The skip of a mapped branch can come late too", fixed_in=(3, 0))
    JUDGED_UNEXPANDED = Span(
        "In a group that is mapped over a result, a task's rule must pass before it expands, and sees no parent that "
        "has expanded. So `one_*` and `none_failed_min_one_success` skip it, unless a line below says otherwise"
    )
    JOIN_EXPANDS_SKIPPED = Span("Skipped in this way, `none_failed_min_one_success` still expands", fixed_in=(3, 0))
    ONE_SEES_EVERY_INDEX = Span("In a mapped group, `one_*` rules see every index of the parents", (2, 10, 5), (3, 3))
    UNEXPANDED_ONE_SEES_EVERY_INDEX = Span("They do so only until the task has expanded", (3, 3))
    UNEXPANDED_JOIN_SEES_EVERY_INDEX = Span(
        "So does `none_failed_min_one_success`, and so do these rules in a group within the mapped one", (3, 3, 1)
    )
    TEARDOWN_IGNORES_SCOPE = Span("A teardown waits only for its parents", fixed_in=(3, 2))
    # Undecided.
    NO_MIN_ONE_SUCCESS = Span("There is no rule `all_done_min_one_success`", fixed_in=(3, 1))
    MAPPED_SKIP_IS_ERRATIC = Span(
        "What a mapped branch skips depends on timing, and a mapped short circuit skips every index",
        fixed_in=(2, 10, 5),
    )
    JOIN_LEAVES_A_STRAY_INSTANCE = Span(
        "`none_failed_min_one_success` in a group that is mapped over a result leaves a skipped instance at index -1",
        (3, 0),
        (3, 3),
    )
    SKIP_NEEDS_A_FLAG = Span("A mapped `@task.branch`, and some other operators, cannot skip mapped tasks", (3, 0))
    LATE_SKIP_OF_MAPPED_WORK = Span(
        "A late skip misses a task that has expanded, and before 3.2 can hit one that has made a list or a choice"
    )
    PARTIAL_MINI_SCHEDULER = Span(
        "The mini scheduler can judge a task by only some of its parents", fixed_in=(2, 10, 5)
    )
    EXPANDS_WITHOUT_ITS_LIST = Span("A mapped task whose rule passes before its list is there is `upstream_failed`")
    NO_INSTANCE_OUTSIDE_DATES = Span("A task outside its own dates has no instance, and its children wait for ever")


class Rulebook(NamedTuple):
    airflow_version: str | None = None  # None for the engine
    release: Release = ()  # empty if the version cannot be read
    quirks: frozenset[Quirk] = frozenset()

    def has(self, quirk: Quirk) -> bool:
        return quirk in self.quirks


ENGINE = Rulebook()


@cache
def rulebook_of(airflow_version: str | None) -> Rulebook:
    """A suffix, such as `+astro.1` or `b2`, makes no difference."""
    if airflow_version is None:
        return ENGINE
    numbers = re.match(r"v?(\d{1,9})\.(\d{1,9})(?:\.(\d{1,9}))?", airflow_version.strip())
    release = tuple(map(int, numbers.groups("0"))) if numbers else ()
    begun = (quirk for quirk in Quirk if quirk.value.since <= release)
    quirks = (quirk for quirk in begun if not quirk.value.fixed_in or release < quirk.value.fixed_in)
    return Rulebook(airflow_version, release, frozenset(quirks))


def dotted(release: Release) -> str:
    return ".".join(map(str, release))
