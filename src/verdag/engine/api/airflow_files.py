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
    parameters: frozenset[str]  # of the query string

    def matches(self, path: str) -> bool:
        return re.fullmatch(re.sub(r"\{\w+\}", "[^/]+", self.path), path) is not None


def package_folder() -> Path:
    found = importlib.util.find_spec("airflow")
    assert found and found.origin, "apache-airflow is a dependency"
    return Path(found.origin).parent


@functools.cache
def airflow_version() -> str:
    return importlib.metadata.version("apache-airflow-core")


def airflow_release() -> tuple[int, int]:
    major, minor = airflow_version().split(".")[:2]
    return int(major), int(minor)


def read_spec(name: str) -> Any:
    import yaml

    return yaml.load((package_folder() / "api_fastapi/core_api/openapi" / name).read_bytes(), yaml.CSafeLoader)


@functools.cache
def operations(spec: str) -> list[ApiOperation]:
    return [
        ApiOperation(operation["operationId"], method.upper(), path, _query_parameters(operation))
        for path, methods in read_spec(spec)["paths"].items()
        for method, operation in methods.items()
    ]


def operations_at(path: str) -> dict[str, ApiOperation]:
    """By method. A fixed word in a path wins over an id."""
    fitting = [each for each in operations(UI_SPEC if path.startswith("/ui/") else PUBLIC_SPEC) if each.matches(path)]
    return {each.method: each for each in sorted(fitting, key=lambda each: -each.path.count("{"))}


def _query_parameters(operation: Any) -> frozenset[str]:
    return frozenset(each["name"] for each in operation.get("parameters", ()) if each["in"] == "query")
