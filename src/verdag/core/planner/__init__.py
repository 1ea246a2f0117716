"""Pure: from a spec and a run's instances, the transitions that follow, each with its reason."""

from verdag.core.planner.graph import Graph
from verdag.core.planner.planner import Planner

__all__ = ["Graph", "Planner"]
