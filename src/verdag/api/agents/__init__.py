"""The routes that remote agents use."""

from verdag.api.agents.routes import create_app

__all__ = ["create_app"]
