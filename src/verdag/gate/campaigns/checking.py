"""Sets what a run did beside what the ledger says."""

from collections.abc import Iterator, Mapping

from verdag.core.model.evidence import Verdict
from verdag.core.model.observation import Observation
from verdag.core.model.spec import TriggerRule
from verdag.core.model.topology import Topology
from verdag.gate.campaigns.ledger import Case, ExpectedTopology
from verdag.gate.evidence_by_task import capped


def mismatches_of(case: Case, topology: ExpectedTopology, seen: Observation, verdict: Verdict) -> list[str]:
    mismatches = list(seen.problems)
    if seen.evidence.tasks:
        mismatches += _topology_mismatches(topology, seen.topology) if seen.topology else ()
        states = {row.label: row.state or "none" for row in seen.evidence.tasks}
        mismatches += _mismatches("The state of", case.tasks, states)
        if seen.evidence.run_state != case.run_state:
            mismatches.append(f"The run's state is `{seen.evidence.run_state}`, not `{case.run_state}`.")
    elif not mismatches:
        mismatches.append("The run has no tasks.")
    if verdict.decision != case.decision:
        mismatches.append(f"The decision is {verdict.decision}, not {case.decision}.")
    return mismatches


def _topology_mismatches(expected: ExpectedTopology, found: Topology) -> Iterator[str]:
    # Where a DAG ends in teardowns, a ledger may list those or the work above them.
    if sorted(set(expected.leaves)) not in (found.leaves(), found.childless()):
        yield f"The leaves are {_set(found.leaves())}, not {_set(expected.leaves)}."
    yield from _mismatches(
        "The list of parents of",
        {name: _set(parents) for name, parents in expected.parents.items()},
        {name: _set(list(task.parents)) for name, task in found.tasks.items()},
    )
    shared = [name for name in found.tasks if name in expected.parents]
    yield from _mismatches(
        "The rule of",
        {name: expected.rules.get(name, TriggerRule.ALL_SUCCESS) for name in shared},
        {name: found.tasks[name].trigger_rule for name in shared},
    )


def _mismatches(what: str, expected: Mapping[str, str], found: Mapping[str, str]) -> list[str]:
    sentences = [
        f"{what} `{name}` is {found.get(name, 'absent')}, and the ledger says {expected.get(name, 'nothing of it')}."
        for name in {**expected, **found}
        if expected.get(name) != found.get(name)
    ]
    return capped(sentences, "{} more tasks differ in this way.")


def _set(names: list[str]) -> str:
    return f"[{', '.join(sorted(set(names)))}]"
