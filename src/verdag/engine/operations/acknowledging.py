"""Acknowledging a false green, which says that a person has seen it and changes nothing else."""

from verdag.core.model.errors import Conflict, InvalidInput, NotFound
from verdag.core.model.runs import Run, check_note
from verdag.engine.operations.operation import Operation
from verdag.engine.store import acknowledgements
from verdag.engine.store.acknowledgements import Acknowledgement
from verdag.engine.store.queries.false_greens import is_false_green


def acknowledge(op: Operation, run: Run, note: str, seen_verdict_key: int | None = None) -> Acknowledgement:
    """It replaces an earlier one. With `seen_verdict_key`, it is refused if the run has been judged again since."""
    if not note.strip():
        raise InvalidInput("The note is empty.", "Say what was found, or what was done about it.")
    check_note(note)
    run = op.hold(run)
    if not is_false_green(run):
        raise Conflict(f"The run `{run.run_id}` is not a false green, so there is nothing to acknowledge.")
    verdict_key = acknowledgements.read_latest_verdict_key(op.tx, run.key)
    if seen_verdict_key not in (None, verdict_key):
        raise Conflict(f"The run `{run.run_id}` has been judged again.", "Read its new verdict first.")
    given = Acknowledgement(op.user, note, op.now)
    acknowledgements.set_acknowledgement(op.tx, run.key, verdict_key, given)
    op.record("acknowledge_false_green", run, decision=run.decision, note=note)
    return given


def undo_acknowledgement(op: Operation, run: Run) -> None:
    if not acknowledgements.delete_acknowledgement(op.tx, op.hold(run).key):
        raise NotFound(f"The run `{run.run_id}` is not acknowledged.")
    op.record("undo_acknowledgement", run)
