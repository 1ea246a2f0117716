"""The files that we use from the installed Airflow: its built UI and its API specs. Airflow is never imported."""

import functools
import importlib.metadata
import importlib.util
import re
from pathlib import Path
from typing import Any, NamedTuple

PUBLIC_SPEC, UI_SPEC = "v2-rest-api-generated.yaml", "_private_ui.yaml"


class ApiOperation(NamedTuple):
    name: str
    method: str
    path: str

    def matches(self, path: str) -> bool:
        return re.fullmatch(re.sub(r"\{\w+\}", "[^/]+", self.path), path) is not None


def package_folder() -> Path:
    found = importlib.util.find_spec("airflow")
    assert found and found.origin, "apache-airflow is a dependency"
    return Path(found.origin).parent


@functools.cache
def airflow_version() -> str:
    return importlib.metadata.version("apache-airflow-core")


def read_spec(name: str) -> Any:
    import yaml

    return yaml.load((package_folder() / "api_fastapi/core_api/openapi" / name).read_bytes(), yaml.CSafeLoader)


@functools.cache
def operations(spec: str) -> list[ApiOperation]:
    return [
        ApiOperation(operation["operationId"], method.upper(), path)
        for path, methods in read_spec(spec)["paths"].items()
        for method, operation in methods.items()
    ]
