"""Splits a Bash command into its simple commands. It knows quoting and Jinja, and no more of the grammar than that."""

from __future__ import annotations

import re
from typing import NamedTuple

COMPUTED = "\ue000"  # in place of a text that is known only in a run
_HARMLESS, _BLOCK = "\ue001", "\ue002"  # in place of a date or an id from a template, and of a `{% %}`
EXIT_99 = re.compile(r"(?:\b_?[Ee]xit|\bquit|\bSystemExit|\breturn)[ \t(]+(?:\w+ ?= ?)?\\?[\"']?99\b")

_PLAIN_VALUE = re.compile(
    r"\{\{-?\s*((ds|ts)(_nodash)?|run_id|logical_date|data_interval_(start|end)"
    r"|(dag|task|ti|task_instance|dag_run)\.(dag_id|task_id|run_id|try_number))\s*-?\}\}"
)
_TOKEN = re.compile(
    r"""(?P<space>[ \t\r]+|\\\n|\#[^\n]*)
      | (?P<heredoc>(?<!<)<<-?[ \t]*(?P<quote>["'\\]?)(?P<end>\w+)["']?)
      | (?P<redirect>\d*(?:&>>?|>>|<<<|[<>]&(?:\d+|-)|[<>](?!\()))
      | (?P<operator>&&|\|\||;;|[;&|()\n`]|[$<>]\((?!\())
      | (?P<word>(?:'[^']*'|"(?=(?P<text>(?:\\.|\$\([^()]*\)|[^"\\])*))(?P=text)"  # that part never backtracks
                   |\$\(\(.*?\)\)|\$\{[^}]*\}|\\.|\$(?!\()|[^\s;&|()<>`'"\\$])+)""",
    re.VERBOSE | re.DOTALL,
)
_QUOTING = re.compile(r"""'([^']*)'|"((?:\\.|[^"\\])*)"|\\(.)""", re.DOTALL)


class Command(NamedTuple):
    words: list[str]  # without their quotes, and without redirections
    before: str  # the operator that comes before it, such as "&&"; ";" for a new line
    heredoc: list[str]  # what it is given to read
    is_inner: bool = False  # in a substitution, where it cannot steer the shell around it


def without_jinja(text: str) -> str:
    text = _PLAIN_VALUE.sub(_HARMLESS, re.sub(r"\{#.*?#\}", "", text, flags=re.DOTALL))
    text = re.sub(r"\{\{.*?\}\}|\{%-?\s*(include|extends)\b.*?%\}", COMPUTED, text, flags=re.DOTALL)
    return re.sub(r"\{%.*?%\}", f" {_BLOCK} ", text, flags=re.DOTALL)


def is_computed(word: str) -> bool:
    return COMPUTED in word or "$" in word


def is_fixed(text: str) -> bool:
    """Whether no template can change what the text means to the shell."""
    return COMPUTED not in text and _BLOCK not in text


def commands_in(text: str) -> list[Command] | None:
    """None if a quote is left open. A substitution gives commands of its own, and leaves a computed word."""
    found, quoted = [Command([], ";", [])], list[Command]()
    outer: list[tuple[str, Command | None]] = []  # each open bracket, and the command that goes on after it
    current, heredocs, position, is_target, in_blocks = found[0], [], 0, False, False
    while position < len(text):
        if not (token := _TOKEN.match(text, position)):
            return None
        position, value = token.end(), token[0]
        if token["heredoc"]:
            heredocs.append((token["end"], current))
        elif token["redirect"]:
            is_target = not re.search(r"&(\d+|-)$", value)
        elif token["word"] and value != _BLOCK:
            word = _QUOTING.sub(lambda part: "".join(filter(None, part.groups())), value)
            for inner in re.findall(r"\$\(([^()]+)\)", re.sub(r"^'[^']*'$", "", value)):  # between double quotes
                quoted += (each._replace(is_inner=True) for each in commands_in(inner) or ())
            is_joined = current.words and text[token.start() - 1] in ")`" and current.words[-1].endswith(COMPUTED)
            if is_joined:
                current.words[-1] += word
            elif not is_target:
                current.words.append(word)
            is_target = False
        elif value == _BLOCK and (in_blocks or not current.words):  # each side of an `if` may be a command
            found.append(current := Command([], ";", []))
            in_blocks = True
        elif token["operator"]:
            if value == "\n":
                position = _read_heredocs(text, position, heredocs)
            closes = outer and (value == ")" or value == outer[-1][0] == "`")
            if closes and (resumed := outer.pop()[1]):
                current = resumed
                continue
            if not closes and value[-1] in "(`":
                outer.append((value, None if value == "(" else current))
                if value != "(" and not is_target:
                    is_joined = current.words and not text[token.start() - 1].isspace()
                    current.words.append((current.words.pop() if is_joined else "") + COMPUTED)
            goes_on = value == "\n" and not current.words
            before = current.before if goes_on else value.replace("\n", ";")
            found.append(current := Command([], before, [], any(each for _, each in outer)))
            is_target = in_blocks = False
    return [each for each in found if each.words or each.before != ";"] + quoted


def _read_heredocs(text: str, position: int, heredocs: list[tuple[str, Command]]) -> int:
    while heredocs:
        end, command = heredocs.pop(0)
        last = re.compile(rf"^\s*{end}\s*?$", re.MULTILINE).search(text, position)
        command.heredoc.append(text[position : last.start() if last else None])
        position = last.end() if last else len(text)
    return position
