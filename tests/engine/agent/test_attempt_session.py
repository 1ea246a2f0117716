"""What an agent does when the server refuses a part of its news."""

import asyncio

import pytest

from verdag.core.model.attempts import Outcome, Report
from verdag.core.model.remote import LOG_PIECE_BYTES, Grant, Standing
from verdag.engine.agent.remote.attempt_session import AttemptSession
from verdag.engine.agent.remote.client import RequestRefused

SUCCESS = Report(token="t", outcome=Outcome.SUCCESS)


def heard(log, refuses):
    """The log and the ends that arrive of a task that succeeds."""
    arrived = []

    class Server:
        async def exchange(self, _path, ticket, news, _reply):
            if refuses(news):
                raise RequestRefused("Too large.")
            arrived.append(news)
            return Standing(True, ticket)

    async def attempt():
        line = AttemptSession(Server(), Grant(None, "ticket", 5))
        line.write_log(log)
        line.end(SUCCESS)
        line.close()
        await line.keep()

    asyncio.run(attempt())
    return b"".join(news.log for news in arrived), [news.end for news in arrived if news.end]


@pytest.mark.parametrize("size", [2_000, LOG_PIECE_BYTES + 2_000])
def test_a_refused_log_does_not_cost_the_outcome(size):
    log, ends = heard(b"x" * size, lambda news: len(news.log) > 1_000)
    assert b"refused a piece of this log" in log and ends == [SUCCESS]
    assert heard(b"x" * size, lambda news: news.log) == (b"", [SUCCESS])


def test_a_refused_report_becomes_a_failure_and_keeps_its_log():
    log, [end] = heard(b"line\n", lambda news: news.end == SUCCESS)
    assert (log, end.outcome, end.detail) == (b"line\n", Outcome.FAILED, "the server refused its report. Too large.")
    assert heard(b"line\n", lambda news: True) == (b"", [])
