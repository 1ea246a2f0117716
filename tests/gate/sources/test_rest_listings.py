"""The audit log of Airflow 3.1.3, which pages a join and counts each event once."""

import json
from datetime import UTC, datetime, timedelta
from urllib.parse import parse_qsl, urlsplit

import pytest

from verdag.gate.sources.replies import Replies, Reply, Unreadable
from verdag.gate.sources.rest_listings import events

START = datetime(2026, 1, 1, tzinfo=UTC)


def joined(repeats, seconds, *, hidden=0):
    """Event N was logged after `seconds[N]`, and comes `repeats[N]` times."""

    def fetch(request):
        query = dict(parse_qsl(urlsplit(request).query))
        logged = [(number, START + timedelta(seconds=each)) for number, each in enumerate(seconds)]
        if "after" in query:
            logged = [each for each in logged if each[1] > datetime.fromisoformat(query["after"])]
        logged.sort(key=lambda each: each[query.get("order_by") == "when"])
        rows = [
            {"event": "e", "event_log_id": n, "when": at.isoformat()} for n, at in logged for _ in range(repeats[n])
        ]
        page = rows[int(query.get("offset", 0)) :][:100]
        return Reply(request, 200, json.dumps({"event_logs": page, "total_entries": len(logged) + hidden}).encode())

    return Replies(fetch)


@pytest.mark.parametrize(
    ("repeats", "seconds"),
    [
        ([3, 1], [0, 1]),
        ([5000, 1, 5000, 2], [0, 1, 2, 3]),
        ([250, 250, 1], [0, 0, 1]),  # two share a moment
        ([150, 150, 150], [2, 1, 0]),  # the clocks of two servers differ
        ([1] * 99 + [2] + [1] * 50, range(150)),  # each page has its due length
    ],
)
def test_no_event_is_lost_among_repeats(repeats, seconds):
    replies = joined(repeats, seconds)
    found = events(replies, "events", {"dag_id": "d"})
    assert [each.event_log_id for each in found] == list(range(len(repeats)))
    assert len(replies.kept) < 10
    assert events(Replies(kept=replies.kept.items()), "events", {"dag_id": "d"}) == found


def test_an_event_that_is_counted_and_never_given_is_unreadable():
    with pytest.raises(Unreadable, match="1 of them could not be reached"):
        events(joined([150, 2], [0, 1], hidden=1), "events", {"dag_id": "d"})
