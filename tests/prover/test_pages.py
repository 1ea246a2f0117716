import itertools
import shutil

import pytest

from tests.prover.graphs import random_case
from tests.support.services import require
from tests.support.specs import dag, task
from verdag.core.planner import Graph
from verdag.gate import verdict_of
from verdag.prover.simulation.replay import Replay
from verdag.prover.simulation.scenario import Scenario
from verdag.reports.html import run_page
from verdag.reports.html.page import drawing_of

CHAIN = [task(f"t{n}", *[f"t{n - 1}"] * (n > 0)) for n in range(30)]
FAN = [task(f"f{n}", "t29") for n in range(270)]
LARGE = dag(*CHAIN, *FAN, task("cleanup", *(each.task_id for each in FAN), rule="all_done"), task("alone"))


def test_every_task_has_a_place_of_its_own():
    for spec in [dag(), LARGE, *(random_case("branches", seed)[0] for seed in range(50))]:
        boxes = drawing_of(spec).layout.tasks
        assert set(boxes) == {each.task_id for each in spec.tasks}
        for a, b in itertools.combinations(boxes.values(), 2):
            assert a.x + a.width <= b.x or b.x + b.width <= a.x or a.y + a.height <= b.y or b.y + b.height <= a.y


def test_a_message_stays_text():
    replay = Replay(Graph(LARGE), Scenario({"t3": "fail"}))
    run, instances = replay.as_run(), replay.planner.instances
    replay.planner.instance("t3").error = "<img src=x onerror=alert(1)>"
    page = run_page(LARGE, run, instances, verdict_of(LARGE, None, run, instances), "t5")
    assert "<img" not in page and "&lt;img src=x" in page and "Why <code>t5</code>" in page


@pytest.mark.service
def test_choosing_a_finding_colours_its_scenario(cli, saved, tmp_path):
    from playwright.sync_api import sync_playwright

    file, chromium = tmp_path / "proof.html", require(shutil.which("chromium"), "Chromium")
    assert cli("prove", saved(LARGE), "--html", file).returncode == 2
    with sync_playwright() as driver:
        page, errors = driver.chromium.launch(executable_path=chromium).new_context(offline=True).new_page(), []
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(file.as_uri())
        page.select_option("select", index=5)
        assert page.locator('.node[data-state="failed"]').get_attribute("data-task") == "t5"
        assert page.locator('.node[data-state="upstream_failed"]').count() == 24 + 270
        assert "--outcome t5=fail" in page.inner_text(".command") and not errors
