"""The watchers of a DAG's assets. A trigger's arguments may be secret, so only a hash of them is given out."""

from __future__ import annotations

import hashlib
import importlib.util
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from . import schedule
from .airflow_names import DAG, asset_condition
from .load import LoadedFile
from .project import Project
from .values import Document, classpath, plain, text

_DOTTED_PATH = re.compile(r"([A-Za-z_]\w*)(\.\w+)+")
_DAG_MODULE = re.compile(r"^unusual_prefix_[0-9a-f]+_")  # named after the file's absolute path


def watchers_of(dag: DAG, loaded: LoadedFile) -> list[tuple[Document, Any]]:
    """Each with its trigger. As in Airflow, those of inlets and outlets count too."""
    found: dict[tuple[str, str, str], dict[str, tuple[Document, Any]]] = {}
    awaited = list(schedule.defined_in(asset_condition(dag)))
    for asset in schedule.assets_defined_by(dag):
        for watcher in getattr(asset, "watchers", None) or ():
            about = {"name": text(watcher.name), "asset_name": asset.name, "asset_uri": asset.uri}
            if loaded.project.for_graphs:  # nothing will run it, and it may rest on stand-ins
                about["classpath"] = classpath(type(watcher.trigger))
            else:
                try:
                    about |= _about_trigger(watcher.trigger, loaded.places.file, loaded.project)
                except Exception:
                    if any(asset is each for each in awaited):
                        raise
                    # This DAG runs without it. It is shown as failing once some DAG waits for it.
                    kind = _DAG_MODULE.sub("", classpath(type(watcher.trigger)))
                    about |= {"classpath": kind, "trigger": _digest([dag.dag_id, about]), "uses_project": True}
            namesakes = found.setdefault((asset.name, asset.uri, about["name"]), {})
            namesakes.setdefault(about.get("trigger", ""), (about | {"number": len(namesakes)}, watcher.trigger))
    return [each for key in sorted(found) for each in found[key].values()]


def _about_trigger(trigger: Any, file: str, project: Project) -> Document:
    path, arguments = trigger.serialize()
    trigger = _as_it_will_run(trigger, path, arguments)
    path, is_in_file = _DAG_MODULE.subn("", path)
    texts: list[str] = []
    canonical = _canonical(arguments, texts)
    # Another bundle may have other code under the same name.
    is_of_bundle = is_in_file or any(_names_code_of_bundle(each, project) for each in (path, *texts))
    identity = path, file if is_in_file else None, project.bundle_name if is_of_bundle else None, canonical
    about: Document = {"classpath": path, "trigger": _digest(identity)}
    if (stream := stream_key(trigger)) is not None:
        about["stream"] = _digest(_canonical(stream, []))
    # One of Airflow's triggers may be given the path of a function, as Kafka's is.
    if not path.startswith("airflow.") or any(_names_a_module(each) for each in texts):
        about["uses_project"] = True
    return about


def _as_it_will_run(trigger: Any, path: str, arguments: dict[str, Any]) -> Any:
    """A trigger may stand for another, as `MessageQueueTrigger` does."""
    module, _, name = path.rpartition(".")
    if name != type(trigger).__name__:
        with suppress(Exception):  # it fails again where it is to run, and is reported there
            return getattr(importlib.import_module(module), name)(**arguments)
    return trigger


def stream_key(trigger: Any) -> object:
    """As in Airflow, a trigger whose key cannot be had runs by itself."""
    try:
        return trigger.shared_stream_key()
    except Exception:
        return None


def _names_a_module(value: str) -> bool:
    dotted = _DOTTED_PATH.fullmatch(value)
    try:
        return bool(dotted and dotted[1] != "airflow" and importlib.util.find_spec(dotted[1]))
    except ValueError:  # it is imported already, and has no spec
        return True


def _names_code_of_bundle(value: str, project: Project) -> bool:
    """Installed packages and the folders of AIRFLOW_HOME are the same for all bundles."""
    if not (dotted := _DOTTED_PATH.fullmatch(value)) or dotted[1] == "airflow":
        return False
    shared = {Path(each) for each in (project.layout.config, project.layout.plugins) if each}
    own = [str(folder) for folder in project.importable if folder not in shared]
    with suppress(ValueError):  # it is imported already, and has no spec
        if spec := importlib.util.find_spec(dotted[1]):
            places = spec.submodule_search_locations or [spec.origin or ""]
            return any(str(Path(each).parent) in own for each in places)
    return False


def _canonical(value: Any, texts: list[str], depth: int = 0) -> object:
    """Equal for equal arguments, at every import. Their strings are added to `texts`."""

    def each_of(items: Any) -> Iterator[object]:
        return (_canonical(item, texts, depth + 1) for item in items)

    if isinstance(value, str):
        texts.append(value)
    elif depth > 20:
        return None
    elif isinstance(value, Mapping):
        return sorted(each_of(value.items()), key=repr)
    elif isinstance(value, (set, frozenset)):
        return sorted(each_of(value), key=repr)
    elif isinstance(value, (list, tuple)):
        return list(each_of(value))
    if (simple := plain(value)) != f"<{classpath(type(value))}>":
        return simple
    if not any("__repr__" in vars(base) for base in type(value).__mro__[:-1]) or hasattr(value, "__dataclass_fields__"):
        return [simple, *each_of([getattr(value, "__dict__", None)])]
    return re.sub(r" at 0x[0-9a-f]+", "", repr(value))


def _digest(identity: object) -> str:
    return hashlib.sha256(ascii(identity).encode()).hexdigest()[:32]
