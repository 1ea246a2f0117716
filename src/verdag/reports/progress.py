"""A run while it goes: a live view in a terminal, plain lines in a pipe."""

import asyncio
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from itertools import islice
from typing import TextIO

from rich.console import Console, Group
from rich.live import Live
from rich.text import Text

from verdag.core.model.instances import Instance, InstanceKey
from verdag.core.model.reasons import describe
from verdag.core.model.runs import Run
from verdag.core.model.states import TERMINAL, TaskState
from verdag.reports.explain import progress
from verdag.reports.terminal import mark, one_line, state_text

REFRESH_SECONDS = 0.2
LINES_FOR_A_BATCH = 10
BUSY_LINES = 12
_QUIET = {TaskState.NONE, TaskState.SCHEDULED, TaskState.QUEUED}


class Progress:
    """Shows nothing."""

    def begin(self, run: Run, instances: Sequence[Instance]) -> None:
        pass

    def changed(self, instances: Sequence[Instance]) -> None:
        """Those of one commit."""

    def ask(self, lines: Sequence[str]) -> None:
        """A task's request for input. It stays on the screen."""

    @contextmanager
    def shown(self) -> Iterator[None]:
        yield


class Lines(Progress):
    def __init__(self, stream: TextIO) -> None:
        self.stream = stream

    def begin(self, run: Run, instances: Sequence[Instance]) -> None:
        self._write(f"Running {run.dag_id} as {run.run_id}\n")

    @contextmanager
    def shown(self) -> Iterator[None]:
        yield
        self._write("\n")

    def changed(self, instances: Sequence[Instance]) -> None:
        by_state: dict[TaskState, list[Instance]] = {}
        for instance in instances:
            if instance.state not in _QUIET:
                by_state.setdefault(instance.state, []).append(instance)
        if not by_state:
            return
        lines = []
        for state, alike in by_state.items():
            if len(alike) > LINES_FOR_A_BATCH and not alike[0].queued_at:
                lines.append(f"{state:<15} {alike[0].label} and {len(alike) - 1:,} more")
            else:
                lines += [f"{state:<15} {each.label}{_detail(each)}" for each in alike]
        now = datetime.now(UTC).astimezone().strftime("%H:%M:%S")
        self._write("".join(f"{now} {line}\n" for line in lines))

    def ask(self, lines: Sequence[str]) -> None:
        self._write("".join(f"{line}\n" for line in lines))

    def _write(self, text: str) -> None:
        with suppress(OSError):  # the run goes on when its reader has left, as `head` does
            self.stream.write(text)
            self.stream.flush()


class LiveView(Progress):
    def __init__(self, console: Console) -> None:
        self.console = console
        self.states: dict[InstanceKey, TaskState] = {}
        self.counts: Counter[TaskState] = Counter()
        self.busy: dict[InstanceKey, Instance] = {}
        self.title = ""

    def begin(self, run: Run, instances: Sequence[Instance]) -> None:
        self.title = f"{run.dag_id}  {run.run_id}"
        self.changed(instances)

    def changed(self, instances: Sequence[Instance]) -> None:
        for instance in instances:
            for replaced in (instance.key, (instance.task_id, -1)):
                if state := self.states.pop(replaced, None):
                    self.counts[state] -= 1
            self.states[instance.key] = instance.state
            self.counts[instance.state] += 1
            if instance.state in TERMINAL or instance.state in _QUIET:
                self.busy.pop(instance.key, None)
            else:
                self.busy[instance.key] = instance

    @contextmanager
    def shown(self) -> Iterator[None]:
        # Drawn from the scheduler's own loop, so that it never sees an instance half changed.
        async def redraw() -> None:
            while True:
                live.update(self._drawn(), refresh=True)
                await asyncio.sleep(REFRESH_SECONDS)

        with Live(console=self.console, auto_refresh=False, transient=True) as live:
            drawing = asyncio.create_task(redraw())
            try:
                yield
            finally:
                drawing.cancel()

    def ask(self, lines: Sequence[str]) -> None:
        self.console.print(Text(lines[0], "bold yellow"), *lines[1:], "", sep="\n", soft_wrap=True)

    def _drawn(self) -> Group:
        ended = sum(self.counts[state] for state in TERMINAL)
        tally = [
            Text.assemble(f"{self.counts[state]:,} ", state_text(state))
            for state in TaskState
            if state not in _QUIET and self.counts[state]
        ]
        head = Text(f"{ended:,} of {len(self.states):,} ended")
        lines = [Text(self.title, "bold"), Text("   ").join([head, *tally])]
        for instance in islice(self.busy.values(), BUSY_LINES):
            words = Text(one_line(progress(instance)), "dim")
            lines.append(
                Text.assemble(mark(instance.state), f" {instance.label}  ", words, no_wrap=True, overflow="ellipsis")
            )
        if len(self.busy) > BUSY_LINES:
            lines.append(Text(f"  and {len(self.busy) - BUSY_LINES:,} more", "dim"))
        return Group(*lines)


def _detail(instance: Instance) -> str:
    if instance.state in (TaskState.SUCCESS, TaskState.RUNNING) or instance.reason is None:
        return ""
    return f": {one_line(describe(instance.reason) if instance.state in TERMINAL else progress(instance))}"
