"""Why work is out of date: it rests on an earlier try of a parent, or on a timeout that has since been lifted."""

from collections.abc import Iterator

from verdag.core.model.evidence import TaskEvidence
from verdag.core.model.reasons import listing
from verdag.core.model.states import TaskState
from verdag.gate.causes import walk
from verdag.gate.evidence_by_task import IN_BRIEF, capped, labels, named, them, was
from verdag.gate.question import GateQuestion


def outdated_work(question: GateQuestion) -> Iterator[str]:
    """A run that needs repair says what failed instead, since that has to be cleared first."""
    if question.needs_repair:
        return
    skipped = question.behind_skips()
    if cut_off := [row for row in question.seen.evidence.tasks if row.timed_out and row.task_id in skipped]:
        names = named(labels(cut_off))
        yield f"{names} {was(cut_off)} skipped when the run timed out. Clear {them(cut_off)} with the tasks downstream."
    if not (question.contract and question.contract.allow_outdated) and (outdated := _outdated(question)):
        let_go = _let_go_by_marks(question)
        refused = [row for row in outdated if row.ran_on or not let_go.issuperset(row.outdated_by or ())]
        yield from _sentences(refused, ". Clear {} with the tasks downstream.")


def outdated_accepted(question: GateQuestion) -> list[str]:
    return _sentences(_outdated(question), ", and the contract allows that.")


def _outdated(question: GateQuestion) -> list[TaskEvidence]:
    """What is out of date makes all below it so. Without a topology, any task may be above one that is relied on."""
    rows, topology = question.seen.evidence.tasks, question.seen.topology
    found = [row for row in rows if row.outdated_by and row.state != TaskState.REMOVED]
    found = [row for row in found if not (row.marked_by and question.allows_marks)]
    if not (found and topology):
        return found
    above = walk({row.task_id for row in question.relied_on()}, topology.parents)
    return [row for row in found if row.task_id in above]


def _let_go_by_marks(question: GateQuestion) -> set[str]:
    """A mark runs the tasks that a failure had blocked and nothing below them, so to allow marks is to allow that."""
    rows, topology = question.rows, question.seen.topology
    marked = [task_id for task_id, own in rows.items() if any(row.marked_by for row in own)]
    if not (topology and question.allows_marks):
        return set()
    below = walk(marked, lambda task_id: topology.children.get(task_id, ()))
    return {each for each in below if all(row.try_number in (0, 1) for row in rows.get(each, ()))}.difference(marked)


def _sentences(outdated: list[TaskEvidence], ending: str) -> list[str]:
    by_parents: dict[tuple[str, ...], list[TaskEvidence]] = {}
    for row in outdated:
        by_parents.setdefault(row.outdated_by or (), []).append(row)
    sentences = []
    for parents, rows in by_parents.items():
        names, rest = named(labels(rows), IN_BRIEF), "rests" if len(rows) == 1 else "rest"
        to_clear = names if len(rows) <= IN_BRIEF else named(parents)  # which reaches those that are not named
        sentences.append(f"{names} {rest} on an earlier try of {listing(parents)}{ending.format(to_clear)}")
    return capped(sentences, "{} more groups of tasks rest on an earlier try of a parent.", IN_BRIEF)
