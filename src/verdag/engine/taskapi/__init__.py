"""Answers what a task asks of the stored data, in the Task SDK's own messages."""

from verdag.engine.taskapi.dispatcher import ANSWERED, TaskApi

__all__ = ["ANSWERED", "TaskApi"]
