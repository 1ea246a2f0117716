"""The one way to create a run, and the one way to end it, judge it and tell of it."""

from verdag.engine.dagruns.create import RunRequest, create_run
from verdag.engine.dagruns.end import end_run, judge_again
from verdag.engine.dagruns.listeners import EndedTry, tell_listeners
from verdag.engine.dagruns.move import record_versions

__all__ = ["EndedTry", "RunRequest", "create_run", "end_run", "judge_again", "record_versions", "tell_listeners"]
