"""An XCom backend that keeps values in Redis, and in the database only their names.

No scheduling rests on it: a branch's decision and a list's length travel in the task's report.
"""

import functools
import json
import os
import uuid
from typing import Any

import redis
from airflow.sdk.bases.xcom import BaseXCom
from airflow.sdk.serde import deserialize, serialize

REFERENCE = "verdag:xcom:1:"
KEPT_SECONDS = 30 * 24 * 60 * 60  # the database's rows can be deleted without a word to Redis
SOCKET_SECONDS = 30


class XComLost(RuntimeError):
    """To give None in its place would let a task succeed on nothing."""


class RedisXCom(BaseXCom):
    @staticmethod
    def serialize_value(value: Any, **_: Any) -> Any:
        if value is None:
            return None
        name = f"{REFERENCE}{uuid.uuid4().hex}"  # new each time, so a superseded try cannot overwrite a later one's
        _redis().set(name, json.dumps(serialize(value)), ex=KEPT_SECONDS)
        return name

    @staticmethod
    def deserialize_value(result: Any) -> Any:
        if not _is_reference(result.value):  # from before this backend was chosen, or set through the API
            return deserialize(result.value)
        if (stored := _redis().get(result.value)) is None:
            raise XComLost("Redis no longer has this XCom's value. Clear the task that pushed it.")
        return deserialize(json.loads(stored))

    @classmethod
    def purge(cls, xcom: Any, *_: Any) -> None:
        if _is_reference(xcom.value):
            _redis().delete(xcom.value)


def _is_reference(value: object) -> bool:
    return isinstance(value, str) and value.startswith(REFERENCE)


@functools.cache
def _redis() -> Any:
    """Its pool makes new connections after a fork."""
    url = os.environ["VERDAG_XCOM_REDIS_URL"].strip()
    return redis.Redis.from_url(url, socket_timeout=SOCKET_SECONDS, socket_connect_timeout=SOCKET_SECONDS)
