"""A run in the terminal: each task's state and reason, what really broke, what was skipped, and the decision."""

import shlex
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

from verdag.core.model.evidence import Verdict
from verdag.core.model.instances import Instance
from verdag.core.model.reasons import Why, listing
from verdag.core.model.runs import Run
from verdag.core.model.states import TERMINAL, RunState, TaskState
from verdag.reports.explain import Explanation, Link
from verdag.reports.hitl import answer_command
from verdag.reports.terminal import DECISION_STYLES, mark, one_line, printable, state_text

ROWS = 40  # a longer run has its instances folded by state and first cause
FAILURES = 5
TRACEBACK_LINES = 6
CHAIN_LINKS = 30


def print_run(console: Console, explained: Explanation, run: Run, verdict: Verdict) -> None:
    console.print(Text.assemble((run.dag_id, "bold"), "  ", run.run_id), end="\n\n")
    print_tasks(console, explained)
    _print_failures(console, explained, run)
    _print_skips(console, explained)
    _print_how_to_answer(console, explained.instances, run)
    console.print()
    for fact in explained.around.facts:
        console.print(Text(one_line(fact)), soft_wrap=True)
    print_outcome(console, explained, run.state, verdict)


def print_tasks(console: Console, explained: Explanation) -> None:
    table = Table.grid(padding=(0, 2))
    table.add_column(overflow="fold")
    table.add_column(no_wrap=True)
    table.add_column(overflow="fold")
    groups = _folded(explained)
    for first, *others in groups[:ROWS]:
        name = first.label + (f" and {len(others):,} more" if others else "")
        sentence = _shared_sentence(explained, first) if others else explained.sentence(first)
        plain = first.state == TaskState.SUCCESS
        table.add_row(
            Text.assemble(mark(first.state), " ", name),
            state_text(first.state),
            Text(one_line(sentence), "dim" * plain),
        )
    # Rendered first, since a table pads its last column with spaces.
    for line in console.render_lines(table, pad=False):
        text = Text.assemble(*((segment.text, segment.style or "") for segment in line))
        text.rstrip()
        console.print(text)
    if left_out := sum(map(len, groups[ROWS:])):
        console.print(f"… and {left_out:,} more; --json lists them all")


def print_outcome(console: Console, explained: Explanation, state: RunState, verdict: Verdict) -> None:
    counts = Counter(instance.state for instance in explained.instances)
    notable = [(TaskState.FAILED, "failed"), (TaskState.UPSTREAM_FAILED, "blocked"), (TaskState.SKIPPED, "skipped")]
    tally = ", ".join(f"{counts[each]:,} {word}" for each, word in notable if counts[each])
    colour = {RunState.SUCCESS: "green", RunState.FAILED: "red"}.get(state, "cyan")
    console.print(Text.assemble("Run state: ", (state.value, colour), f" ({tally})" if tally else ""))
    console.print(Text.assemble("Decision:  ", (verdict.decision.value, DECISION_STYLES[verdict.decision])))
    for reason in verdict.reasons:
        console.print(f"  {one_line(reason)}")


def print_chain(console: Console, links: Sequence[Link], run: Run) -> None:
    """An instance and its causes. The middle of a long chain is left out, and its first cause never is."""
    keep = CHAIN_LINKS // 2
    for position, (depth, instance, sentence) in enumerate(links):
        if len(links) > CHAIN_LINKS and keep <= position < len(links) - keep:
            if position == keep:
                console.print(f"{'  ' * min(depth, 6)}… {len(links) - 2 * keep:,} more")
            continue
        indent = "  " * min(depth, 6) + ("← " if depth else "")
        console.print(
            Text.assemble(indent, (instance.label, "bold"), " ", state_text(instance.state), ": ", one_line(sentence))
        )
    for instance in [link.instance for link in links if link.instance.error][:FAILURES]:
        _print_error(console, instance, run)
    _print_how_to_answer(console, [link.instance for link in links], run)


