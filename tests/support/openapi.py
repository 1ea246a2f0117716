"""Checks replies against the specs in the installed Airflow."""

import functools

import jsonschema

from verdag.engine.api import airflow_files

spec = functools.cache(airflow_files.read_spec)


def check_schema(value, schema, name=airflow_files.UI_SPEC):
    whole = {**schema, "components": spec(name)["components"]}
    jsonschema.Draft202012Validator(whole, format_checker=jsonschema.FormatChecker()).validate(value)


def checked(response):
    """The JSON of a successful reply, which must fit its operation's schema."""
    assert response.is_success, response.text
    method, path = response.request.method, response.request.url.path
    name = airflow_files.UI_SPEC if path.startswith("/ui/") else airflow_files.PUBLIC_SPEC
    fitting = [each.path for each in airflow_files.operations(name) if each.method == method and each.matches(path)]
    operation = spec(name)["paths"][min(fitting, key=lambda template: template.count("{"))][method.lower()]
    content = operation["responses"][str(response.status_code)]["content"]
    check_schema(response.json(), content["application/json"]["schema"], name)
    return response.json()
