"""What the UI's routes share."""

from fastapi import APIRouter

from verdag.engine.api.v2.routing import StrictRoute


def ui_router() -> APIRouter:
    return APIRouter(prefix="/ui", route_class=StrictRoute)
