"""The places to which a notice goes."""

import asyncio
from collections.abc import Callable, Set
from http import HTTPStatus
from typing import NamedTuple

import msgspec
from msgspec import Struct

from verdag.gate.sources.replies import Unreadable
from verdag.gate.sources.rest_client import RestClient
from verdag.gate.sources.rest_shapes import body_of, is_missing
from verdag.gate.webhooks import Failure, post
from verdag.watch.notices import Event, Notice, as_lines, for_slack, note_with
from verdag.watch.server import api


class Channel(NamedTuple):
    name: str  # in the state and in metrics
    send: Callable[[Notice], Failure | None]
    events: Set[Event]
    pause: float = 0  # seconds between two notices
    latest_only: bool = False  # a notice replaces those of its run that still wait


class _Noted(Struct):
    note: str | None = None


def standard_output(*, as_json: bool) -> Channel:
    def send(notice: Notice) -> Failure | None:
        try:
            print(msgspec.json.encode(notice).decode() if as_json else as_lines(notice), flush=True)
        except OSError as error:
            return Failure(type(error).__name__)
        return None

    return Channel("stdout", send, set(Event))


def webhook(url: str, events: Set[Event]) -> Channel:
    return Channel("webhook", lambda notice: asyncio.run(post(url, msgspec.to_builtins(notice), notice.id)), events)


def slack(url: str, events: Set[Event]) -> Channel:
    """Slack takes one message a second."""
    return Channel("slack", lambda notice: asyncio.run(post(url, for_slack(notice), notice.id)), events, pause=1)


def run_note(client: RestClient) -> Channel:
    def send(notice: Notice) -> Failure | None:
        try:
            path = api(client).run_path(notice.dag_id, notice.run_id)
            if is_missing(reply := client.call("GET", path)):
                return None
            old = body_of(reply, _Noted).note or ""
            if (new := note_with(notice, old)) is None:
                return Failure("the run's note is full")
            if new != old:
                # The body has no `state`, by which the gate tells this from a mark in the audit log.
                target = f"{path}/setNote" if api(client).is_airflow_2 else f"{path}?update_mask=note"
                if (reply := client.call("PATCH", target, {"note": new})).status == HTTPStatus.FORBIDDEN:
                    return Failure("the user may not edit the run")
                body_of(reply, object)
        except Unreadable as error:
            return Failure(error.message.rstrip("."))
        return None

    return Channel("note", send, set(Event), latest_only=True)
