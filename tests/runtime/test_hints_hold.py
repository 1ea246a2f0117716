"""Runs the functions whose hints are tested, and compares how they end with what the hints allow."""

import textwrap

import pytest

from tests.runtime.compiler.test_hints_of_code import BODIES, PROJECT, USES, by_case

FILES = {name.removesuffix(".py").replace("/", "__"): source for name, source in PROJECT.items() if "__" not in name}


@pytest.mark.slow
def test_no_task_ends_in_a_way_that_its_hints_rule_out(world):
    bodies = [f"import guards\n{body}" for body in by_case(USES)]
    bodies += [body for hints in ("never raise", "raise") for body in BODIES[hints]]
    functions = [f"def f{n}(x):\n{textwrap.indent(body, ' ')}" for n, body in enumerate(bodies)]
    made = [f"task(f{n}, task_id='f{n}_{x}')({x})" for n in range(len(bodies)) for x in (0, 1)]
    dag = world.load("\n".join(made), "\n".join(functions), **FILES, not_installed="")
    states, tasks = world.run_loaded(dag).states, dag.spec.about.tasks

    skipped = [name for name, state in states.items() if state == "skipped"]
    assert len(skipped) > 20
    assert all(tasks[name].can_skip for name in skipped)
    doomed = [name for name, task in tasks.items() if task.never_succeeds]
    assert len(doomed) > 20
    assert {states[name] for name in doomed} == {"failed", "skipped"}
