"""Follows docs/tutorial.md as a reader would: saves its files, types its commands, and compares the output."""

import contextlib
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.support.cli import ROOT
from tests.support.server import DEADLINE

BLOCK = re.compile(r'^```(\w+)(?: title="(.+?)")?\n(.*?)^```', re.DOTALL | re.MULTILINE)
COMMAND = re.compile(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)


def matches(shown, output):
    """`…` stands for any text. The server takes a free port here."""
    passages = [re.escape(passage).replace("8080", r"\d+") for passage in re.split("…\n?", shown)]
    return re.fullmatch(".*".join(passages), output, re.DOTALL)


class Terminal:
    def __init__(self, folder, servers):
        self.folder, self.servers, self.exit_code = folder, servers, 0
        self.log = folder / "server.log"
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        self.env = {**os.environ, "PATH": path, "VERDAG_PORT": "0", "PYTHONUNBUFFERED": "1"}

    def type(self, command, shown):
        if command == "echo $?":
            assert f"{self.exit_code}\n" == shown
            self.exit_code = 0
            return
        assert self.exit_code == 0, f"the page does not show the exit code of the command before `{command}`"
        if command.startswith("cd "):
            self.folder /= command.removeprefix("cd ")
        elif variable := re.match(r"export (\w+)=", command):
            self.env[variable[1]] = self._run(f"{command}; printenv {variable[1]}").strip()
        elif command.startswith("verdag serve"):
            self._serve(command, shown)
        else:
            output = self._run(command)
            assert matches(shown, output), f"$ {command}\n{output}"

    def edit(self, name, diff):
        lines = diff.splitlines(keepends=True)
        old, new = ("".join(line[1:] for line in lines if line[0] in signs) for signs in (" -", " +"))
        text = (self.folder / name).read_text()
        assert text.count(old) == 1
        (self.folder / name).write_text(text.replace(old, new))

    def _start(self, command, output):
        return subprocess.Popen(
            ["bash", "-c", command], cwd=self.folder, env=self.env, stdout=output, stderr=subprocess.STDOUT, text=True
        )

    def _run(self, command):
        process = self._start(command, subprocess.PIPE)
        output, _ = process.communicate(timeout=DEADLINE)
        self.exit_code = process.returncode
        return output

    def _serve(self, command, shown):
        with self.log.open("w") as log:
            server = self._start(f"exec {command}", log)
        self.servers.callback(press_ctrl_c, server)
        deadline = time.monotonic() + DEADLINE
        while not all(matches(f"…{line}…", self.log.read_text()) for line in shown.splitlines()):
            assert server.poll() is None and time.monotonic() < deadline, self.log.read_text()
            time.sleep(0.05)


def press_ctrl_c(server):
    server.send_signal(signal.SIGINT)
    try:
        assert server.wait(DEADLINE) == 0
    finally:
        server.kill()


@pytest.mark.slow
def test_the_tutorial_works_as_written(tmp_path):
    install, *blocks = BLOCK.findall((ROOT / "docs" / "tutorial.md").read_text())
    assert install[2].startswith("make install\n")  # which made the environment of this test
    with contextlib.ExitStack() as servers:
        terminal = Terminal(tmp_path, servers)
        for language, name, text in blocks:
            if language == "python":
                (terminal.folder / name).write_text(text)
            elif language == "diff":
                terminal.edit(name, text)
            else:
                assert language == "console" and text.startswith("$ ")
                for command, shown in COMMAND.findall(text):
                    terminal.type(command, shown)
        assert terminal.exit_code == 0
        assert "sales served ended success: ACCEPT" in terminal.log.read_text()
