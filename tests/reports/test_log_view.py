import json
from datetime import UTC, datetime

from verdag.reports.log_view import ENTRY_CHARS, TAIL_ENTRIES, last_entries, readable


def log(*events, **fields):
    return b"".join(json.dumps({"event": event, **fields}).encode() + b"\n" for event in events)


def texts(piece, start=0):
    return [entry.text for entry in last_entries(piece, start)]


def test_the_end_of_a_log_has_its_last_entries_at_their_offsets():
    whole = log(*map(str, range(100)), "::endgroup::", timestamp="2026-01-01T09:00:00Z")
    entries = last_entries(whole[500:], 500)
    assert [entry.text for entry in entries] == list(map(str, range(100 - TAIL_ENTRIES, 100)))
    assert whole[entries[-1].offset :].startswith(b'{"event": "99"')
    assert entries[-1].time == datetime(2026, 1, 1, 9, tzinfo=UTC)
    assert texts(b"") == []


def test_a_line_that_was_cut_is_never_shown():
    assert texts(log("first", "second")[3:], 3) == ["second"]
    assert texts(log("the only line")[3:], 3) == ["The last line is too long to show here."]


def test_a_long_line_keeps_both_its_ends():
    [text] = texts(log(f"begin {'x' * 100_000} end"))
    assert text.startswith("begin") and text.endswith("end") and len(text) < ENTRY_CHARS + 10


def test_an_error_has_its_frames_only_in_the_whole_log():
    frame = {"filename": "dag.py", "lineno": 3, "name": "load"}
    line = log("Task failed", error_detail=[{"exc_type": "KeyError", "exc_value": "'id'", "frames": [frame]}])
    assert texts(line) == ["Task failed\nKeyError: 'id'"]
    assert readable(line).endswith("""File "dag.py", line 3, in load\nKeyError: 'id'""")


def test_whatever_a_task_logs_can_be_shown():
    odd = log("bell \a", timestamp=7, error_detail="mine") + b"\xff not JSON\n[1]\n"
    assert texts(odd) == ["bell \\x07", "� not JSON", "[1]"]
