"""The SDK's human-in-the-loop messages, to and from the control plane."""

from datetime import datetime
from typing import Any

from airflow.sdk import serde

from verdag.core.model.ports import Message
from verdag.extractor.targets import value_of
from verdag.extractor.values import is_arg_set
from verdag.runtime import unstorable
from verdag.runtime.sdk import masking

_Response = value_of("airflow.sdk.api.datamodels._generated:HITLDetailResponse", "What `HITLTrigger` is told.")


def as_request(msg: Any) -> Message:
    """For `CreateHITLDetailPayload`. Options and params stay as they are, since they come back to the task."""
    params = {name: _with_value(param) for name, param in (msg.params or {}).items()}
    with unstorable.explained("The request for input", {**vars(msg), "params": params}):
        request: Message = msg.model_copy(update={"params": params}).model_dump(mode="json")
    return request | {name: masking.secrets.hide(request[name]) for name in ("subject", "body")}


def _with_value(param: Any) -> Any:
    return {**param, "value": None} if isinstance(param, dict) and not is_arg_set(param.get("value")) else param


def with_event(next_kwargs: Any, event: dict[str, Any]) -> Any:
    """The serialised arguments with which a task goes on once it has its answer."""
    if "responded_at" in event:
        event = {**event, "responded_at": datetime.fromisoformat(event["responded_at"])}
    return {**(next_kwargs or {}), "event": serde.serialize(event)}


def as_response(body: Message) -> Any:
    """Only a trigger gets this reply on Airflow, so it is not among those that the SDK lists for a task."""
    return _Response.model_validate({name: value for name, value in body.items() if name != "type"})
