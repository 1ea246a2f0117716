"""Lends the engine's runtime to those who only need specs, such as the prover."""

from contextlib import AbstractAsyncContextManager

from verdag.dagfiles.load import Compiler, OpenCompiler
from verdag.settings import Settings, load_settings


def open_compiler(settings: Settings | None = None) -> AbstractAsyncContextManager[Compiler]:
    from verdag.engine.agent import Runtime  # slow to import, and a dag.json does not need it

    return Runtime(settings or load_settings(), compile_only=True)


def graph_reader(*, stub_missing: bool = False) -> OpenCompiler:
    """For those who need only a DAG's graph. It also reads what the engine would refuse to run."""

    def open_reader() -> AbstractAsyncContextManager[Compiler]:
        from verdag.engine.agent.graph_reader import GraphReader

        return GraphReader(load_settings(), stub_missing=stub_missing)

    return open_reader
