from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from verdag.core.model.dates import parse_moment
from verdag.core.model.errors import InvalidInput


@pytest.mark.parametrize(
    "text",
    [
        *("2026-01-31", " 2026-1-31 ", "20260131", "2026/01/31", "2026.01.31", "31.01.2026", "31/01/2026", "1/31/2026"),
        *("31 Jan 2026", "january 31, 2026", "31-JAN-2026", "2026-01-31t00:00:00z", "2026-01-31 01:00+01:00"),
        *("2026-01-31 00:00:00 UTC", "2026-01-31 02:00 UTC+2", "Sat, 31 Jan 2026 00:00:00 GMT", "1/31/2026 12:00 AM"),
    ],
)
def test_spellings_of_one_moment(text):
    assert parse_moment(text, "--date") == datetime(2026, 1, 31, tzinfo=UTC)


def test_a_year_in_front_is_followed_by_the_month():
    assert parse_moment("2026/02/03", "--date") == datetime(2026, 2, 3, tzinfo=UTC)
    assert parse_moment("02/02/2026", "--date") == datetime(2026, 2, 2, tzinfo=UTC)


def test_the_zone_counts_only_without_an_offset():
    zone = ZoneInfo("Europe/Berlin")
    assert parse_moment("2026-01-31 01:00", "--date", zone) == parse_moment("2026-01-31T00:00Z", "--date", zone)


@pytest.mark.parametrize("text", ["01/02/2026", "1.2.2026", "2026-01-31 06:00 CST"])
def test_an_ambiguous_date_is_refused(text):
    with pytest.raises(InvalidInput, match="--date is ambiguous"):
        parse_moment(text, "--date")


@pytest.mark.parametrize(
    "text", ["", "soon", "2026", "2026-01", "31 Jan", "31/01/26", "2026-02-30", "2026-31-01", "0001-01-01T00:00+05:00"]
)
def test_what_is_no_whole_date_is_refused(text):
    with pytest.raises(InvalidInput, match="--date is not a date"):
        parse_moment(text, "--date")
