"""Faults under load. Only processes that this program started are touched."""
