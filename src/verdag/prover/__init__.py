"""Every outcome of a spec: proofs, their repairs, and the simulation of one scenario."""

from verdag.prover.findings import Finding, Proof, Repair, RootCause, Severity
from verdag.prover.proof import prove
from verdag.prover.properties import FindingKind

__all__ = ["Finding", "FindingKind", "Proof", "Repair", "RootCause", "Severity", "prove"]
