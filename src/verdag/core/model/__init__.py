"""The data that every other package speaks in. It imports nothing of ours."""
