"""Renders our own small pages."""

from typing import Any

import jinja2
from fastapi.responses import HTMLResponse

_templates = jinja2.Environment(
    loader=jinja2.PackageLoader("verdag.engine.api"), autoescape=True, undefined=jinja2.StrictUndefined
)
_NO_SCRIPTS = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; form-action 'self'; frame-ancestors 'self'"


def page(template: str, status: int = 200, **values: Any) -> HTMLResponse:
    html = _templates.get_template(template).render(values)
    return HTMLResponse(html, status, {"content-security-policy": _NO_SCRIPTS})