def _print_how_to_answer(console: Console, instances: Iterable[Instance], run: Run) -> None:
    for instance in [each for each in instances if each.state == TaskState.AWAITING_INPUT][:FAILURES]:
        command = answer_command(run.dag_id, run.run_id, instance.label)
        console.print(Text(f"To answer `{instance.label}`: {command}", "dim"), soft_wrap=True)


def _folded(explained: Explanation) -> list[list[Instance]]:
    if len(explained.instances) <= ROWS:
        return [[instance] for instance in explained.instances]

    def alike(instance: Instance) -> Hashable:
        if instance.state == TaskState.SUCCESS and instance.reason and instance.reason.why == Why.MARKED:
            return Why.MARKED
        if instance.state == TaskState.SUCCESS or instance.state not in TERMINAL:
            return instance.state
        origin = explained.origin(instance)
        return instance.state, origin is instance, origin.task_id

    return _grouped(explained.instances, alike)


def _shared_sentence(explained: Explanation, first: Instance) -> str:
    if first.state == TaskState.SUCCESS and not (first.reason and first.reason.why == Why.MARKED):
        return ""
    if (origin := explained.origin(first)) is first:
        return f"the first: {explained.sentence(first)}"
    return f"because of `{origin.task_id}`"


def _print_failures(console: Console, explained: Explanation, run: Run) -> None:
    blocked = defaultdict(list)
    for instance in explained.instances:
        if instance.state == TaskState.UPSTREAM_FAILED:
            blocked[explained.origin(instance).task_id].append(instance.label)
    failed = (each for each in explained.instances if each.state == TaskState.FAILED and explained.origin(each) is each)
    by_task = _grouped(failed, lambda instance: instance.task_id)
    for first, *others in by_task[:FAILURES]:
        _print_error(console, first, run, explained.sentence(first))
        if others:
            console.print(f"  {listing([other.label for other in others])} failed too.")
        if blocked[first.task_id]:
            console.print(f"  It blocked {listing(blocked[first.task_id])}.")
    if rest := by_task[FAILURES:]:
        console.print(f"\nAlso failed: {listing([first.task_id for first, *_ in rest])}.")


def _print_error(console: Console, instance: Instance, run: Run, otherwise: str = "") -> None:
    console.print(Text.assemble("\n", (f"{instance.label} failed", "bold red")))
    for line in _end_of(instance.error or otherwise):
        console.print(f"  {printable(line)}")
    if instance.try_number and run.key:  # a simulated run has no logs
        command = shlex.join(["verdag", "logs", run.dag_id, run.run_id, instance.label])
        console.print(Text(f"  Its log: {command}", "dim"), soft_wrap=True)


def _end_of(traceback: str) -> list[str]:
    """The last whole frames and the error, without the lines that only underline."""
    lines = [line for line in traceback.split("\n") if line.strip(" ^~")][-TRACEBACK_LINES:]
    frames = [number for number, line in enumerate(lines) if line.startswith('  File "')]
    return lines[frames[0] :] if frames else lines


def _print_skips(console: Console, explained: Explanation) -> None:
    skipped = (instance for instance in explained.instances if instance.state == TaskState.SKIPPED)
    by_origin = _grouped(skipped, lambda instance: explained.origin(instance).task_id)
    if by_origin:
        console.print(Text("\nSkipped", "bold magenta"))
    for group in by_origin[: FAILURES * 2]:
        names = listing([instance.label for instance in group])
        about = f"`{group[0].label}`: " if len(group) > 1 else ""
        console.print(f"  {names} ({about}{one_line(explained.sentence(group[0]))})")
    if rest := sum(map(len, by_origin[FAILURES * 2 :])):
        console.print(f"  … and {rest:,} more")


def _grouped(instances: Iterable[Instance], key: Callable[[Instance], Hashable]) -> list[list[Instance]]:
    groups: defaultdict[Hashable, list[Instance]] = defaultdict(list)
    for instance in instances:
        groups[key(instance)].append(instance)
    return list(groups.values())
