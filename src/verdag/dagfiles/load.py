"""From a path on the command line to compiled specs, or to one clear error."""

import asyncio
import itertools
import os
import re
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import AbstractAsyncContextManager
from pathlib import Path
from typing import Protocol, TypeVar

from msgspec.structs import asdict, replace

from verdag.core.model.compiled import CompiledFile, Problem
from verdag.core.model.errors import InvalidInput, NotFound
from verdag.core.model.runs import Code
from verdag.core.model.spec_format import load_spec
from verdag.dagfiles import discovery
from verdag.dagfiles.checkout.choice import Choice
from verdag.dagfiles.checkout.reader import CheckoutReader
from verdag.dagfiles.found import FoundDags, LoadedDag, collected, error_for, shown_path

T = TypeVar("T")


class Compiler(Protocol):
    """Imports DAG files in another process. The engine's runtime is one."""

    async def compile(self, code: Code, keep_warm: bool = False, *, check: bool = False) -> CompiledFile: ...


OpenCompiler = Callable[[], AbstractAsyncContextManager[Compiler]]
OnProgress = Callable[[int, int], None]  # given the files that are done, and the files in all


async def load_dag(path: Path, dag_id: str | None, compiler: Compiler, *, keep_warm: bool = False) -> LoadedDag:
    """The one DAG that PATH and `--dag` name. With `keep_warm`, its file stays imported, ready to run."""
    choice = _choose(path, compiler)
    if len(choice.files) == 1 and not (choice.helpers or choice.guessed):
        return (await _compile_all(path, choice.files, compiler, keep_warm)).one(dag_id)
    # Most ids are written in their file, and then the other files need not be imported.
    likely = [code for code in choice.files if dag_id and _mentions(code, dag_id)]
    first = await _compile_all(path, likely, compiler, keep_warm and len(likely) == 1)
    found = first if dag_id in first.ids else await _read(path, choice, compiler)
    if dag_id and dag_id not in found.ids:
        others = await _compile_all(path, [code for code in choice.guessed if _mentions(code, dag_id)], compiler)
        found = others if dag_id in others.ids else found
    if dag_id not in found.ids and first.broken_files:
        raise error_for(first.broken_files)
    return found.one(dag_id)


def find_dags(path: Path, open_compiler: OpenCompiler, on_progress: OnProgress | None = None) -> FoundDags:
    """Every DAG under PATH, with the problems of those that cannot run. A dag.json opens no compiler."""
    codes = codes_under(path)
    if all(map(_is_spec, codes)):
        return collected(path, [(code, _read_spec(code)) for code in codes])
    return _with_compiler(lambda each: _read(path, _choose(path, each), each, on_progress), open_compiler)


async def compile_to_run(codes: Sequence[Code], compiler: Compiler) -> list[tuple[Code, CompiledFile]]:
    """The entrypoints of a dag.json are imported too, as they would be for a run.

    It also finds out which imports are repeatable, and warns of each DAG that two imports do not agree on.
    """
    return await _compile_each(codes, compiler, thorough=True)


async def namesakes(files: Sequence[tuple[Code, CompiledFile]], compiler: Compiler) -> list[tuple[Code, CompiledFile]]:
    """The DAGs with the same ids in the rest of the folder `dags`, from the files in which one is written."""
    known = {code for code, _ in files if not _is_spec(code)}
    ids = {spec.dag_id for _, file in files for spec in file.specs}
    roots = {Path(code.root) for code in known if Path(code.root).name == "dags"}
    rest = [code for root in roots for code in codes_under(root) if code not in known and not _is_spec(code)]
    likely = [code for code in rest if not ids.isdisjoint(_possible_ids(code))]
    return [
        (code, replace(file, specs=same, problems=(), warnings=()))
        for code, file in await _compile_each(likely, compiler)
        if (same := tuple(spec for spec in file.specs if spec.dag_id in ids))
    ]


def load_dag_now(path: Path, dag_id: str | None, open_compiler: OpenCompiler) -> LoadedDag:
    """`load_dag`, outside an event loop. A dag.json opens no compiler."""
    if all(map(_is_spec, codes_under(path))):
        return find_dags(path, open_compiler).one(dag_id)
    return _with_compiler(lambda compiler: load_dag(path, dag_id, compiler), open_compiler)


def codes_under(path: Path, ignore_syntax: str = "glob") -> list[Code]:
    """Their root is the nearest folder named `dags`, as it is for Airflow, or else the folder given."""
    full = Path(os.path.abspath(path))  # noqa: PTH100 (a link keeps its place among the DAGs)
    if not os.path.exists(full):  # noqa: PTH110 (never raises)
        raise NotFound(f"{path} does not exist.", "Give a DAG file, a folder of them, or a dag.json.")
    folder = full if full.is_dir() else full.parent
    root = next((each for each in (folder, *folder.parents) if each.name == "dags"), folder)
    if full.is_dir():
        files = [root / file for file in discovery.dag_files(root, ignore_syntax) if (root / file).is_relative_to(full)]
        files = (
            files or [full / file for file in discovery.dag_files(full, ignore_syntax)] or list(full.glob("dag.json"))
        )
    elif full.suffix.lower() in (".py", ".zip", ".json"):
        files = [full]
    else:
        raise InvalidInput(f"{path} is not a DAG file.", "Give a .py or .zip file, a folder of them, or a dag.json.")
    return [Code(str(root), file.relative_to(root).as_posix()) for file in files]


