"""The gate: it gathers the evidence of a run, and judges it against a contract."""

from verdag.gate.engine_runs import judged_evidence, verdict_of
from verdag.gate.judging import judge

__all__ = ["judge", "judged_evidence", "verdict_of"]
