"""What is masked in a text, and what is left to read."""

import json
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from verdag.engine.agent.output import LINE_BYTES, TAIL_BYTES, AttemptLog, Tail
from verdag.gate.redaction import redacted_reply
from verdag.masking import Secrets, hidden
from verdag.masking.forms import forms, landmarks
from verdag.masking.records import masked_record

SIGNED = {
    "postgres://etl:p%40ss@db:5432/sales": "postgres://etl:***@db:5432/sales",
    "redis://:p@ss@cache/0": "redis://:***@cache/0",
    "mysql://etl:a/b%40c@db/sales": "mysql://etl:***@db/sales",
    f"postgres://etl:{'long' * 500}@db": "postgres://etl:***@db",
    "Truncated. psql postgres://etl:p%40s...": "Truncated. psql postgres://etl:***",
    "aws://@/?region=eu&aws_session_token=a%2Bb&x=1": "aws://@/?region=eu&aws_session_token=***&x=1",
    "gcp:///?__extra__=%7B%22a%22%3A1%7D end": "gcp:///?__extra__=*** end",
    "İİ PGPASSWORD=1234 psql": "İİ PGPASSWORD=*** psql",
    "connect(user='etl', password='two words')": "connect(user='etl', password='***')",
    "connect(api_key=abc)": "connect(api_key=***)",
    '{"Api-Key": "a\\"b", "n": "1"}': '{"Api-Key": "***", "n": "1"}',
    '"{\\"secret\\":\\"abc\\"}"': '"{\\"secret\\":\\"***\\"}"',
    "curl -H 'Authorization: Bearer abc.def' x": "curl -H 'Authorization: Bearer ***' x",
}
HARMLESS = [
    "https://example.com:8443/users/me@example.com?next=a:b",
    "git@example.com:team/repo.git and s3://bucket/a:b@c",
    "Invalid token: it has expired",
    "max_tokens=100 token_count=7 proxy=None use_proxy=false",
    'PGPASSWORD="$DB_PASSWORD" token={{ var.value.token }}',
    "if token==other or secret = 1",
    '{"url": "https://example.com/?token=", "n": "1"}',
]


def logged(secrets, *pieces):
    written = []
    log = AttemptLog(written.append, secrets)
    for piece in pieces:
        log.feed(piece.encode())
    log.flush()
    return [json.loads(line)["event"] for line in b"".join(written).splitlines()]


def record(text):
    return json.dumps({"timestamp": "2026", "level": "info", "event": text}, separators=(",", ":"))


@pytest.mark.parametrize(("text", "shown"), [*SIGNED.items(), *zip(HARMLESS, HARMLESS, strict=True)], ids=range(20))
def test_a_secret_that_nobody_read_is_masked_by_its_signs(text, shown):
    assert hidden(text) == hidden(shown) == shown
    assert json.loads(redacted_reply(record(text).encode(), []))["event"] == shown
    assert logged(Secrets(), text + "\n", record(text)) == [shown, shown]
    assert json.loads(masked_record(record(text).encode()))["event"] == shown


def test_a_value_is_masked_by_its_name():
    value = {"env": [{"name": "DB_PASSWORD", "value": "x"}], "max_tokens": 9, "proxy": None, "secrets": {"pin": 1}}
    assert hidden(value) == value | {"env": [{"name": "DB_PASSWORD", "value": "***"}], "secrets": "***"}
    lengths = {"map_lengths": {"refresh_token": 3}}  # named after tasks
    assert json.loads(redacted_reply(json.dumps(value | lengths).encode(), [])) == hidden(value) | lengths


def test_the_collectors_own_password_is_masked_in_every_form():
    assert redacted_reply(b"p@ss word, p%40ss%20word, p%40ss+word", ["p@ss word", "word"]) == b"***, ***, ***"


def test_a_value_that_cannot_be_looked_through_is_masked_whole():
    loop = []
    loop += [loop, loop]
    assert hidden(loop) == "***"


def test_secrets_that_overlap_leave_nothing():
    assert Secrets(["abcde", "abcdefgh", "ghijk"]).hide("<abcdefghijk> <abcde>") == "<***> <***>"


@given(st.text(st.characters(exclude_categories=()), min_size=1, max_size=12))
def test_every_form_has_the_landmarks_by_which_it_is_sought(secret):
    assert all(part in form for form in forms(secret) for part in landmarks(secret))


def test_a_secret_is_masked_where_a_long_line_is_broken():
    lines = logged(Secrets(["hush-hush"]), "." * LINE_BYTES + "hush", "-hush.")
    assert (len(lines), "".join(lines).strip(".")) == (2, "***")


def test_the_last_words_of_a_process_do_not_begin_inside_a_secret():
    tail = Tail()
    tail.feed(b"hush-hush" + b"." * (TAIL_BYTES - 14) + b"hush-hush")
    assert tail.masked(Secrets(["hush-hush"])).strip(".") == "***"


@pytest.mark.parametrize(
    ("start", "repeated"),
    [
        *(("", each) for each in ("a", "a=", "a :", "://a:", "://a:b/", "token", "token=", "token='", "aaaaaaa%40")),
        *(("://a:", each) for each in ("1", "@", "b/", ".")),
        *(('token="', each) for each in ("a", "\\", "'")),
    ],
)
def test_one_long_line_takes_linear_time(start, repeated):
    """It takes a fraction of a second, and would take minutes if the time were quadratic."""
    began = time.process_time()
    logged(Secrets(["aaaaaaa@b"]), start + repeated * (300_000 // len(repeated)) + " token=b")
    assert time.process_time() - began < 5
