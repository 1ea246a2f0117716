"""What the pages share: the template engine, and their one script."""

import base64
import hashlib
from functools import cache
from importlib.resources import files
from typing import Any

import jinja2

from verdag.reports.html.text import prose, state_name, time_tag

_SCRIPTS = ("frame", "times", "copy", "geometry", "viewport", "graph", "proof", "dag_list", "morph", "live", "main")


def render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(values)


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    folder = files(__package__) / "scripts"
    script = '"use strict";\n' + "".join((folder / f"{name}.js").read_text(encoding="utf-8") for name in _SCRIPTS)
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    environment.globals.update(script=script, script_digest=digest, prose=prose, state_name=state_name, time=time_tag)
    return environment
