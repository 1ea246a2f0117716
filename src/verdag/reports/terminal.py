"""How states and decisions look in a terminal."""

from rich.text import Text

from verdag.core.model.evidence import Decision
from verdag.core.model.states import TaskState
from verdag.core.model.wording import CONTROLS

_LOOKS = {
    TaskState.SUCCESS: ("✓", "green"),
    TaskState.FAILED: ("✗", "bold red"),
    TaskState.UPSTREAM_FAILED: ("!", "yellow"),
    TaskState.SKIPPED: ("-", "magenta"),
    TaskState.REMOVED: ("-", "dim"),
    TaskState.RUNNING: ("▶", "cyan"),
    TaskState.UP_FOR_RETRY: ("↻", "yellow"),
    TaskState.AWAITING_INPUT: ("?", "bold yellow"),
}
_WAITING = ("·", "dim")
DECISION_STYLES = {
    Decision.ACCEPT: "bold green",
    Decision.REPAIR: "bold red",
    Decision.REVERT: "bold red",
    Decision.HOLD: "bold yellow",
}


def printable(text: str) -> str:
    """What user code wrote cannot move the cursor or retitle the window."""
    return CONTROLS.sub(lambda found: repr(found[0])[1:-1], text)


def one_line(text: str) -> str:
    return printable(text).replace("\n", " ")


def mark(state: TaskState) -> Text:
    return Text(*_LOOKS.get(state, _WAITING))


def state_text(state: TaskState) -> Text:
    return Text(state.value, _LOOKS.get(state, _WAITING)[1])
