"""Pure: from a spec and a run's instances, the transitions that follow, each with its reason."""

from verdag.planner.graph import Graph
from verdag.planner.planner import Planner

__all__ = ["Graph", "Planner"]
