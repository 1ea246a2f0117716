"""The private operations under `/ui` that Airflow's built UI needs."""

from verdag.api.ui import frame, graph, grid, hooks, links, overview, times

routers = [module.router for module in (frame, overview, grid, graph, links, times, hooks)]
