"""A file's specs, and for each DAG that has none, the reason."""

import re
import time

import msgspec
from airflow.sdk import DAG

from verdag.core.model.compiled import CompiledFile, Problem
from verdag.core.model.spec import DagSpec
from verdag.core.model.spec_format import checked
from verdag.runtime.compiler import environment, reads, refusals
from verdag.runtime.compiler.about import dag_about
from verdag.runtime.compiler.hints import Hints
from verdag.runtime.compiler.load import LoadedFile, load_file
from verdag.runtime.compiler.problems import LoadFailed, Objection, of_error, placed
from verdag.runtime.compiler.project import Project
from verdag.runtime.compiler.translate import dag_spec

_CHECK_TYPES = "Give that argument a value of the type that Airflow documents for it."


def import_file(project: Project, file: str) -> tuple[CompiledFile, LoadedFile | None]:
    """Never raises: what goes wrong comes back as problems."""
    began = time.perf_counter()
    problems: tuple[Problem, ...] = ()
    with reads.recording(project.names()) as read:
        try:
            loaded = load_file(project, file)
        except LoadFailed as failure:
            loaded, problems = None, (failure.problem,)
    seconds, variables = time.perf_counter() - began, tuple(sorted(read.variables))
    return CompiledFile(
        file=file, problems=problems, inputs=read.inputs, variables=variables, import_seconds=seconds
    ), loaded


def with_specs(imported: CompiledFile, loaded: LoadedFile) -> CompiledFile:
    """One DAG's problems do not hide another DAG."""
    with reads.recording(loaded.project.names()) as read:  # the hints read the modules that tasks import later
        specs = [loaded.written] if loaded.written and loaded.dags else _specs(loaded)
    imported = msgspec.structs.replace(imported, inputs=read.inputs | imported.inputs)
    warnings = (*loaded.warnings, *(() if loaded.project.for_graphs else _of_environment(loaded)))
    return msgspec.structs.replace(imported, specs=tuple(specs), problems=tuple(loaded.problems), warnings=warnings)


def _specs(loaded: LoadedFile) -> list[DagSpec]:
    hints = Hints(loaded.places)
    specs = []
    for dag in loaded.dags.values():
        try:
            objections = list(refusals.objections(dag, hints, to_run=not loaded.project.for_graphs))
            loaded.warnings += placed((each for each in objections if not each.fatal), dag, loaded.places)
            if refused := placed((each for each in objections if each.fatal), dag, loaded.places):
                loaded.problems += refused
            else:
                about = dag_about(dag, loaded.places, hints, loaded.source_sha256)
                specs.append(_validated(dag_spec(dag, about, hints.branch), loaded.places.file))
        except msgspec.ValidationError as error:
            loaded.problems += placed([_to_value(error, dag)], dag, loaded.places)
        except Exception as error:  # the SDK checks few values, and a user's class may raise anywhere
            loaded.problems.append(of_error(error, loaded.places, "argument", _CHECK_TYPES, dag))
    return specs


def _validated(spec: DagSpec, source: str) -> DagSpec:
    """Read back as the control plane will read it, so that a wrong value is reported with its place."""
    return checked(msgspec.json.decode(msgspec.json.encode(spec, enc_hook=_of_stand_in), type=DagSpec), source)


def _of_stand_in(value: object) -> object:
    if "__verdag_stand_in__" not in getattr(value, "__dict__", ()):
        raise TypeError(f"Encoding objects of type {type(value).__name__} is unsupported")
    return int(value) if isinstance(value, int) else str(value)


def _to_value(error: msgspec.ValidationError, dag: DAG) -> Objection:
    expected, _, path = str(error).partition(" - at `$.")
    task_id = None
    if in_task := re.match(r"tasks\[(\d+)\]\.", path):
        task_id, path = dag.task_ids[int(in_task[1])], path[in_task.end() :]
    return Objection("argument", f"`{path.rstrip('`')}` cannot be used: {expected}.", _CHECK_TYPES, task_id)


def _of_environment(loaded: LoadedFile) -> list[Problem]:
    try:
        return list(environment.warnings(loaded.project, loaded.places))
    except Exception as error:
        return [of_error(error, loaded.places, "setting", "Correct the setting or the plugin.")]
