"""Starts the extractor in an interpreter, gives it orders, and turns its replies into specs and problems."""

import asyncio
import functools
import os
import subprocess
import tempfile
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, ExitStack, closing, suppress
from pathlib import Path
from typing import Self

import msgspec

from verdag.core.model import wire
from verdag.core.model.compiled import CompiledFile, Problem
from verdag.core.model.errors import InvalidInput, Unsupported
from verdag.core.model.runs import Code
from verdag.core.model.spec import DagSpec
from verdag.dagfiles.checkout.reader import CheckoutReader
from verdag.dagfiles.extracted import problem_of, spec_of
from verdag.dagfiles.interpreter.channel import Channel, Message
from verdag.dagfiles.interpreter.environment import environment, find_python, layout
from verdag.dagfiles.load import Compiler, OpenCompiler
from verdag.extractor import records
from verdag.extractor.installed import Installed
from verdag.extractor.lock_files import unrelated_packages
from verdag.masking import SHORTEST_UNMISTAKABLE, Secrets, is_secret
from verdag.settings import load_settings

START = Path(records.__file__).with_name("start.py")
START_SECONDS = 300  # Airflow's first import compiles it, if its installer has not
BACKSTOP_SECONDS = 3  # the fork keeps the time limit itself, as it knows the line, unless it is stuck in native code
_REMEDY = "Give --python the interpreter that runs your Airflow, or prove a server's DAGs with --airflow-url URL."


def interpreter_reader(python: str, *, stub_missing: bool = False) -> OpenCompiler:
    def open_reader() -> AbstractAsyncContextManager[Compiler]:
        return InterpreterReader(python, load_settings().import_timeout, stub_missing=stub_missing)

    return open_reader


class InterpreterReader(CheckoutReader[Channel]):
    def __init__(self, python: str, seconds: float, *, stub_missing: bool) -> None:
        super().__init__(stub_missing=stub_missing)
        self._python, self._executable, self._seconds = python, find_python(python), seconds
        self._unrelated = functools.cache(unrelated_packages)
        self._resources = ExitStack()

    async def __aenter__(self) -> Self:
        with ExitStack() as resources:
            folder = tempfile.TemporaryDirectory(prefix="verdag-", ignore_cleanup_errors=True)
            self._scratch = resources.enter_context(folder)
            self._server = resources.enter_context(closing(Channel()))
            greeting = await self._start(resources)
            self._resources = resources.pop_all()
        self._installed = msgspec.convert(list(greeting["installed"].values()), Installed)
        self._reads_toml = greeting["python_version"] >= [3, 11]
        self.ignore_syntax = "regexp" if greeting["airflow_version"].startswith("2.") else "glob"
        return self

    async def __aexit__(self, *_: object) -> None:
        self._resources.close()

    async def _start(self, resources: ExitStack) -> Message:
        log, descriptor = Path(self._scratch, "output"), self._server.theirs.fileno()
        try:
            with log.open("wb") as output, self._server.theirs:
                process = subprocess.Popen(
                    [self._executable, str(START), str(descriptor)],
                    env=environment(self._executable, self._scratch),
                    pass_fds=[descriptor],
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=output,
                    start_new_session=True,
                )
        except OSError as error:
            raise InvalidInput(f"{self._python} cannot be started: {error.strerror}.", _REMEDY) from None
        resources.callback(process.wait)
        resources.callback(process.kill)
        try:
            greeting = await asyncio.wait_for(self._server.receive(), START_SECONDS)
        except TimeoutError:
            greeting = {"failure": f"It took more than {START_SECONDS} s."}
        if "airflow_version" not in greeting:
            raise self._refusal(greeting, log)
        return greeting

    def _refusal(self, greeting: Message, log: Path) -> Exception:
        python = self._python
        if "old_python" in greeting:
            return Unsupported(f"{python} is Python {greeting['old_python']}, and Verdag needs 3.9 or later.", _REMEDY)
        if version := greeting.get("old_airflow"):
            remedy = "Give --python an environment with a later Airflow 2, which reads most such files."
            return Unsupported(f"{python} has Airflow {version}, and Verdag reads 2.9 or later.", remedy)
        if "old_airflow" in greeting:
            return InvalidInput(f"{python} has no Airflow, which is needed to read DAG files.", _REMEDY)
        if failure := greeting.get("failure"):
            remedy = f'Check its settings, and that `{python} -c "import airflow"` works. {_REMEDY}'
            return InvalidInput(f"Airflow cannot be imported in {python}: {_secrets([]).hide(failure)}", remedy)
        said = _secrets([]).hide(log.read_text(errors="replace").strip())[-500:]
        return InvalidInput(f"{python} ended without running Verdag's extractor. {said}".strip(), _REMEDY)

    async def _preload(self, parent: Channel | None, libraries: list[str]) -> Channel | str | None:
        server = self._resources.enter_context(closing(Channel()))
        fork = (parent or self._server).fork({"libraries": libraries, "stub_missing": self._stub_missing}, server)
        self._resources.callback(fork.close)
        reply = await self._reply(fork, lambda _: None)
        if reply.get("unfit") == "":
            return server
        fork.close()
        return reply.get("unfit")

    async def _import_once(
        self, parent: Channel | None, code: Code, order: records.ForGraphs, started: Callable[[int], None]
    ) -> CompiledFile:
        message = {
            "root": code.root,
            "file": code.file,
            "layout": msgspec.structs.asdict(layout(self._scratch)),
            "for_graphs": order,
            "timeout": self._seconds,
            "unrelated": () if self._reads_toml else self._unrelated(Path(code.root)),
        }
        with closing((parent or self._server).fork(message)) as fork:
            reply = await self._reply(fork, started)
        if "specs" in reply:
            return _compiled(code.file, reply)
        if "timed_out" in reply:
            problem = wire.import_timed_out(code.file, self._seconds, reply["timed_out"])
        else:
            problem = wire.import_crashed(code.file, _ending(reply))
        return CompiledFile(file=code.file, problems=(problem,))

    async def _reply(self, fork: Channel, started: Callable[[int], None]) -> Message:
        with suppress(TimeoutError):
            async with asyncio.timeout(self._seconds + BACKSTOP_SECONDS):
                if "pid" in (reply := await fork.receive()):
                    started(reply["pid"])
                    reply = await fork.receive()
                return reply
        return {"timed_out": None}


def _compiled(file: str, reply: Message) -> CompiledFile:
    secrets = _secrets(reply["secrets"])
    results = [spec_of(document, file, secrets) for document in reply["specs"]]
    problems, warnings = (
        [problem_of(records.Problem(**each), secrets) for each in reply[name]] for name in ("problems", "warnings")
    )
    return msgspec.structs.replace(
        msgspec.convert({"file": file, **reply["report"]}, CompiledFile),
        specs=tuple(each for each in results if isinstance(each, DagSpec)),
        problems=(*problems, *(each for each in results if isinstance(each, Problem))),
        warnings=tuple(warnings),
    )


def _secrets(read: list[str]) -> Secrets:
    """Those that Airflow was told of, and those of the environment, which a file can use without asking Airflow."""
    named = (value for name, value in os.environ.items() if name.startswith("AIRFLOW_") and is_secret(name, value))
    return Secrets([*read, *(each for each in named if len(each) >= SHORTEST_UNMISTAKABLE and not each.isalpha())])


def _ending(reply: Message) -> str:
    if failure := reply.get("failure"):
        return f"failed: {_secrets([]).hide(failure).strip()}"
    return wire.ending(reply["ended"]) if "ended" in reply else "ended"