def _choose(path: Path, compiler: Compiler) -> Choice:
    """A file that is named is always imported."""
    codes = codes_under(path, compiler.ignore_syntax) if isinstance(compiler, CheckoutReader) else codes_under(path)
    if isinstance(compiler, CheckoutReader) and path.is_dir() and not all(map(_is_spec, codes)):
        return compiler.choose(Path(os.path.abspath(path)), codes)  # noqa: PTH100
    return Choice(codes)


async def _read(path: Path, choice: Choice, compiler: Compiler, on_progress: OnProgress | None = None) -> FoundDags:
    files = await _compile_each(choice.files, compiler, on_progress=on_progress)
    if not isinstance(compiler, CheckoutReader):
        return collected(path, files)
    covered = {each for _, file in files for each in file.covers}

    def uncovered(codes: Sequence[Code]) -> list[Code]:
        return [code for code in codes if os.path.realpath(Path(code.root, code.file)) not in covered]

    has_failed = any(file.problems and not file.specs for _, file in files)
    named = uncovered(choice.guessed)
    for code, file in await _compile_each(uncovered(choice.helpers), compiler):
        if has_failed and file.problems and not (file.specs or file.problems[0].dag_id):
            named.append(code)  # it shows no DAG, and the command fails already for a file that does
        else:
            files.append((code, file))
    for code, file in files:
        has_guesses = any(each.could_change_graph for each in file.stand_ins)
        if not (file.specs or file.problems) and (has_guesses or compiler.may_have_dags(code)):
            named.append(code)
    return replace(collected(path, files), passed_over=tuple(sorted(shown_path(c.root, c.file) for c in named)))


def _with_compiler(job: Callable[[Compiler], Awaitable[T]], open_compiler: OpenCompiler) -> T:
    async def run() -> T:
        async with open_compiler() as compiler:
            return await job(compiler)

    return asyncio.run(run())


async def _compile_all(path: Path, codes: Sequence[Code], compiler: Compiler, keep_warm: bool = False) -> FoundDags:
    return collected(path, await _compile_each(codes, compiler, keep_warm))


async def _compile_each(
    codes: Sequence[Code],
    compiler: Compiler,
    keep_warm: bool = False,
    *,
    thorough: bool = False,
    on_progress: OnProgress | None = None,
) -> list[tuple[Code, CompiledFile]]:
    # More imports at once than there are cores would only bring each closer to its time limit.
    cores = asyncio.Semaphore(len(codes) if isinstance(compiler, CheckoutReader) else max(os.cpu_count() or 1, 2))

    async def compiled(code: Code) -> tuple[Code, CompiledFile]:
        if _is_spec(code) and not thorough:
            written = _read_spec(code)  # a wrong spec is told of at once, before Airflow is imported
            if not keep_warm:
                return code, written
        async with cores:
            first = await compiler.compile(code, keep_warm=keep_warm, check=thorough)
        if not (thorough and first.unrepeatable and first.specs):
            return code, first
        await asyncio.sleep(1)  # a time in whole seconds must have changed too
        async with cores:
            changing = _changing_dags(first, await compiler.compile(code))
        return code, replace(first, warnings=(*first.warnings, *changing))

    done = itertools.count()

    def note_progress() -> None:
        if on_progress:
            on_progress(next(done), len(codes))

    async def counted(code: Code) -> tuple[Code, CompiledFile]:
        result = await compiled(code)
        note_progress()
        return result

    note_progress()
    if isinstance(compiler, CheckoutReader):
        await compiler.prepare(codes)
    return await asyncio.gather(*map(counted, codes))


def _changing_dags(first: CompiledFile, second: CompiledFile) -> Iterator[Problem]:
    again = {spec.dag_id: spec for spec in second.specs}
    for spec in first.specs:
        if first.unrepeatable and (other := again.get(spec.dag_id)) != spec:
            differing = [name for name, value in asdict(spec).items() if other and getattr(other, name) != value]
            parts = ", ".join(differing).replace("about", "descriptions or parameters") or "dag_id"
            yield Problem(
                construct="changing_graph",
                message=f"This DAG changes at every import: two imports gave it different {parts}.",
                remedy="Use fixed dates and ids, and read the clock or draw random values inside a task or a template.",
                file=first.unrepeatable.file,
                line=first.unrepeatable.line,
                dag_id=spec.dag_id,
            )


def _is_spec(code: Code) -> bool:
    return code.file.lower().endswith(".json")


def _read_spec(code: Code) -> CompiledFile:
    return CompiledFile(file=code.file, specs=(load_spec(Path(shown_path(code.root, code.file))),))


def _possible_ids(code: Code) -> list[str]:
    """The words in quotes, and the names of functions, since `@dag` takes its id from one."""
    try:
        text = Path(code.root, code.file).read_text(encoding="utf-8", errors="replace")
    except OSError:
        return []
    return re.findall(r"""(?:["']|def +)([\w.-]+)(?=["'(])""", text)


def _mentions(code: Code, dag_id: str) -> bool:
    try:
        return os.fsencode(dag_id) in Path(code.root, code.file).read_bytes()
    except OSError:
        return False
