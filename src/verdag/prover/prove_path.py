"""From a path to the proofs of its DAGs, with the contracts and allowances that lie beside them."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from verdag.core.model.compiled import Problem
from verdag.core.model.contract import Contract, contract_beside, load_contract
from verdag.core.model.errors import VerdagError
from verdag.dagfiles.load import FoundDags, LoadedDag, OpenCompiler, error_for, find_dags, load_dag_now, shown_path
from verdag.prover import prove
from verdag.prover.allowances import Allowance, allowances_for
from verdag.prover.located import Proved
from verdag.prover.proof import TIME_LIMIT


class Proofs(NamedTuple):
    proved: list[Proved]
    problems: list[Problem]  # of the files and DAGs that could not be proved
    unused: list[Allowance]  # those that name one of these DAGs and allowed nothing in any


def prove_path(
    path: Path,
    open_compiler: OpenCompiler,
    dag_id: str | None = None,
    contract_file: Path | None = None,
    time_limit: float = TIME_LIMIT,
) -> Proofs:
    """A contract that is given names its own DAG, so that `dag_id` is not needed with it."""
    given = load_contract(contract_file) if contract_file else None
    if wanted := dag_id or (given and given.dag_id):
        dags: Sequence[LoadedDag] = [load_dag_now(path, wanted, open_compiler)]
        problems = []
    else:
        found = _anything_in(find_dags(path, open_compiler))
        dags, problems = sorted(found.dags, key=lambda dag: (dag.code.file, dag.spec.dag_id)), list(found.problems)
    proved, offered, allowed_in = [], list[Allowance](), cache(allowances_for)
    for dag in dags:
        file = shown_path(dag.code.root, dag.code.file)
        allowances = [each for each in allowed_in(Path(file).absolute().parent) if each.is_for(dag.spec.dag_id)]
        try:
            proof = prove(dag.spec, given or contract_of(dag), allowances, time_limit=time_limit)
        except VerdagError as error:  # one DAG's faulty contract does not hide the other DAGs
            if len(dags) == 1:
                raise
            fields = {"message": error.message, "remedy": error.remedy, "dag_id": dag.spec.dag_id}
            problems.append(Problem(construct="contract", file=file, line=dag.spec.about.line, **fields))
            continue
        proved.append(Proved(proof, file, shown_path(dag.code.root, ".")))
        offered += [each for each in allowances if proof.complete and (each.dag == dag.spec.dag_id or not wanted)]
    used = {allowance for each in proved for _, allowance in each.proof.allowed}
    return Proofs(proved, problems, [each for each in dict.fromkeys(offered) if each not in used])


def contract_of(dag: LoadedDag) -> Contract | None:
    return contract_beside(Path(dag.code.root, dag.code.file), dag.spec.dag_id)


def _anything_in(found: FoundDags) -> FoundDags:
    found.require_any()
    if not found.dags:
        raise error_for(found.problems)
    return found
