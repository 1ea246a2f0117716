"""DAGs to draw, their pages, and a browser to open them in."""

from contextlib import contextmanager

from msgspec.structs import replace
from playwright.sync_api import expect, sync_playwright

from tests.engine.api.browsing import OFFLINE, PATIENCE_MS, find_chromium
from tests.support.specs import dag, task
from verdag.core.model.about import DagAbout, GroupAbout, TaskAbout
from verdag.core.planner import Graph
from verdag.gate import verdict_of
from verdag.prover.simulation.replay import Replay
from verdag.prover.simulation.scenario import Scenario
from verdag.reports.html import run_page

CHAIN = [task(f"t{n}", *[f"t{n - 1}"] * (n > 0)) for n in range(30)]
FAN = [task(f"f{n}", "t29") for n in range(270)]
LARGE = dag(*CHAIN, *FAN, task("cleanup", *(each.task_id for each in FAN), rule="all_done"), task("alone"))


def grouped(spec, group_of=lambda task_id: task_id.rpartition(".")[0]):
    """`group_of` gives the id of a task's group, in which dots part the groups around it."""
    tasks = {each.task_id: TaskAbout(group_id=group_of(each.task_id) or None) for each in spec.tasks}
    paths = [about.group_id.split(".") for about in tasks.values() if about.group_id]
    ids = sorted({".".join(path[: depth + 1]) for path in paths for depth in range(len(path))})
    groups = {each: GroupAbout(parent_id=each.rpartition(".")[0] or None) for each in ids}
    return replace(spec, about=DagAbout(tasks=tasks, groups=groups))


def warehouse_id(region, table, step):
    return f"region_{region}.load_into_the_warehouse_table_{table}_{step}_from_the_nightly_export_files"


def _warehouse():
    """300 long ids that differ only in their middles, in six groups."""
    tasks = [task("start")]
    for region in range(6):
        for table in range(25):
            copy, check = (warehouse_id(region, table, step) for step in ("copy", "check"))
            tasks += [task(copy, "start"), task(check, copy)]
    return grouped(dag(*tasks, task("end", *(each.task_id for each in tasks[2::2]), rule="all_done")))


WAREHOUSE = _warehouse()


def page_of(spec, focus=None, *, failing=None, error=None, verdict=None, **more):
    replay = Replay(Graph(spec), Scenario({failing: "fail"} if failing else {}))
    run, instances = replay.as_run(), replay.planner.instances
    if error:
        replay.planner.instance(failing).error = error
    return run_page(spec, run, instances, verdict or verdict_of(spec, None, run, instances), focus, **more)


@contextmanager
def offline_browser(**options):
    chromium = find_chromium()
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium, args=OFFLINE)
        yield browser.new_context(offline=True, viewport={"width": 1280, "height": 800}, **options)
