"""Proves one DAG in a process of its own, so that the solver's time and memory are not the server's.

It reads a `Job` from standard input, and writes a `Result` to standard output.
"""

import os
import sys
from typing import Any

import msgspec

from verdag.model.contract import Contract
from verdag.model.errors import VerdagError
from verdag.model.spec import DagSpec


class Job(msgspec.Struct):
    spec: DagSpec
    contract: Contract | None
    file: str


class Result(msgspec.Struct):
    document: Any = None
    page: str = ""
    refusal: str | None = None


def _work(job: Job) -> Result:
    from verdag.prover import prove
    from verdag.reports.html.proof import proof_page
    from verdag.reports.proofs import Proved, as_json

    try:
        proved = Proved(prove(job.spec, job.contract), file=job.file)
    except VerdagError as error:
        return Result(refusal=str(error))
    return Result(as_json(proved), proof_page([proved]))


if __name__ == "__main__":
    os.nice(5)  # tasks come first
    sys.stdout.buffer.write(msgspec.json.encode(_work(msgspec.json.decode(sys.stdin.buffer.read(), type=Job))))
