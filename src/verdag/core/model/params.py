"""Checks a run's conf against the limits and the DAG's params, before there is a run to fail."""

from typing import Any

import msgspec

from verdag.core.model import limits
from verdag.core.model.documents import nests_too_deep
from verdag.core.model.errors import InvalidInput, LimitExceeded
from verdag.core.model.spec import DagSpec

_SHOWN_CHARS = 300


def check_for_tasks(what: str, value: dict[str, Any]) -> None:
    """For JSON that will travel to each task of a run."""
    limits.check_size(what, len(msgspec.json.encode(value)), limits.CONF_BYTES, "Pass a path to the data instead.")
    try:
        msgspec.msgpack.encode(value)
    except OverflowError:
        raise InvalidInput(f"{what} holds a whole number of more than 64 bits.", "Give it as a string.") from None


def check_conf(spec: DagSpec, conf: dict[str, Any]) -> None:
    if nests_too_deep(conf):
        raise LimitExceeded(f"The conf nests deeper than {limits.NESTING_DEPTH} levels.", "Flatten it.")
    check_for_tasks("The conf", conf)
    for name, param in spec.about.params.items():
        what = f"The param `{name}` of `{spec.dag_id}`"
        if name not in conf and "value" not in param:
            raise InvalidInput(f"{what} has no default.", "Give it a value in the conf.")
        if param.get("schema") and (problem := schema_problem(conf.get(name, param.get("value")), param["schema"])):
            remedy = "Correct it in the conf." if name in conf else "Give it a value in the conf."
            raise InvalidInput(f"{what} is not valid: {problem}.", remedy)


def schema_problem(value: Any, schema: dict[str, Any]) -> str | None:
    import jsonschema  # slow to import, and most DAGs have no schema
    from referencing import Registry
    from referencing.exceptions import Unresolvable

    try:
        # With an empty registry, a `$ref` is never fetched from the network.
        jsonschema.validate(value, schema, format_checker=jsonschema.FormatChecker(), registry=Registry())
    except jsonschema.ValidationError as error:
        return error.message if len(error.message) <= _SHOWN_CHARS else f"…{error.message[-_SHOWN_CHARS:]}"
    except (jsonschema.SchemaError, Unresolvable) as error:
        return f"its schema cannot be used: {str(error).splitlines()[0]}"
    return None
