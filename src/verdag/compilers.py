"""Who imports DAG files: the engine's runtime, or an interpreter with an Airflow of its own."""

import sys

from verdag.dagfiles.load import OpenCompiler
from verdag.distribution import HAS_ENGINE


def graph_reader(*, python: str | None = None, stub_missing: bool = False) -> OpenCompiler:
    """For those who need only a DAG's graph. It also reads what the engine would refuse to run."""
    if python is None and HAS_ENGINE:
        from verdag.engine import compiler

        return compiler.graph_reader(stub_missing=stub_missing)
    from verdag.dagfiles.interpreter import interpreter_reader

    return interpreter_reader(python or sys.executable, stub_missing=stub_missing)


def spec_compiler(*, python: str | None = None) -> OpenCompiler:
    if python is None and HAS_ENGINE:
        from verdag.engine.compiler import open_compiler

        return open_compiler
    return graph_reader(python=python)
