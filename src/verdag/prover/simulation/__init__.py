"""Plays scenarios through the real planner, without running any task."""
