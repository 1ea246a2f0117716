"""Takes compiled DAGs through a server's own steps, on a scratch database, so that `check` refuses what `serve` would.

Whatever publishing, registering or the first run refuses is refused here by the same code. So is a DAG that a
server would not find, or whose tasks it could never start.
"""

import functools
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

from msgspec.structs import replace

from verdag.core import timetables
from verdag.core.model.compiled import CompiledFile, Problem
from verdag.core.model.contract import contract_beside
from verdag.core.model.errors import Conflict, StoreUnavailable, VerdagError
from verdag.core.model.policies import INSTANCE_HOOK, NextTry, Occasion, tasks_under_policy
from verdag.core.model.questions import Evaluate, Mutate, Unanswered
from verdag.core.model.runs import Code, Run, RunType
from verdag.core.model.schedule import CustomSchedule
from verdag.core.model.spec import DagSpec, length_of
from verdag.core.planner import Graph
from verdag.core.planner.concurrency import limit_on
from verdag.core.timetables import custom
from verdag.dagfiles import discovery
from verdag.dagfiles.found import FoundDags, LoadedDag, collected, shown_path
from verdag.engine.agent import Runtime
from verdag.engine.code import publishing, registration
from verdag.engine.code.project_scan import Scanner
from verdag.engine.code.served_folder import ServedFolder
from verdag.engine.code.stored_snapshots import Folder
from verdag.engine.code.sync_plan import SyncPlan
from verdag.engine.dagruns import RunRequest, create_run
from verdag.engine.store.database import Store
from verdag.engine.store.scratch import scratch_store
from verdag.settings import Settings


class _Refused(Exception):
    def __init__(self, construct: str, error: VerdagError) -> None:
        self.construct, self.error = construct, error


async def as_served(
    path: Path, files: Sequence[tuple[Code, CompiledFile]], runtime: Runtime, *, are_bundles: bool = False
) -> FoundDags:
    """The DAGs of these files, with those that a server would refuse or never run among the problems."""
    found, kept, problems, warnings = collected(path, files), [], [], list[Problem]()
    with scratch_store(runtime.settings) as store:
        rehearsal = _Rehearsal(store, runtime.settings, runtime.evaluate, is_folder=are_bundles or path.is_dir())
        for dag in found.dags:
            try:
                warnings += await rehearsal.serve(dag)
            except _Refused as refused:
                problems.append(_problem(dag, refused.construct, refused.error))
            else:
                kept.append(dag)
        homes = {dag.spec.dag_id: dag.code for dag in kept}
        for code, file in files:
            for spec in (each for each in file.specs if homes.get(each.dag_id, code) != code):
                warnings += rehearsal.second_copy(LoadedDag(spec, code, file))
    told = {(each.dag_id, each.construct) for each in problems}
    warnings = [*(each for each in found.warnings if (each.dag_id, each.construct) not in told), *warnings]
    return replace(found, dags=tuple(kept), problems=(*found.problems, *problems), warnings=tuple(warnings))


