"""One way in which a run can go, in the words of `verdag simulate`.

A name is a task id, which stands for all its instances, or `TASK[i]`. What is not said goes the usual way:
a task succeeds unless it can only raise, a list has one item, no task is outside its own dates, and tasks end one at
a time from the top, with failures last.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Literal, TypeVar, cast, get_args

from msgspec import Struct

from verdag.core.model import limits
from verdag.core.model.dates import parse_moment
from verdag.core.model.errors import InvalidInput, LimitExceeded
from verdag.core.model.reasons import label, listing
from verdag.core.model.skip_decisions import Follow, Proceed, Skip, SkipDecision, Stop
from verdag.core.model.spec import Branch, Output, ShortCircuit, length_of
from verdag.core.model.wording import did_you_mean
from verdag.core.planner import Graph

T = TypeVar("T")
Outcome = Literal["success", "fail", "skip"]
Order = tuple[tuple[str, ...], ...]  # each step names the endings that the scheduler sees together

STOP, GO_ON = ("false",), ("true",)  # a short circuit's choices
REJECT, APPROVE = ("Reject",), ("Approve",)  # an approval's words for the same
USUAL_LENGTH = 1
_NAME = re.compile(r"(.*?)(?:\[(\d{1,9})\])?", re.DOTALL)
_SPELLINGS = {"failed": "fail", "failure": "fail", "skipped": "skip", "succeed": "success"}


class Scenario(Struct, frozen=True):
    outcomes: dict[str, Outcome] = {}
    choices: dict[str, tuple[str, ...]] = {}
    expand: dict[str, int] = {}
    order: Order = ()
    logical_date: datetime | None = None

    def flags(self) -> list[str]:
        pairs = [
            *([("--logical-date", self.logical_date.isoformat())] if self.logical_date else []),
            *(("--outcome", f"{name}={outcome}") for name, outcome in self.outcomes.items()),
            *(("--choose", f"{name}={','.join(chosen)}") for name, chosen in self.choices.items()),
            *(("--expand", f"{name}={length}") for name, length in self.expand.items()),
            *([("--order", ",".join(map("+".join, self.order)))] if self.order else []),
        ]
        return [word for pair in pairs for word in pair]


def parse_scenario(
    graph: Graph,
    outcomes: Iterable[str],
    choices: Iterable[str],
    expand: Iterable[str],
    order: Iterable[str],
    logical_date: str | None = None,
) -> Scenario:
    steps = [_words(step, "+") for text in order for step in text.split(",")]
    return checked_scenario(
        graph,
        Scenario(
            {name: _outcome(text) for name, text in _pairs("--outcome", "TASK=fail", outcomes).items()},
            {name: _words(text, ",") for name, text in _pairs("--choose", "BRANCH=ID", choices).items()},
            {name: _length(text) for name, text in _pairs("--expand", "TASK=3", expand).items()},
            tuple(filter(None, steps)),
            None if logical_date is None else parse_moment(logical_date, "--logical-date"),
        ),
    )


def checked_scenario(graph: Graph, scenario: Scenario) -> Scenario:
    for name, outcome in scenario.outcomes.items():
        if graph.tasks[_task_named(graph, name)].type == "empty" and outcome != "success":
            raise InvalidInput(f"`{name}` is an empty task, which cannot {outcome}.", "Name a task that runs code.")
    for name, chosen in scenario.choices.items():
        skip_decision_for(graph, _task_named(graph, name), chosen)
    ordered = set[str]()
    for name in (name for step in scenario.order for name in step):
        _task_named(graph, name)
        if name in ordered:
            raise InvalidInput(f"The order has `{name}` twice.", "A task ends once.")
        ordered.add(name)
    list_lengths(graph, scenario.expand)
    return scenario


def split_name(name: str) -> tuple[str, int]:
    task_id, index = cast("re.Match[str]", _NAME.fullmatch(name)).groups()
    return task_id, int(index or -1)


def said_of(said: dict[str, T], task_id: str, map_index: int) -> T | None:
    return said.get(label(task_id, map_index), said.get(task_id))


def usual_choice(graph: Graph, task_id: str) -> tuple[str, ...]:
    """The choice that leaves the most to run."""
    kind = graph.tasks[task_id].branch
    if isinstance(kind, Branch):
        return max(graph.spec.about_task(task_id).choices or [tuple(graph.children[task_id])], key=len)
    return _answers(graph, task_id)[0] if isinstance(kind, ShortCircuit) else ()


def _answers(graph: Graph, short_circuit: str) -> Sequence[tuple[str, ...]]:
    """The one that goes on comes first."""
    if not graph.spec.is_approval(graph.tasks[short_circuit]):
        return GO_ON, STOP
    return graph.spec.about_task(short_circuit).choices or (APPROVE, REJECT)


def can_skip_itself(graph: Graph, task_id: str, required: Collection[str]) -> bool:
    known = graph.spec.about_task(task_id).can_skip is not None
    return graph.tasks[task_id].type != "empty" and (known or task_id in required)


def usual_outcome(graph: Graph, task_id: str) -> Outcome:
    """`fail_fast` can skip a task that still waits for a slot, so there no run is sure to see it raise."""
    about = graph.spec.about_task(task_id)
    if graph.spec.fail_fast or not about.never_succeeds:
        return "success"
    return "skip" if about.can_skip else "fail"


def possible_outcomes(graph: Graph, task_id: str, required: Collection[str]) -> list[Outcome]:
    """The usual one first."""
    if graph.tasks[task_id].type == "empty":
        return ["success"]
    skip: list[Outcome] = ["skip"] if can_skip_itself(graph, task_id, required) else []
    return list(dict.fromkeys([usual_outcome(graph, task_id), "fail", *skip]))


def other_choices(graph: Graph, task_id: str) -> list[tuple[str, ...]]:
    """All but the usual one. If they are not known, each child alone and nothing."""
    if not (kind := graph.tasks[task_id].branch):
        return []
    singles = [(child,) for child in graph.children[task_id]]
    choices, usual = known_choices(graph, task_id), usual_choice(graph, task_id)
    return [choice for choice in choices or [*singles, *[()] * isinstance(kind, Branch)] if choice != usual]


def known_choices(graph: Graph, task_id: str) -> Sequence[tuple[str, ...]] | None:
    """The usual one first. None when it can be any set of tasks."""
    kind, usual = graph.tasks[task_id].branch, usual_choice(graph, task_id)
    if isinstance(kind, ShortCircuit):
        return _answers(graph, task_id)
    choices = graph.spec.about_task(task_id).choices if isinstance(kind, Branch) else None
    return sorted(dict.fromkeys(choices), key=lambda choice: choice != usual) if choices else None


def telling_dates(graph: Graph) -> list[datetime]:
    """One logical date from each period in which some tasks, and always the same ones, are outside their dates."""
    starts = sorted({task.start_date for task in graph.spec.tasks if task.start_date})
    ends = sorted({task.end_date for task in graph.spec.tasks if task.end_date})
    dates = []
    # A day apart reads best, and a microsecond finds the narrowest gap.
    for shift in (timedelta(days=1), timedelta(days=-1), timedelta(), timedelta.resolution, -timedelta.resolution):
        for bound in (*ends, *starts):
            with suppress(OverflowError):
                dates.append((bound + shift).astimezone(UTC))
    first, last = graph.spec.start_date, graph.spec.end_date
    by_period: dict[tuple[int, int], datetime] = {}  # how many starts are still to come, and how many ends have passed
    for date in sorted(dates, key=lambda date: not (first or date) <= date <= (last or date)):  # the DAG's own first
        by_period.setdefault((len(starts) - bisect_right(starts, date), bisect_left(ends, date)), date)
    return [date for period, date in by_period.items() if any(period)]


def skip_decision_for(graph: Graph, task_id: str, chosen: tuple[str, ...] | None) -> SkipDecision:
    """A branch's choice names the tasks to follow; that of another user of `SkipMixin`, those to skip."""
    kind = graph.tasks[task_id].branch
    if kind is None:
        branches = [task.task_id for task in graph.spec.tasks if task.branch]
        remedy = f"These can: {listing(branches)}." if branches else "This DAG has no branch or short circuit."
        raise InvalidInput(f"`{task_id}` cannot choose what runs.", remedy)
    chosen = usual_choice(graph, task_id) if chosen is None else chosen
    if isinstance(kind, ShortCircuit):
        answer = tuple(word.lower() for word in chosen)
        as_option = tuple(word.capitalize() for word in chosen)
        if answer in (STOP, ()) or as_option == REJECT:
            if len(_answers(graph, task_id)) == 1:
                raise InvalidInput(
                    f"`{task_id}` has fail_on_reject.", f"For a rejection, give --outcome {task_id}=fail."
                )
            return Stop()
        if answer == GO_ON or as_option == APPROVE or set(chosen) == set(graph.children[task_id]):
            return Proceed()
        if graph.spec.is_approval(graph.tasks[task_id]):
            raise InvalidInput(f"`{task_id}` is an approval.", f"Choose `{task_id}=Approve` or `{task_id}=Reject`.")
        raise InvalidInput(f"`{task_id}` is a short circuit.", f"Choose `{task_id}=true` or `{task_id}=false`.")
    task_ids = tuple(each for name in chosen for each in _roots(graph, name))
    return Follow(task_ids) if isinstance(kind, Branch) else Skip(task_ids)


