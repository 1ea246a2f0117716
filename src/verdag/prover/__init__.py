"""Every outcome of a spec: proofs, their repairs, and the simulation of one scenario."""

from verdag.prover.findings import Cause, Finding, Proof, Repair
from verdag.prover.proving import prove
from verdag.prover.questions import Kind

__all__ = ["Cause", "Finding", "Kind", "Proof", "Repair", "prove"]
