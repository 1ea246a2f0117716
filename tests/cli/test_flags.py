"""The flags of every command, and those of Airflow's own parser."""

import importlib.metadata
import os
import re

import pytest

from tests.support.cli import verdag
from tests.support.operating import in_airflow
from verdag import __version__
from verdag.cli import main
from verdag.cli.version import version

AS_ON_AIRFLOW = [
    *(f"dags {verb}" for verb in ("test", "next-execution", "details", "show")),
    *(f"tasks {verb}" for verb in ("test", "render", "failed-deps")),
    *("assets *", "jobs *", "db check", "connections test", "version"),
]
READ_PARSER = """
from airflow.cli.cli_config import core_commands

def described(arg):
    kind, default = arg.kwargs.get("action"), arg.kwargs.get("default")
    return {
        "flags": arg.flags,
        "takes_value": kind != "store_true",
        "repeats": kind == "append",
        "optional": arg.kwargs.get("nargs") == "?",
        "choices": arg.kwargs.get("choices"),
        "default": ",".join(default) if isinstance(default, tuple) else default,
    }

result = {}
for group in core_commands:
    for command in getattr(group, "subcommands", [group]):
        name = group.name if command is group else f"{group.name} {command.name}"
        if name in data or f"{group.name} *" in data:
            result[name] = list(map(described, command.args))
"""


@pytest.fixture(scope="module")
def commands():
    """Every command and group, by the words that call it."""

    def walk(name, command):
        yield name, command
        for verb, each in getattr(command, "commands", {}).items():
            yield from walk(f"{name} {verb}", each)

    return {words: command for name in main.COMMANDS for words, command in walk(name, main._load(name))}


def options(command):
    return {flag: each for each in command.params if each.param_type_name == "option" for flag in each.opts}


@pytest.mark.slow
def test_each_command_takes_what_airflows_parser_takes(commands, home):
    parser = in_airflow(READ_PARSER, AS_ON_AIRFLOW, home)
    assert {"assets list", "assets details", "assets materialize", "jobs check", "version"} <= parser.keys()
    for name, arguments in parser.items():
        ours = options(commands[name])
        positional = [each for each in commands[name].params if each.param_type_name == "argument"]
        theirs = [each for each in arguments if not each["flags"][0].startswith("-")]
        assert len(positional) == len(theirs), name
        assert not any(each.required and other["optional"] for each, other in zip(positional, theirs, strict=True))
        for argument in (each for each in arguments if each not in theirs):
            where = f"{name} {argument['flags']}"
            assert set(argument["flags"]) <= ours.keys(), where
            [option] = {ours[flag] for flag in argument["flags"]}
            assert (not option.is_flag, option.multiple) == (argument["takes_value"], argument["repeats"]), where
            if argument["default"] and "--map-index" not in argument["flags"]:
                assert option.default == argument["default"], where
            for choice in argument["choices"] or ():
                words = [*(["x"] * len(positional)), argument["flags"][0], choice]
                assert commands[name].make_context(name, words).params[option.name] == choice, where


def test_users_create_takes_the_flags_of_airflows_fab_provider(commands):
    ours = options(commands["users create"])
    for long in ("--username", "--firstname", "--lastname", "--role", "--email", "--password", "--verbose"):
        assert ours[long] is ours[long[1:3]]
    assert ours["--use-random-password"].is_flag


def test_contract_works_wherever_manifest_does(commands):
    taking = {name: options(each) for name, each in commands.items() if "--manifest" in options(each)}
    assert taking.keys() >= {"gate", "collect", "audit", "watch"}
    assert all(flags.get("--contract") is flags["--manifest"] for flags in taking.values())


def test_no_help_shows_a_type_beside_a_plain_flag(commands, cli):
    assert len(commands) > 60
    for words in ["", *commands]:
        done = cli(*words.split(), "--help")
        assert (done.returncode, "--help" in done.stdout) == (0, True), words
        assert not re.search(r"<bool|BOOLEAN", done.stdout), words


def test_version_prints_airflows_number_alone(cli):
    done = cli("version")
    assert (done.returncode, done.stdout) == (0, importlib.metadata.version("apache-airflow") + "\n")
    assert __version__ in done.stderr


@pytest.mark.parametrize("command", ["jobs check", "dags next-execution x", "tasks test --help"])
def test_a_command_imports_neither_airflow_nor_a_web_framework(command):
    imported = verdag(*command.split(), env={**os.environ, "PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert re.search(r"\| +typer$", imported, re.M)
    assert not re.search(r"\| +(airflow|fastapi|z3|libcst)$", imported, re.M)


def test_version_tells_a_person_which_number_is_whose(capsys, monkeypatch):
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    version()
    airflow = importlib.metadata.version("apache-airflow")
    assert capsys.readouterr() == (f"Verdag {__version__}, which runs DAGs with Airflow {airflow}\n", "")