def list_lengths(graph: Graph, expand: dict[str, int]) -> dict[str, int]:
    """How long each producer's list is. `expand` names a mapped task, a mapped group, or the producer itself."""
    groups = {task.mapping.group: task.task_id for task in graph.spec.tasks if task.mapping} if expand else {}
    wanted = {groups.get(name) or _known(graph, name): size for name, size in expand.items()}
    lengths = {task_id: size for task_id, size in wanted.items() if not graph.tasks[task_id].mapping}
    for task_id in (task_id for task_id in lengths if not graph.consumers[task_id]):
        raise InvalidInput(f"`{task_id}` is not mapped, and no task maps over its result.", "Name a mapped task.")
    for task_id in sorted(wanted.keys() - lengths.keys(), key=graph.rank.__getitem__):
        size, sources = wanted[task_id], _list_sources(graph, task_id)
        trials = (trial | lengths for trial in _trial_lengths([each for each in sources if each not in lengths], size))
        if (found := next((trial for trial in trials if length_under(graph, task_id, trial) == size), None)) is None:
            remedy = (
                f"Give the lengths of the lists of {listing(sources)}." if sources else "The DAG file sets its length."
            )
            raise InvalidInput(f"`{task_id}` cannot have {size:,} instances.", remedy)
        lengths = found
    return lengths


