"""Lends the engine's runtime to those who only need specs, such as the prover."""

from contextlib import AbstractAsyncContextManager

from verdag.dagfiles.load import Compiler
from verdag.settings import Settings, load_settings


def open_compiler(
    settings: Settings | None = None, *, as_for_tasks: bool = False
) -> AbstractAsyncContextManager[Compiler]:
    """With `as_for_tasks`, files are imported exactly as for a run, so that the same ones are found repeatable."""
    from verdag.engine.agent import Runtime  # slow to import, and a dag.json does not need it

    return Runtime(settings or load_settings(), compile_only=not as_for_tasks)
