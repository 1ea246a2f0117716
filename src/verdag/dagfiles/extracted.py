"""Turns the extractor's plain data into specs and problems: checked, without secrets, and the same at every import."""

import functools
import re
from typing import Any

import msgspec

from verdag.core.model import limits, schedule
from verdag.core.model.about import DagAbout, GroupAbout, TaskAbout
from verdag.core.model.compiled import Problem
from verdag.core.model.errors import VerdagError
from verdag.core.model.spec import SCHEMA_VERSION, DagSpec, TaskSpec
from verdag.core.model.spec_format import checked
from verdag.extractor import records
from verdag.masking import Secrets

Document = dict[str, Any]
_PROSE = ("description", "doc_md", "tooltip", "can_skip", "unfollowed")
_KINDS = {kind.__struct_config__.tag: kind for kind in (*schedule.Schedule.__args__, *schedule.AssetCondition.__args__)}


def problem_of(found: records.Problem, secrets: Secrets) -> Problem:
    message = secrets.hide(found.message)[: limits.ERROR_CHARS]
    traceback = found.traceback and secrets.hide(found.traceback)[-limits.ERROR_CHARS :]
    return msgspec.structs.replace(Problem(**vars(found)), message=message, traceback=traceback)


def spec_of(document: Document, file: str, secrets: Secrets) -> DagSpec | Problem:
    """It is read back as the control plane will read it, so that a wrong value is reported with its place."""
    lean = _lean(DagSpec, document)
    lean |= {"schema_version": SCHEMA_VERSION, "about": _about(document["about"], secrets)}
    lean |= {name: _tagged(lean[name]) for name in ("schedule", "asset_condition") if name in lean}
    lean["tasks"] = list(map(_task, document["tasks"]))
    try:
        return checked(msgspec.json.decode(msgspec.json.encode(lean, enc_hook=_of_stand_in), type=DagSpec), file)
    except msgspec.ValidationError as error:
        expected, _, path = str(error).partition(" - at `$.")
        task_id = None
        if in_task := re.match(r"tasks\[(\d+)\]\.", path):
            task_id, path = str(document["tasks"][int(in_task[1])]["task_id"]), path[in_task.end() :]
        return _problem(document, f"`{path.rstrip('`')}` cannot be used: {expected}.", records.CHECK_TYPES, task_id)
    except VerdagError as error:
        return _problem(document, error.message, error.remedy, None)


def _problem(document: Document, message: str, remedy: str, task_id: str | None) -> Problem:
    place = document["about"]["tasks"][task_id] if task_id else document["about"]
    file, line, dag_id = place["file"], place["line"], str(document["dag_id"])
    return Problem(
        construct="argument", message=message, remedy=remedy, file=file, line=line, dag_id=dag_id, task_id=task_id
    )


def _lean(struct: type[msgspec.Struct], members: Document) -> Document:
    """Leaves out what equals its default: msgspec would only omit the very same object."""
    defaults = _defaults(struct)
    return {name: value for name, value in members.items() if name == "kind" or value != defaults[name]}


@functools.cache
def _defaults(struct: type[msgspec.Struct]) -> Document:
    return {field.name: field.default for field in msgspec.structs.fields(struct)}


def _task(task: Document) -> Document:
    lets = {name: {_order(each): _tagged(each) for each in task[name]} for name in ("inlets", "outlets")}
    return _lean(TaskSpec, task) | {name: [each[key] for key in sorted(each)] for name, each in lets.items()}


def _tagged(value: Document) -> Document:
    """A schedule or assets. The order in a set of assets changes from one import to the next."""
    if "of" in value:
        return value | {"of": sorted(map(_tagged, value["of"]), key=_order)}
    return _lean(_KINDS[value["kind"]], value)


def _order(assets: Document) -> str:
    """Hashes rest on this order."""
    return repr(msgspec.json.decode(msgspec.json.encode(assets, enc_hook=_of_stand_in), type=schedule.AssetCondition))


def _about(about: Document, secrets: Secrets) -> Document:
    def shown(struct: type[msgspec.Struct], members: Document) -> Document:
        """An example such as `password=yours` is meant to be read, so in prose only known secrets are masked."""
        return _lean(struct, members) | {
            name: secrets.hide_known(members[name]) for name in _PROSE if members.get(name)
        }

    return shown(DagAbout, about) | {
        "default_args": secrets.hide(about["default_args"]),
        "groups": {name: shown(GroupAbout, each) for name, each in about["groups"].items()},
        "tasks": {name: shown(TaskAbout, each) for name, each in about["tasks"].items()},
    }


def _of_stand_in(value: object) -> object:
    if records.MARK not in getattr(value, "__dict__", ()):
        raise TypeError(f"Encoding objects of type {type(value).__name__} is unsupported")
    return int(value) if isinstance(value, int) else str(value)
