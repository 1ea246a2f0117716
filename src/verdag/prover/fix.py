"""`verdag prove --fix`: writes repairs into DAG files, and keeps only those that compile to what was proved."""

import asyncio
import functools
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import AsyncExitStack, ExitStack, contextmanager
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from verdag.core.model.compiled import CompiledFile
from verdag.core.model.contract import source_hash
from verdag.core.model.errors import VerdagError
from verdag.core.model.runs import Code
from verdag.core.model.spec import DagSpec
from verdag.dagfiles.checkout.reader import CheckoutReader
from verdag.dagfiles.load import Compiler, OpenCompiler
from verdag.prover.edits import Edit, NewLeaf, edited
from verdag.prover.findings import Repair, RootCause
from verdag.prover.located import Proved
from verdag.prover.patching.contract_note import contract_note
from verdag.prover.patching.leaf import without_idle_dates
from verdag.prover.patching.rewrite import rewritten
from verdag.prover.patching.source_file import CannotPatch, check_writable, replace_content, unified_diff
from verdag.prover.spec_fields import modelled_part


class Fixed(Struct, frozen=True, kw_only=True):
    """What came of one repair."""

    dag_id: str
    file: str
    summary: str
    applied: bool
    diff: str | None = None  # of what was applied
    why_not: str | None = None  # a whole sentence
    note: str | None = None  # what else now needs a change, such as the DAG's contract


def fix(
    proved: Sequence[Proved], open_compiler: OpenCompiler, wanted: Callable[[Proved, RootCause], bool]
) -> list[Fixed]:
    """For each wanted cause that has repairs, applies the first that can be written."""

    work = [(each, [cause for cause in each.proof.causes if cause.repairs and wanted(each, cause)]) for each in proved]

    async def fix_all() -> list[Fixed]:
        async with AsyncExitStack() as stack:
            fixer, results = _Fixer(open_compiler, stack, [_code(each) for each, causes in work if causes]), []
            for each, causes in work:
                results += await fixer.fix(each, causes)
            return fixer.with_notes(results)

    with _sigterm_as_ctrl_c():
        return asyncio.run(fix_all())


@contextmanager
def _sigterm_as_ctrl_c() -> Iterator[None]:
    """A cancelled CI job must not leave an edit that was never checked."""
    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            stack.callback(signal.signal, signal.SIGTERM, signal.signal(signal.SIGTERM, signal.default_int_handler))
        yield


