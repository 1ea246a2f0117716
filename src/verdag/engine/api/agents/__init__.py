"""The routes that remote agents use."""

from verdag.engine.api.agents.routes import create_app

__all__ = ["create_app"]
