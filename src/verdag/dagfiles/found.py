"""The DAGs and the problems that importing some files gave, with each DAG and each problem told once."""

import os
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from verdag.core.model.compiled import CompiledFile, Problem
from verdag.core.model.errors import InvalidInput, NotFound
from verdag.core.model.runs import Code
from verdag.core.model.spec import DagSpec
from verdag.core.model.wording import did_you_mean, first_of

_NAMES_SHOWN = 10


class LoadedDag(Struct, frozen=True):
    spec: DagSpec
    code: Code
    compiled: CompiledFile  # all of its file

    @property
    def warnings(self) -> list[Problem]:
        theirs = (each for each in self.compiled.warnings if each.dag_id in (None, self.spec.dag_id))
        return [_as_typed(each, self.code.root) for each in theirs]


class FoundDags(Struct, frozen=True):
    """All that is under a path. The files of its problems are as the user would type them here."""

    path: Path
    files: int
    dags: tuple[LoadedDag, ...]
    problems: tuple[Problem, ...]
    warnings: tuple[Problem, ...]
    passed_over: tuple[str, ...] = ()  # the files that were taken for tests or scripts, or that gave no DAG but might

    @property
    def ids(self) -> list[str]:
        """Of the DAGs that can run, and of those that cannot."""
        return sorted({dag.spec.dag_id for dag in self.dags} | {each.dag_id for each in self.problems if each.dag_id})

    @property
    def broken_files(self) -> list[Problem]:
        return [problem for problem in self.problems if not problem.dag_id]

    def one(self, dag_id: str | None = None) -> LoadedDag:
        """The DAG with this id or, without one, the only DAG."""
        runnable = {dag.spec.dag_id: dag for dag in self.dags}
        ids, broken_files = self.ids, self.broken_files
        if dag_id is None and len(ids) > 1:
            raise InvalidInput(
                f"{self.path} has {len(ids)} DAGs: {first_of(ids, _NAMES_SHOWN)}.", "Choose one with --dag."
            )
        if dag_id is None and broken_files:  # the DAG that was meant may be the one that cannot be seen
            raise error_for(broken_files)
        if not ids and not broken_files:
            raise self._no_dag()
        wanted = ids[0] if dag_id is None else dag_id
        if wanted in runnable:
            return runnable[wanted]
        if refused := [problem for problem in self.problems if problem.dag_id == wanted]:
            raise error_for(refused)
        if broken_files and (self.files == 1 or not ids):
            raise error_for(broken_files)
        remedy = did_you_mean(wanted, ids) or f"It has: {first_of(ids, _NAMES_SHOWN)}."
        if broken_files:
            remedy += f" It may also be in a file that cannot be imported:\n{error_for(broken_files)}"
        raise NotFound(f"{self.path} has no DAG `{wanted}`.", remedy)

    def require_any(self) -> None:
        if not (self.dags or self.problems):
            raise self._no_dag()

    def _no_dag(self) -> NotFound:
        remedy = "Define one with `with DAG(...)`, or call the function that has `@dag`."
        if self.path.is_dir() and not (self.files or self.passed_over):
            remedy = 'A DAG file ends in .py, has the words "airflow" and "dag", and is not in .airflowignore.'
        if self.passed_over:
            names = first_of(self.passed_over, _NAMES_SHOWN)
            remedy = f"{remedy} These gave none, or were taken for tests or scripts, which you can name: {names}."
        left_out = [each.headline for each in self.warnings if each.dag_id]
        return NotFound(f"{self.path} has no DAG.", "\n".join(left_out) or remedy)


def error_for(problems: Sequence[Problem]) -> InvalidInput:
    first = problems[0]
    others = f"That is the first of {len(problems)} problems." if len(problems) > 1 else ""
    message = "\n".join(filter(None, [first.full_headline, (first.traceback or "").rstrip()]))
    return InvalidInput(message, f"{first.remedy} {others}".strip())


def collected(path: Path, files: Sequence[tuple[Code, CompiledFile]]) -> FoundDags:
    problems = [_of_file(each, code) for code, file in files for each in file.problems]
    warnings = [_as_typed(each, code.root) for code, file in files for each in file.warnings]
    by_id: dict[str, list[LoadedDag]] = {}
    for code, file in files:
        for spec in file.specs:
            by_id.setdefault(spec.dag_id, []).append(LoadedDag(spec, code, file))
    dags = []
    refused = {problem.dag_id: problem for problem in problems}
    for first, *repeats in by_id.values():
        # A file that imports another DAG file finds that one's DAGs too. They are the same DAGs.
        home = next((dag for dag in (first, *repeats) if dag.spec.about.file == dag.code.file), None)
        clashing = [dag for dag in repeats if not home or _defined_at(dag) != _defined_at(first)]
        problems += [_duplicate(dag, shown_path(first.code.root, first.code.file)) for dag in clashing]
        if namesake := refused.get(first.spec.dag_id):
            problems.append(_duplicate(first, namesake.file))
        elif not clashing:
            dags.append(home or first)
    # A file that imports a DAG file meets the problems of that one's DAGs too. Each is told once.
    readable = {shown_path(code.root, code.file) for code, file in files if file.specs}
    distinct: dict[Problem, Problem] = {}
    for problem in sorted(problems, key=lambda each: each.dag_file != each.file):
        is_shared = problem.dag_id or (problem.construct == "stand_in" and problem.dag_file in readable)
        distinct.setdefault(replace(problem, dag_file=problem.file) if is_shared else problem, problem)
    kept = set(distinct.values())
    problems = [problem for problem in dict.fromkeys(problems) if problem in kept]
    return FoundDags(
        path, len(files), tuple(dags), tuple(problems), tuple({each.identity: each for each in warnings}.values())
    )


def _defined_at(dag: LoadedDag) -> tuple[str, str | None, int | None]:
    return dag.code.root, dag.spec.about.file, dag.spec.about.line


def _duplicate(dag: LoadedDag, other_file: str) -> Problem:
    problem = Problem(
        construct="duplicate",
        message=f"This id is also given to a DAG in {other_file}.",
        remedy="Give each DAG its own id, or list the file that is not wanted in .airflowignore.",
        file=dag.code.file,
        line=dag.spec.about.line if dag.spec.about.file == dag.code.file else None,
        dag_id=dag.spec.dag_id,
    )
    return _of_file(problem, dag.code)


def shown_path(root: str, file: str) -> str:
    """Relative to the working directory when it lies below it."""
    path = Path(os.path.normpath(Path(root, file)))
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def _of_file(problem: Problem, code: Code) -> Problem:
    return replace(_as_typed(problem, code.root), dag_file=shown_path(code.root, code.file))


def _as_typed(problem: Problem, root: str) -> Problem:
    """A problem with a setting has the name of a variable in place of a file."""
    is_file = Path(root, problem.file).exists()
    return replace(problem, file=shown_path(root, problem.file)) if is_file else problem
