"""Renders our own small pages."""

import base64
import functools
import hashlib
from typing import Any

import jinja2
from fastapi.responses import HTMLResponse

_templates = jinja2.Environment(
    loader=jinja2.PackageLoader("verdag.engine.api"), autoescape=True, undefined=jinja2.StrictUndefined
)


def page(template: str, status: int = 200, **values: Any) -> HTMLResponse:
    html = _templates.get_template(template).render(values)
    return HTMLResponse(html, status, {"content-security-policy": _policy()})


@functools.cache
def _policy() -> str:
    """No script may run but our own."""
    script = _templates.get_template("base.js").render()
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    allowed = f"script-src 'sha256-{digest}'; style-src 'unsafe-inline'; img-src data:"
    return f"default-src 'none'; {allowed}; form-action 'self'; frame-ancestors 'self'"