class _Fixer:
    """Makes one repair at a time, each on the lines that the compile of the one before it gave."""

    def __init__(self, open_compiler: OpenCompiler, stack: AsyncExitStack, codes: list[Code]) -> None:
        self._open_compiler, self._stack, self._codes = open_compiler, stack, codes
        self._compiler: Compiler | None = None
        self._latest: dict[Path, tuple[bytes, CompiledFile]] = {}

    async def fix(self, proved: Proved, causes: Sequence[RootCause]) -> list[Fixed]:
        """Causes can share a repair, which is tried and reported once."""
        tried: dict[int, Fixed] = {}
        reported: dict[int, Fixed] = {}
        applied: list[Repair] = []
        for cause in causes:
            if any(repair in applied for repair in cause.repairs):
                continue
            chosen = cause.repairs[0]
            for repair in cause.repairs:
                if id(repair) not in tried:
                    tried[id(repair)] = await self._attempt(proved, repair, applied)
                if tried[id(repair)].applied:
                    applied.append(chosen := repair)
                    break
            reported[id(chosen)] = tried[id(chosen)]
        return list(reported.values())

    def with_notes(self, results: Sequence[Fixed]) -> list[Fixed]:
        """On the last repair of each file, because only then are its hashes final."""
        noted = list(results)
        for file, index in {each.file: index for index, each in enumerate(results) if each.applied}.items():
            repaired = {each.dag_id for each in results if each.applied and each.file == file}
            note = contract_note(Path(file), self._latest[Path(file)][1].specs, repaired)
            noted[index] = replace(results[index], note=note)
        return noted

    async def _attempt(self, proved: Proved, repair: Repair, applied: Sequence[Repair]) -> Fixed:
        spec = proved.proof.spec
        outcome = functools.partial(Fixed, dag_id=spec.dag_id, file=proved.file, summary=repair.summary)
        try:
            before, after = await self._apply(proved, repair, applied)
        except CannotPatch as why:
            return outcome(applied=False, why_not=f"It was not applied, because {why}.")
        except OSError as error:
            return outcome(applied=False, why_not=f"{proved.file} cannot be written: {error.strerror}.")
        except VerdagError as error:
            return outcome(applied=False, why_not=f"It could not be checked, and was not kept. {error.message}")
        return outcome(applied=True, diff=unified_diff(Path(proved.file), before, after))

    async def _apply(self, proved: Proved, repair: Repair, applied: Sequence[Repair]) -> tuple[bytes, bytes]:
        path, folder, name, spec = Path(proved.file), Path(proved.folder), proved.name_in_spec, proved.proof.spec
        if path not in self._latest:
            source = proved.source()
            check_writable(path)
            rewritten(source, folder, name, spec, repair.edits)  # so that a refusal costs no import
            self._latest[path] = source, await self._compile(proved)  # for the DAGs in it that were not proved
        before, compiled = self._latest[path]
        edits = [edit for each in applied for edit in each.edits]
        current = _checked(compiled, before, spec, edits, "importing its file again")
        after = rewritten(before, folder, name, current, repair.edits)
        if path.read_bytes() != before:
            raise CannotPatch(f"{path} has changed since it was proved")
        try:
            replace_content(path, after)
            recompiled = await self._compile(proved)
            _checked(recompiled, after, spec, [*edits, *repair.edits], "the edited file")
            if _others(recompiled, spec) != _others(compiled, spec):
                raise CannotPatch("the edit would also change another DAG of that file")
        except BaseException:  # Ctrl-C too
            if path.read_bytes() == after:  # or else somebody has saved it since, and that must not be lost
                replace_content(path, before)
            raise
        self._latest[path] = after, recompiled
        return before, after

    async def _compile(self, proved: Proved) -> CompiledFile:
        if not self._compiler:
            self._compiler = await self._stack.enter_async_context(self._open_compiler())
            if isinstance(self._compiler, CheckoutReader):
                await self._compiler.prepare(self._codes * 2)  # each is imported before and after its edit
        return await self._compiler.compile(_code(proved))


def _code(proved: Proved) -> Code:
    return Code(os.path.abspath(proved.folder), proved.name_in_spec)  # noqa: PTH100 (a link keeps its place)


def _checked(compiled: CompiledFile, source: bytes, proved: DagSpec, edits: Sequence[Edit], what: str) -> DagSpec:
    """The DAG as it now compiles, if that is the proved one with these edits."""
    spec = next((each for each in compiled.specs if each.dag_id == proved.dag_id), None)
    if not spec:
        problem = next((f": {each.message.rstrip('.')}" for each in compiled.problems), "")
        raise CannotPatch(f"{what} did not give the DAG{problem}")
    if spec.about.source_sha256 != source_hash(source):
        raise CannotPatch("its file was changed meanwhile")
    leaves = {edit.task_id for edit in edits if isinstance(edit, NewLeaf)}
    if modelled_part(without_idle_dates(spec, leaves)) != modelled_part(edited(proved, edits)):
        raise CannotPatch(f"{what} gave another graph than the one that was proved")
    return spec


def _others(compiled: CompiledFile, repaired: DagSpec) -> object:
    graphs = {each.dag_id: modelled_part(each) for each in compiled.specs if each.dag_id != repaired.dag_id}
    return graphs, {(each.dag_id, each.construct) for each in compiled.problems}
