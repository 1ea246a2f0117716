"""Campaigns: runs of a DAG, checked against answers that were written down beforehand."""
