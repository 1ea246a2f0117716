"""Applies reports, plans, dispatches and keeps time. It is handed its store, executor and clock."""
