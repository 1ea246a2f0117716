"""Proves one DAG in a process of its own, so that the solver's time and memory are not the server's.

It reads a `ProofJob` from standard input, and writes a `ProofResult` to standard output.
"""

import os
import sys
from typing import Any

import msgspec
from msgspec.structs import replace

from verdag.core.model.contract import Contract
from verdag.core.model.errors import VerdagError
from verdag.core.model.spec import DagSpec


class ProofJob(msgspec.Struct):
    spec: DagSpec
    contract: Contract | None
    file: str


class ProofResult(msgspec.Struct):
    document: Any = None
    page: str = ""
    refusal: str | None = None


def _work(job: ProofJob) -> ProofResult:
    from verdag.prover import prove
    from verdag.prover.located import Proved
    from verdag.prover.prove_path import Proofs
    from verdag.reports.html.proof import proof_page
    from verdag.reports.proofs.as_json import as_json

    # A dag.json may name the Airflow that it was read with, but here the engine runs it.
    spec = replace(job.spec, about=replace(job.spec.about, airflow_version=None))
    try:
        proved = Proved(prove(spec, job.contract), file=job.file)
    except VerdagError as error:
        return ProofResult(refusal=str(error))
    return ProofResult(as_json(proved), proof_page(Proofs([proved])))


if __name__ == "__main__":
    os.nice(5)  # tasks come first
    sys.stdout.buffer.write(msgspec.json.encode(_work(msgspec.json.decode(sys.stdin.buffer.read(), type=ProofJob))))