class _Rehearsal:
    def __init__(self, store: Store, settings: Settings, evaluate: Evaluate, *, is_folder: bool) -> None:
        self._store, self._settings, self._evaluate, self._is_folder = store, settings, evaluate, is_folder
        self._now = datetime.now(UTC)
        self._plan_of = functools.cache(self._plan)
        self._measured: set[Code] = set()

    async def serve(self, dag: LoadedDag) -> list[Problem]:
        """Gives its warnings."""
        spec, code = dag.spec, dag.code
        with _step("custom_timetable" if isinstance(spec.schedule, CustomSchedule) else "schedule"):
            timetables.check_schedule(spec)
        with _step("contract"):
            contract = contract_beside(Path(code.root, code.file), spec.dag_id)
        if _is_written(code):
            with _step("registration"):
                key = registration.register_file(self._store, Path(code.root, code.file), self._now).version_key
        else:
            with _step("not_found_by_server"):
                self._check_found(code)
            with _step("code"):
                self._measure(dag)
            with _step("registration"), self._store.write(durable=False) as tx:
                key = registration.register(tx, spec, code, self._now, file=code.file, contract=contract).version_key
        with _step("scheduling"), self._store.write(durable=False) as tx:
            first = RunRequest(run_type=RunType.SCHEDULED, logical_date=self._now, data_interval=(self._now, self._now))
            run = create_run(self._store, tx, self._store.version(tx, key).spec, key, first, self._now)
        with _step("limit"):
            if limit := _closed_limit(spec):
                raise VerdagError(f"It would wait for ever for {limit}.", "Raise the limit to 1 or more.")
        if custom.is_custom(spec) and spec.allows(RunType.SCHEDULED):
            with _step("custom_timetable"):
                question = custom.runs_question(spec, timetables.window_of(spec), None, run_type=RunType.SCHEDULED)
                await self._evaluate(code, question)
        try:
            with _step("cluster_policy" if INSTANCE_HOOK in spec.about.policies else "weight_rule"):
                await self._ask_policies(dag, run)
        except _Refused as refused:
            if spec.schedule or spec.asset_condition:
                raise
            return [_problem(dag, refused.construct, refused.error)]  # whoever triggers it may give what was missing
        return []

    def _check_found(self, code: Code) -> None:
        plan = self._plan_of(code.root)
        if not (code.file in plan[1].dag_files if plan else discovery.may_be_found(Path(code.root, code.file))):
            raise VerdagError(
                "A server would pass this file over.",
                'It reads only a file that has the words "airflow" and "dag", and that no .airflowignore leaves out.',
            )

    async def _ask_policies(self, dag: LoadedDag, run: Run) -> None:
        """A try that its weight strategy or the mutation hook fails on is never started."""
        if question := _first_tries(dag.spec, run):
            for asked, (_, failure) in zip(question.tries, await self._evaluate(dag.code, question), strict=False):
                if failure:
                    message = f"`{asked.task_id}` could not start in a run with no conf. {failure.message}"
                    raise Unanswered(message, failure.remedy, failure.traceback)

    def second_copy(self, dag: LoadedDag) -> Iterator[Problem]:
        """Of a DAG that another file defines, and that this one gets by importing that file."""
        try:
            with self._store.write(durable=False) as tx:
                registration.register(tx, dag.spec, dag.code, self._now, file=dag.code.file)
        except Conflict:
            message = "This file gives the DAG too. A server runs it from one, and lists an import error for the other."
            remedy = "Move what the files share to a module that defines no DAG."
            yield _problem(dag, "duplicate", VerdagError(message, remedy))

    def _measure(self, dag: LoadedDag) -> None:
        if dag.code in self._measured:
            return
        if plan := self._plan_of(dag.code.root):
            publishing.check_code_size(plan[0], plan[1].manifest(plan[1].describe(dag.compiled, self._now)))
        else:
            folder = Folder(Path(dag.code.root), self._settings)
            read = {name: folder.status(name) for name, sha256 in dag.compiled.inputs.items() if sha256}
            folder.check_size({name: status.st_size for name, status in read.items() if status}, "Its code")
        self._measured.add(dag.code)

    def _plan(self, root: str) -> tuple[Folder, SyncPlan] | None:
        """None for a file that is not in a DAG folder: what lies around it may be a whole disk."""
        if not (self._is_folder or Path(root).name == "dags"):
            return None
        folder = Folder(Path(root), self._settings)
        scanner = Scanner(folder, self._settings.airflow_home)
        return folder, SyncPlan(scanner, scanner.scan(()), ServedFolder(folder.root))


@contextmanager
def _step(construct: str) -> Iterator[None]:
    try:
        yield
    except StoreUnavailable:  # no fault of the DAG's
        raise
    except VerdagError as error:
        raise _Refused(construct, error) from None


def _is_written(code: Code) -> bool:
    return code.file.lower().endswith(".json")


def _closed_limit(spec: DagSpec) -> str | None:
    if not spec.max_active_runs:
        return "room under max_active_runs=0"
    limits = (limit_on(spec, task, Counter(), None) for task in spec.tasks if task.type != "empty")
    return next(filter(None, limits), None)


def _first_tries(spec: DagSpec, run: Run) -> Mutate | None:
    """Of each task that has a process and is under a policy. Index 0 stands for a mapped one."""
    under_policy = tasks_under_policy(spec)
    if not (tasks := [task for task in spec.tasks if task.task_id in under_policy and task.type != "empty"]):
        return None
    weights, tries = Graph(spec).priority, []
    for task in tasks:
        occasion = Occasion.EXPANSION if task.mapping and length_of(task.mapping.length) is None else Occasion.CREATION
        tries.append(NextTry(task.task_id, 0 if task.mapping else -1, occasion, 0, task.retries, weights[task.task_id]))
    strategy = any(spec.about_task(task.task_id).weight_strategy for task in tasks)
    return Mutate(spec.dag_id, run, tuple(tries), hook=INSTANCE_HOOK in spec.about.policies, strategy=strategy)


def _problem(dag: LoadedDag, construct: str, error: VerdagError) -> Problem:
    about, file = dag.spec.about, shown_path(dag.code.root, dag.code.file)
    return Problem(
        construct=construct,
        message=error.message,
        remedy=error.remedy,
        file=file,
        line=about.line if about.file == dag.code.file else None,
        dag_id=dag.spec.dag_id,
        traceback=getattr(error, "traceback", None),
        dag_file=file,
    )
