"""The private operations under `/ui` that Airflow's built UI needs."""

from verdag.engine.api.ui import connection_forms, deadlines, frame, graph, grid, links, overview, times

routers = [module.router for module in (frame, deadlines, overview, grid, graph, links, times, connection_forms)]
