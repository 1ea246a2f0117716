"""The gate: a pure function from a contract and evidence to a decision."""

from verdag.gate.engine_runs import evidence_of, judged_evidence, verdict_of
from verdag.gate.judging import judge, judge_observation, judge_without_contract

__all__ = [
    "evidence_of",
    "judge",
    "judge_observation",
    "judge_without_contract",
    "judged_evidence",
    "verdict_of",
]
