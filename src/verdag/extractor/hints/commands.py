"""What can be said of a list of Bash commands without looking at any file."""

from __future__ import annotations

import re

from .shell import Command, commands_in, is_computed, is_fixed

FALSE = {"false", "/bin/false", "/usr/bin/false"}
_CONDITIONS = {"if", "elif", "while", "until"}
_KEYWORDS = {*_CONDITIONS, "then", "else", "do", "!", "{", "}", "fi", "done", "esac"}
_WRAPPERS = {"sudo", "env", "time", "timeout", "nohup", "exec", "nice", "xargs", "command", "builtin", "stdbuf"}
_RUNNERS = {"uv", "poetry", "pipenv", "pdm", "hatch", "conda", "micromamba"}  # as in `uv run`
# With one of these, a later `exit 1` may not be reached, or may not be the last word.
_STEERING = {*_KEYWORDS, *_WRAPPERS, "for", "case", "select", "function", "exit", "return", "logout", "trap", "eval"}
_STEERING |= {"source", ".", "alias", "enable", "kill", "shopt", "coproc"}


def always_fails(text: str) -> bool:
    """True for commands that end in `exit 1` or `false` with no way round it, and False whenever in doubt."""
    if "exit" not in text and "false" not in text:
        return False
    commands = [each for each in (commands_in(text) if is_fixed(text) else None) or () if not each.is_inner]
    is_certain = False  # that the list of commands so far has failed
    for index, (words, before, *_) in enumerate(commands):
        after = commands[index + 1].before if index + 1 < len(commands) else ";"
        if not words or before not in (";", "&&", "||", "|") or is_computed(words[0]):
            return False
        exits = words[0] == "exit" and len(words) == 2 and bool(exit_code(words[1]))
        if exits and before == ";" and after in (";", "&&", "||"):
            return True
        is_harmless_set = words[0] != "set" or all(re.fullmatch(r"[-+][euxvo]+|pipefail", each) for each in words[1:])
        if not exits and (words[0] in _STEERING or not is_harmless_set or ("=" in words[0] and len(words) > 1)):
            return False
        fails = exits or words[0] in FALSE
        is_certain = {";": fails, "&&": is_certain or fails, "||": is_certain and fails, "|": False}[before]
    return is_certain


def exit_code(word: str) -> int | None:
    return int(word) % 256 if re.fullmatch(r"-?[0-9]{1,9}", word) else None


def without_prefix(words: list[str]) -> list[str]:
    """Leaves out keywords, assignments, and programs such as `sudo` that only start another."""
    if words[:1] in (["for"], ["case"], ["select"], ["function"]) or words[:2] == ["command", "-v"]:
        return []
    is_wrapped, index = False, 0
    while index < len(words):
        word, is_runner = words[index], words[index] in _RUNNERS and words[index + 1 : index + 2] == ["run"]
        if word.rpartition("/")[2] in _WRAPPERS or is_runner:
            is_wrapped, index = True, index + is_runner
        elif is_wrapped and re.fullmatch(r"-.*|[\d.]+[smhd]?", word):
            index += word in ("-u", "-n", "-I", "--with", "--project", "--name")
        elif word not in _KEYWORDS and not re.match(r"\w+\+?=", word):
            break
        index += 1
    return words[index:]


def is_condition(commands: list[Command], index: int) -> bool:
    while index and commands[index].before in ("&&", "||"):
        index -= 1
    return not _CONDITIONS.isdisjoint(commands[index].words[:2])


def is_pattern(command: Command, after: list[Command]) -> bool:
    """One of a `case`."""
    return command.before == ";;" and any(each.before in (")", "|") for each in after)
