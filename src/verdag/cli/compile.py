"""`verdag compile` and `verdag schema`."""

import sys

from verdag.cli.common import DagOption, PathArgument, PythonOption, print_json
from verdag.compilers import spec_compiler
from verdag.core.model.spec_format import json_schema, to_json
from verdag.dagfiles.load import load_dag_now


def compile_dag(path: PathArgument, dag: DagOption = None, python: PythonOption = None) -> None:
    """Print a DAG's spec, dag.json."""
    loaded = load_dag_now(path, dag, spec_compiler(python=python))
    for warning in loaded.warnings:
        print(f"warning: {warning.headline} {warning.remedy}", file=sys.stderr)
    sys.stdout.buffer.write(f"{to_json(loaded.spec)}\n".encode())  # JSON is UTF-8 in any locale


def schema() -> None:
    """Print the JSON Schema of dag.json."""
    print_json(json_schema())
