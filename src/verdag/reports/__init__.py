"""Runs and proofs, drawn for people."""
