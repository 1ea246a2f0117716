"""The private operations under `/ui` that Airflow's built UI needs."""

from verdag.engine.api.ui import connection_forms, frame, graph, grid, links, overview, times

routers = [module.router for module in (frame, overview, grid, graph, links, times, connection_forms)]
