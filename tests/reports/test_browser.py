"""The pages as files, in a real browser without a network."""

import itertools
import random

import pytest
from playwright.sync_api import expect

from tests.prover.graphs import random_case
from tests.reports.pages import LARGE, WAREHOUSE, grouped, offline_browser, page_of, warehouse_id
from tests.support.specs import dag, task
from verdag.prover import prove
from verdag.prover.located import Proved
from verdag.prover.prove_path import Proofs
from verdag.reports.html.proof import proof_page
from verdag.reports.served import Served

pytestmark = pytest.mark.service

BOXES = """selector => [...document.querySelectorAll(selector)]
    .filter(each => each.getAttribute("display") !== "none")
    .map(each => each.querySelector("rect").getBoundingClientRect().toJSON())"""
STAND_IN_SERVER = """
    window.asked = [];
    window.fetch = async (url) => {
        asked.push(url);
        return { ok: true, text: () => "same" };
    };
    window.hide = (hidden) => {
        Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
        document.dispatchEvent(new Event("visibilitychange"));
    };"""
NESTED = grouped(dag(task("a"), task("g.b", "a"), task("g.h.c", "g.b"), task("g.h.d", "g.h.c"), task("e", "g.h.d")))


@pytest.fixture(scope="module")
def context():
    with offline_browser(timezone_id="Asia/Kolkata") as opened:
        yield opened


@pytest.fixture
def page(context):
    """A test fails on an error in the script, and on whatever the page's policy refuses."""
    page, problems = context.new_page(), []
    page.on("pageerror", lambda error: problems.append(error))
    page.on("console", lambda message: message.type == "error" and problems.append(message.text))
    yield page
    page.close()
    assert not problems


@pytest.fixture
def show(page, tmp_path):
    def open_as_file(html):
        (file := tmp_path / "page.html").write_text(html)
        page.goto(file.as_uri())
        page.evaluate("new Promise(drawn => requestAnimationFrame(() => requestAnimationFrame(drawn)))")

    return open_as_file


def node(page, task_id):
    return page.locator(f'.node[data-task="{task_id}"]')


def group(page, group_id):
    return page.get_by_role("button", name=f"The group {group_id}", exact=True)


def middle(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def in_random_groups(seed):
    """Paths leave these groups and come back to them."""
    chance = random.Random(seed)
    return grouped(random_case("branches", seed)[0], lambda _: chance.choice(["", "g", "g.h", "k"]))


def test_every_task_has_a_place_of_its_own(page, show):
    for number, spec in enumerate([dag(), LARGE, WAREHOUSE, *map(in_random_groups, range(6))]):
        page.set_viewport_size({"width": 700 if number % 2 else 1280, "height": 800})
        show(page_of(spec))
        if spec.about.groups:
            page.get_by_role("button", name="Unfold all").dispatch_event("click")
        boxes = page.evaluate(BOXES, ".node, .group")
        assert len(boxes) == len(spec.tasks) + len(spec.about.groups)
        for a, b in itertools.combinations(boxes, 2):
            assert (
                a["right"] <= b["left"] or b["right"] <= a["left"] or a["bottom"] <= b["top"] or b["bottom"] <= a["top"]
            )


def test_a_folded_group_stands_for_its_tasks(page, show):
    show(page_of(NESTED, failing="g.h.c"))
    expect(page.locator(".edge")).to_have_count(4)
    group(page, "g.h").click()
    expect(page.locator(".node:visible")).to_have_count(3)
    expect(page.locator(".edge")).to_have_count(3)
    expect(group(page, "g.h")).to_have_attribute("data-state", "failed")
    group(page, "g").press("Enter")
    expect(page.locator(".node:visible, .group:visible")).to_have_count(3)
    group(page, "g").click()
    expect(group(page, "g.h")).to_have_attribute("aria-expanded", "false")


def test_a_large_graph_opens_at_its_failure_and_a_search_finds_what_is_folded(page, show):
    failed, count = warehouse_id(3, 7, "copy"), page.locator("output")
    show(page_of(WAREHOUSE, failing=failed))
    expect(node(page, failed)).to_be_in_viewport(ratio=0.99)
    expect(page.locator('.group[aria-expanded="false"]')).to_have_count(5)
    page.get_by_label("Find a task").fill("TABLE_21_check")
    expect(count).to_have_text("1 of 6")
    page.keyboard.press("Enter")
    expect(count).to_have_text("2 of 6")
    expect(node(page, warehouse_id(1, 21, "check"))).to_be_in_viewport(ratio=0.99)
    page.get_by_label("Find a task").fill("nothing")
    expect(count).to_have_text("None found")
    expect(page.locator('.group[aria-expanded="false"]')).to_have_count(5)


def test_zooming_keeps_the_centre(page, show):
    show(page_of(LARGE))
    page.get_by_label("Zoom in").click(click_count=4)  # so that it can scroll both ways
    page.get_by_label("Find a task").fill("f131")
    found = node(page, "f131")
    centre, width = middle(found), found.bounding_box()["width"]
    page.get_by_label("Zoom out").click()
    assert middle(found) == pytest.approx(centre, abs=3) and found.bounding_box()["width"] < width * 0.85


def test_a_drag_is_not_a_click(page, show):
    show(page_of(LARGE, failing="f131"))
    x, y = middle(node(page, "f131"))
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x, y - 100, steps=5)
    page.mouse.up()
    assert middle(node(page, "f131")) == pytest.approx((x, y - 100), abs=2) and "#" not in page.url
    page.mouse.click(x, y - 100)
    expect(page.locator("tr.selected")).to_contain_text("f131")
    expect(page.locator("tr.selected")).to_be_in_viewport()


