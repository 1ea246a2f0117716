"""A file's specs, and for each DAG that has none, the reason."""

import functools
import time

import msgspec

from verdag.core.model.compiled import CompiledFile, Problem
from verdag.core.model.spec import DagSpec
from verdag.dagfiles.extracted import problem_of, spec_of
from verdag.extractor import graphs, load, records
from verdag.extractor.hints import Hints
from verdag.extractor.load import LoadedFile
from verdag.extractor.problems import of_error
from verdag.extractor.project import Project
from verdag.extractor.specs import specs_of
from verdag.runtime.compiler import environment, reads, refusals
from verdag.runtime.compiler.custom_timetables import with_timetable
from verdag.runtime.compiler.load import define, written
from verdag.runtime.compiler.policies import with_policies
from verdag.runtime.compiler.project import names_of
from verdag.runtime.sdk.import_patches import NotChosen
from verdag.runtime.sdk.masking import secrets


def import_file(project: Project, file: str) -> tuple[CompiledFile, LoadedFile | None]:
    """Never raises: what goes wrong comes back as problems."""
    began = time.perf_counter()
    with reads.recording(names_of(project)) as read:
        if project.for_graphs:
            loaded, report = graphs.import_for_graphs(project, file, define)
        else:
            loaded, report = load.load_file(project, file, define), records.Report()
    compiled = CompiledFile(
        file=file,
        problems=_shown([loaded.failure] if loaded.failure else []),
        inputs=read.inputs,
        variables=tuple(sorted(read.variables)),
        import_seconds=time.perf_counter() - began,
        **vars(report),
    )
    return compiled, None if loaded.failure else loaded


def with_specs(imported: CompiledFile, loaded: LoadedFile) -> CompiledFile:
    with reads.recording(names_of(loaded.project)) as read:  # the hints read the modules that tasks import later
        results = [written[loaded.places]] if loaded.places in written and loaded.dags else _specs(loaded)
    return msgspec.structs.replace(
        imported,
        inputs=read.inputs | imported.inputs,
        specs=tuple(each for each in results if isinstance(each, DagSpec)),
        problems=(*_shown(loaded.problems), *(each for each in results if isinstance(each, Problem))),
        warnings=(*_shown(loaded.warnings), *(() if loaded.project.for_graphs else _of_environment(loaded))),
    )


def _specs(loaded: LoadedFile) -> list[DagSpec | Problem]:
    results = specs_of(
        loaded,
        Hints(loaded.places),
        functools.partial(refusals.objections, to_run=not loaded.project.for_graphs),
        lambda dag: not isinstance(dag.max_active_tasks, NotChosen),
        lambda document: spec_of(document, loaded.places.file, secrets),
    )
    if loaded.project.for_graphs:
        return results
    results = [with_policies(each, loaded) if isinstance(each, DagSpec) else each for each in results]
    return [with_timetable(each, loaded) if isinstance(each, DagSpec) else each for each in results]


def _shown(problems: list[records.Problem]) -> tuple[Problem, ...]:
    return tuple(problem_of(each, secrets) for each in problems)


def _of_environment(loaded: LoadedFile) -> tuple[Problem, ...]:
    try:
        return tuple(environment.warnings(loaded.project, loaded.places))
    except Exception as error:
        return _shown([of_error(error, loaded.places, "setting", "Correct the setting or the plugin.")])
