"""From a path to the proofs of its DAGs, with the contracts and allowances that lie beside them."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path

from msgspec import Struct, field

from verdag.core.model.compiled import Problem
from verdag.core.model.contract import Contract, contract_beside, load_contract
from verdag.core.model.errors import VerdagError
from verdag.dagfiles.found import LoadedDag, shown_path
from verdag.dagfiles.load import OpenCompiler, find_dags, load_dag_now
from verdag.prover import Severity, prove
from verdag.prover.allowances import Allowance, allowances_for
from verdag.prover.baseline import Baseline
from verdag.prover.deployed.result import Deployed, Deployment
from verdag.prover.located import Proved
from verdag.prover.proof import TIME_LIMIT

OnProgress = Callable[[str, int, int], None]  # given what is being done, how many are done, and how many there are


class Request(Struct, frozen=True, kw_only=True):
    path: Path
    dag_id: str | None = None
    contract: Path | None = None  # it names its own DAG, so that `dag_id` is not needed with it
    baseline: Baseline = field(default_factory=Baseline)
    stub_missing: bool = False
    python: str | None = None
    time_limit: float = TIME_LIMIT


class Proofs(Struct, frozen=True):
    proved: list[Proved]
    problems: list[Problem] = []  # of the files and DAGs that could not be proved
    unused: list[Allowance] = []  # those that name one of these DAGs and allowed nothing in any
    baseline: Baseline = field(default_factory=Baseline)
    passed_over: Sequence[str] = ()  # files that Airflow would import, but that gave no DAG or look like tests
    deployment: Deployment | None = None  # the server that they were read from

    @property
    def new_problems(self) -> list[Problem]:
        """A baseline does not excuse a command that proved nothing."""
        return [each for each in self.problems if not (self.proved and self.baseline.has(each))]

    def fails(self, fail_on: Severity) -> bool:
        if any(each.has_new_unexplained for each in self.deployed):
            return True
        return any(finding.fails(fail_on) for each in self.proved for finding in each.proof.findings)

    @property
    def deployed(self) -> list[Deployed]:
        return [each for each in self.proved if isinstance(each, Deployed)]

    @property
    def complete(self) -> bool:
        """Whether all was read that was asked for, and every question was decided."""
        unread = self.new_problems or any(each.history_unread for each in self.deployed)
        return not unread and all(each.proof.complete for each in self.proved)


def prove_path(request: Request, open_compiler: OpenCompiler, on_progress: OnProgress = lambda *_: None) -> Proofs:
    given = load_contract(request.contract) if request.contract else None
    if wanted := request.dag_id or (given and given.dag_id):
        dags: Sequence[LoadedDag] = [load_dag_now(request.path, wanted, open_compiler)]
        problems, passed_over = [], tuple[str, ...]()
    else:
        found = find_dags(request.path, open_compiler, partial(on_progress, "Reading files"))
        found.require_any()
        dags, problems = sorted(found.dags, key=lambda dag: (dag.code.file, dag.spec.dag_id)), list(found.problems)
        passed_over = found.passed_over
    proved, offered, allowed_in = [], list[Allowance](), cache(allowances_for)
    for done, dag in enumerate(dags):
        on_progress("Proving DAGs", done, len(dags))
        file, dag_id = shown_path(dag.code.root, dag.code.file), dag.spec.dag_id
        allowances = [each for each in allowed_in(Path(file).absolute().parent) if each.is_for(dag_id)]
        try:
            contract, known = given or contract_of(dag), request.baseline.findings_of(dag_id)
            proof = prove(dag.spec, contract, allowances, baseline=known, time_limit=request.time_limit)
        except VerdagError as error:  # one DAG's faulty contract does not hide the other DAGs
            if len(dags) == 1:
                raise
            fields = {"message": error.message, "remedy": error.remedy, "dag_id": dag_id, "dag_file": file}
            problems.append(Problem(construct="contract", file=file, line=dag.spec.about.line, **fields))
            continue
        folder, stand_ins = shown_path(dag.code.root, "."), dag.compiled.stand_ins
        proved.append(Proved(proof, file, folder, stand_ins, request.stub_missing, request.python, reads_sources=True))
        offered += [each for each in allowances if proof.complete and (each.dag == dag_id or not wanted)]
    used = {allowance for each in proved for _, allowance in each.proof.allowed}
    unused = [each for each in dict.fromkeys(offered) if each not in used]
    return Proofs(proved, problems, unused, request.baseline, passed_over)


def contract_of(dag: LoadedDag) -> Contract | None:
    return contract_beside(Path(dag.code.root, dag.code.file), dag.spec.dag_id)