def test_a_file_follows_the_systems_theme_and_zone(page, show):
    show(page_of(NESTED))
    expect(page.locator("header time")).to_have_text("2026-01-01 05:30:00 GMT+5:30")
    for scheme, colour in {"dark": "rgb(15, 19, 25)", "light": "rgb(246, 247, 249)"}.items():
        page.emulate_media(color_scheme=scheme)
        expect(page.locator("body")).to_have_css("background-color", colour)


def test_a_long_word_widens_nothing(page, show):
    page.set_viewport_size({"width": 700, "height": 800})
    name = "x" * 240
    html = page_of(dag(task(name), task("b", name), dag_id=name), "b", failing=name, error="https://" + "y" * 900)
    show(html.replace("it raised an error", "https://" + "z" * 900))
    page.get_by_text("Traceback").last.click()
    assert page.evaluate("[...document.querySelectorAll('html, .card')].every(e => e.scrollWidth <= e.clientWidth)")


def test_a_proof_too_large_to_show_at_once_goes_to_the_task_in_question(page, show):
    show(proof_page(Proofs([Proved(prove(LARGE), file="dag.py")])))
    expect(node(page, "cleanup")).to_be_in_viewport(ratio=0.99)
    page.select_option("select", index=5)
    expect(node(page, "t5")).to_be_in_viewport(ratio=0.99)


def test_a_repair_is_copied_over_plain_http(page):
    html = proof_page(Proofs([Proved(prove(dag(task("a"), task("b", "a", rule="all_done"))), file="dag.py")]))
    page.route("**/*", lambda route: route.fulfill(content_type="text/html", body=html))
    page.goto("http://verdag.test/")
    assert not page.evaluate("isSecureContext")
    repair = page.locator(".copyable:has(.repair)").first
    repair.get_by_role("button").click()
    expect(repair.get_by_role("button")).to_have_text("Copied")
    page.evaluate("document.body.append(document.createElement('textarea'))")
    page.locator("textarea").press("Control+V")
    expect(page.locator("textarea")).to_have_value(repair.locator("pre").text_content())


def test_a_served_page_asks_little_and_nothing_while_it_is_hidden(page):
    html = page_of(NESTED, serve=lambda _: Served("/fingerprint", "same"))
    page.route("**/*", lambda route: route.fulfill(content_type="text/html", body=html))
    page.add_init_script(STAND_IN_SERVER)
    page.clock.install(time=0)
    page.clock.pause_at(1)
    page.goto("http://verdag.test/")
    page.clock.run_for(5_000)
    asked = page.evaluate("asked")
    assert asked and set(asked) == {"/fingerprint"}

    page.evaluate("hide(true)")
    page.clock.run_for(60_000)
    assert page.evaluate("asked") == asked
    doubt = page.get_by_text("Checking whether the run has changed")
    expect(doubt).to_be_visible()
    page.evaluate("hide(false)")
    expect(doubt).to_be_hidden()
