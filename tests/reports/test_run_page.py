import re
from datetime import UTC, datetime

from tests.reports.pages import LARGE, page_of
from tests.support.specs import dag, task
from verdag.core.model.evidence import Decision, Verdict
from verdag.reports.html.text import prose


def story(page):
    """The tasks of the card Why, in order."""
    return re.findall(r"(?:First cause:</b>|→) <code>(.*?)</code>", page)


def test_a_message_stays_text():
    page = page_of(LARGE, "t5", failing="t3", error="<img src=x onerror=alert(1)>")
    assert "<img" not in page and "&lt;img src=x" in page and "Why <code>t5</code>" in page


def test_a_chain_goes_from_its_first_cause_to_the_task():
    assert story(page_of(LARGE, "f7", failing="t3")) == [*(f"t{n}" for n in range(3, 30)), "f7"]


def test_each_cause_comes_before_its_effects():
    diamond = dag(task("a"), task("b", "a"), task("c", "a"), task("d", "b", "c"))
    first, *_, last = story(page_of(diamond, "d", failing="a"))
    assert (first, last) == ("a", "d")


def test_a_task_that_the_run_lacks_is_named():
    assert "has no instance of <code>gone</code>" in page_of(dag(task("a")), "gone")


def test_an_accept_with_reasons_is_not_a_plain_accept():
    spec = dag(task("a"))
    assert "ACCEPT</span>" in page_of(spec)
    page = page_of(spec, verdict=Verdict(Decision.ACCEPT, ["`a` was marked by ann."]))
    assert "ACCEPT, with a caveat</span>" in page and "<code>a</code> was marked by ann." in page


def test_only_a_time_whose_zone_is_known_is_converted():
    sentence = "since 09:00:00, until 2026-01-02 03:04:05 UTC; row 10:00:00 of 2026-13-45 00:00:00 UTC <b>"
    written = prose(sentence, {"09:00:00": datetime(2026, 1, 1, 8, tzinfo=UTC)})
    assert re.findall(r'datetime="(.{19})', written) == ["2026-01-01T08:00:00", "2026-01-02T03:04:05"]
    assert written.endswith("row 10:00:00 of 2026-13-45 00:00:00 UTC &lt;b&gt;")
