"""Seeded random DAGs, each with a contract or None."""

import random
from datetime import timedelta

from msgspec.structs import replace

from tests.core.planner.play import NOW
from tests.support.specs import dag, task
from verdag.core.model.about import DagAbout, TaskAbout
from verdag.core.model.contract import Contract
from verdag.core.model.spec import Branch, Combined, Fixed, Mapping, Output, ShortCircuit, Skipper, TriggerRule

RULES = [rule for rule in TriggerRule if rule != TriggerRule.ALL_DONE_SETUP_SUCCESS]
KINDS = [Branch()] * 4 + [ShortCircuit(), ShortCircuit(ignore_downstream_trigger_rules=False)]
FAMILIES = ["branches", "roles", "fail_fast", "mapping", "dates", "code"]
DAYS = [NOW + timedelta(days=number) for number in range(3)]


# One release for each set of differences from the engine.
AIRFLOWS = "2.9.3", "2.11.0", "3.0.6", "3.1.3", "3.2.2", "3.3.0", "3.3.2", "3.4.0b2"


def on_airflow(version, spec):
    return replace(spec, about=replace(spec.about, airflow_version=version))


def contract_for(spec, required, **fields):
    inventory = tuple(each.task_id for each in spec.tasks)
    return Contract(
        dag_id=spec.dag_id, graph_revision="v1", task_inventory=inventory, required_success=tuple(required), **fields
    )


def plain(rng, size):
    tasks = []
    for number in range(size):
        parents = rng.sample(tasks, min(number, rng.choice([0, 1, 1, 1, 2, 2, 2, 2, 3])))
        fields = {"rule": rng.choice(RULES) if rng.random() < 0.45 else "all_success"}
        if rng.random() < 0.22:
            fields["branch"] = rng.choice(KINDS)
        elif rng.random() < 0.15:
            fields["type"] = "empty"
        tasks.append(task(f"t{number}", *(parent.task_id for parent in parents), **fields))
    return tasks


def with_roles(rng, tasks):
    for number, each in enumerate(tasks):
        if not each.branch and rng.random() < 0.5:
            if rng.random() < (number + 1) / (len(tasks) + 1):
                rule, counts = TriggerRule.ALL_DONE_SETUP_SUCCESS, rng.random() < 0.3
                setups = [other.task_id for other in tasks[:number] if other.role == "setup" and rng.random() < 0.7]
                each = replace(each, depends_on=(*each.depends_on, *setups))
                tasks[number] = replace(each, role="teardown", trigger_rule=rule, on_failure_fail_dagrun=counts)
            else:
                tasks[number] = replace(each, role="setup")
    return tasks


def with_mapping(rng, tasks):
    group = None
    for number, each in enumerate(tasks):
        sources = [other.task_id for other in tasks[:number] if other.type != "empty" and not other.branch]
        if group and rng.random() < 0.7:
            member = rng.choice([other.task_id for other in tasks[:number] if other.mapping == group])
            tasks[number] = replace(each, mapping=group, depends_on=(*each.depends_on, member))
        elif rng.random() < 0.5:
            producers = rng.sample(sources, min(len(sources), rng.choice([0, 1, 1, 1, 2])))
            length = Fixed(rng.choice([0, 1, 2, 2])) if not producers else Output(producers[0])
            if len(producers) == 2:
                length = Combined(rng.choice(["min", "max"]), tuple(map(Output, producers)))
            mapping = Mapping(length, f"g{number}" if rng.random() < 0.4 else None)
            group = mapping if mapping.group else None
            tasks[number] = replace(each, mapping=mapping, depends_on=(*each.depends_on, *producers))
    return tasks


def with_a_dynamic_group(rng, tasks):
    """The first task makes the list, and the second is the group's root."""
    group = Mapping(Output("t0"), "each")
    tasks[0] = replace(tasks[0], type="airflow", branch=None)
    for number, each in enumerate(tasks[1:], 1):
        if number == 1 or rng.random() < 0.6:
            above = rng.choice([other.task_id for other in tasks[:number] if other.mapping] or ["t0"])
            rule = rng.choice(["all_success", "none_failed_min_one_success", each.trigger_rule, rng.choice(RULES)])
            tasks[number] = replace(each, mapping=group, depends_on=(*each.depends_on, above))
            tasks[number] = replace(tasks[number], trigger_rule=TriggerRule(rule if number > 1 else "all_success"))
    return tasks


def with_dates(rng, spec):
    def dated(each):
        return replace(each, start_date=rng.choice([None, None, *DAYS]), end_date=rng.choice([None, None, *DAYS]))

    return replace(spec, tasks=tuple(dated(each) if rng.random() < 0.35 else each for each in spec.tasks))


def with_code(rng, spec):
    def read(about):
        return replace(
            about,
            skip_is_declared=bool(about.can_skip) and rng.random() < 0.5,
            unfollowed="it calls eval" if not about.can_skip and rng.random() < 0.5 else None,
            never_succeeds=rng.random() < 0.15,
            can_raise=rng.random() < 0.4,
        )

    working = {each.task_id: read(spec.about_task(each.task_id)) for each in spec.tasks if each.type != "empty"}
    return replace(spec, about=DagAbout(tasks=spec.about.tasks | working))


def hints(rng, each, tasks):
    children = [other.task_id for other in tasks if each.task_id in other.depends_on]
    choices = None
    if isinstance(each.branch, Branch) and children and rng.random() < 0.6:
        picks = (rng.sample(children, rng.choice([0, 1, 1, 1, 1, len(children)])) for _ in range(3))
        choices = tuple(sorted({tuple(sorted(pick)) for pick in picks}))
    return TaskAbout(
        can_skip="it has soft_fail" if each.type != "empty" and rng.random() < 0.25 else None,
        choices=choices,
        takes_results_of=tuple(sorted({parent for parent in each.depends_on if rng.random() < 0.4})),
    )


def random_case(family, seed):
    rng = random.Random(f"{family}{seed}")
    if family == "dates":
        spec, contract = random_case(rng.choice(FAMILIES[: FAMILIES.index(family)]), seed)
        return with_dates(rng, spec), contract
    if family == "code":
        spec, contract = random_case(rng.choice(FAMILIES[: FAMILIES.index(family)]), seed)
        return with_code(rng, spec), contract
    tasks = plain(rng, rng.randint(2, {"branches": 8, "mapping": 5, "group": 5}.get(family, 7)))
    if family == "group":
        tasks = with_a_dynamic_group(rng, tasks)
    elif family == "roles" or (family != "branches" and rng.random() < 0.3):
        tasks = with_roles(rng, tasks)
    if family == "mapping" or (family == "fail_fast" and len(tasks) < 5 and rng.random() < 0.7):
        tasks = with_mapping(rng, tasks)
    if family != "branches":
        tasks = [replace(t, branch=Skipper()) if t.branch and rng.random() < 0.15 else t for t in tasks]
    about = DagAbout(tasks={each.task_id: hints(rng, each, tasks) for each in tasks})
    spec = dag(*tasks, about=about, fail_fast=family == "fail_fast")
    if rng.random() < 0.65:
        return spec, None
    names = [each.task_id for each in tasks]
    required, not_failed = (tuple(rng.sample(names, rng.randint(least, 2))) for least in (1, 0))
    return spec, contract_for(spec, required, not_failed=not_failed)