def length_under(graph: Graph, task_id: str, lengths: dict[str, int]) -> int:
    """The instances of a mapped task, or the items of another's list, when all above it succeed."""
    if mapping := graph.tasks[task_id].mapping:
        return length_of(mapping.length, lambda producer: length_under(graph, producer, lengths)) or 0
    return lengths.get(task_id, USUAL_LENGTH)


def name_for_list(graph: Graph, producer: str) -> str:
    """People think of the task that expands, so it is named where that means the same."""
    consumers = (graph.tasks[each] for each in graph.consumers[producer])
    return next(
        (task.task_id for task in consumers if task.mapping and task.mapping.length == Output(producer)), producer
    )


def _list_sources(graph: Graph, task_id: str) -> list[str]:
    if not graph.tasks[task_id].mapping:
        return [task_id]
    return sorted({source for producer in graph.producers[task_id] for source in _list_sources(graph, producer)})


def _trial_lengths(sources: Sequence[str], size: int) -> Iterator[dict[str, int]]:
    """Lengths worth trying for lists that are zipped, multiplied or joined."""
    yield dict.fromkeys(sources, size)
    for others in (1, 0) if sources else ():
        for first in range(size + 1):
            yield dict.fromkeys(sources, others) | {sources[0]: first}


def _roots(graph: Graph, name: str) -> list[str]:
    """The task with this id, or the first tasks of the group."""
    groups = graph.spec.about.groups
    if name not in groups:
        return [_known(graph, name)]
    inside = {name}
    for group_id, group in groups.items():
        if group.parent_id in inside:
            inside.add(group_id)
    members = {task_id for task_id in graph.tasks if graph.spec.about_task(task_id).group_id in inside}
    return sorted(task_id for task_id in members if members.isdisjoint(graph.parents[task_id]))


def _task_named(graph: Graph, name: str) -> str:
    task_id, index = split_name(name)
    if index >= 0 and not graph.tasks[_known(graph, task_id)].mapping:
        raise InvalidInput(f"`{task_id}` is not mapped, so there is no `{name}`.", "Leave the index out.")
    return _known(graph, task_id)


def _known(graph: Graph, task_id: str) -> str:
    if task_id not in graph.tasks:
        remedy = did_you_mean(task_id, graph.tasks) or f"It has {listing(graph.order, most=10)}."
        raise InvalidInput(f"`{graph.spec.dag_id}` has no task `{task_id}`.", remedy)
    return task_id


def _pairs(flag: str, example: str, given: Iterable[str]) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for text in given:
        name, equals, value = map(str.strip, text.partition("="))
        if not equals:
            raise InvalidInput(f"{flag} {text} has no `=`.", f"Write it like {flag} {example}.")
        if pairs.setdefault(name, value) != value:
            raise InvalidInput(f"{flag} is given twice for `{name}`.", "Give it once.")
    return pairs


def _words(text: str, separator: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, text.split(separator))))


def _outcome(text: str) -> Outcome:
    outcome = _SPELLINGS.get(text.lower(), text.lower())
    if outcome not in get_args(Outcome):
        raise InvalidInput(f"`{text}` is not an outcome.", "Use fail, skip or success.")
    return cast(Outcome, outcome)


def _length(text: str) -> int:
    if not re.fullmatch("[0-9]{1,18}", text):
        raise InvalidInput(f"`{text}` is not a number of instances.", "Give a whole number, from 0.")
    if int(text) > limits.MAP_LENGTH:
        raise LimitExceeded(f"{int(text):,} instances are over the limit of {limits.MAP_LENGTH:,}.", "Use fewer.")
    return int(text)
