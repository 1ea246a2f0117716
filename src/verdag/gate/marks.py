"""What a person's marks mean for a verdict: HOLD unless the contract allows them, and a word about them if it does."""

from collections.abc import Collection, Iterator

from msgspec import UnsetType

from verdag.core.model.dates import utc_text
from verdag.core.model.evidence import Evidence, TaskEvidence
from verdag.core.model.states import PASSED
from verdag.gate.evidence_by_task import IN_BRIEF, capped, labels, named, was
from verdag.gate.question import GateQuestion


def marks_that_hold(question: GateQuestion) -> Iterator[str]:
    contract, evidence = question.contract, question.seen.evidence
    if question.allows_marks or (contract is None and question.needs_repair):
        return
    why = "the contract does not have `allow_marked`" if contract else "only a contract can allow a mark"
    relied_on = question.demanded() | question.behind_skips()
    for winners in question.winners():
        if all(any(row.marked_by for row in question.rows[task_id]) for task_id in winners):
            relied_on.update(winners)
    yield from _sentences(evidence, relied_on, why, of_run=not question.needs_repair)


def marks_accepted(question: GateQuestion) -> list[str]:
    """So that a run which a person made green never looks like one that was repaired."""
    why = "the contract allows that" if question.allows_marks else "nothing demands that work"
    return _sentences(question.seen.evidence, question.rows, why, of_run=True)


def who_and_when(person: str, moment: str | UnsetType | None) -> str:
    return f"by {person} at {utc_text(moment)}" if moment else f"by {person}"


def _sentences(evidence: Evidence, task_ids: Collection[str], why: str, *, of_run: bool) -> list[str]:
    by_mark: dict[str, list[TaskEvidence]] = {}
    for row in evidence.tasks:
        if row.marked_by and row.state in PASSED and row.task_id in task_ids:
            by_mark.setdefault(f"`{row.state}` {who_and_when(row.marked_by, row.marked_at)}", []).append(row)
    marks = [f"{named(labels(rows))} {was(rows)} marked {mark}, and {why}." for mark, rows in by_mark.items()]
    marks = capped(marks, "There are {} more marks.", IN_BRIEF)
    if of_run and evidence.marked_by:
        mark = who_and_when(evidence.marked_by, evidence.marked_at)
        marks.append(f"The run was marked `{evidence.run_state}` {mark}, and {why}.")
    return marks
