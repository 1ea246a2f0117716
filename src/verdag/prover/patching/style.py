"""How a file spells things, so that new code looks like the rest of it."""

import ast
import io
import itertools
import tokenize
from collections import Counter
from collections.abc import Callable, Sequence

from verdag.core.model.spec import TriggerRule
from verdag.prover.patching.syntax import Syntax, start

WIDTH = 88  # Black's. A formatter with a longer line keeps our wrapping too, because of its trailing commas.


class Style:
    def __init__(self, syntax: Syntax, source: bytes) -> None:
        self._syntax = syntax
        self._taken: set[str] = set()
        tokens = list(tokenize.tokenize(io.BytesIO(source).readline))
        strings = (each.string for each in tokens if each.type == tokenize.STRING)
        quotes = Counter(each[-1] for each in strings if not each.endswith(each[-1] * 3))
        self._quote = "'" if quotes["'"] > quotes['"'] else '"'
        self.indent = next((each.string for each in tokens if each.type == tokenize.INDENT), "    ")

    def string(self, text: str) -> str:
        return f"{self._quote}{text}{self._quote}"  # an id has nothing to escape

    def rule(self, rule: TriggerRule, at: ast.AST) -> str:
        enum = self.import_of(lambda origin: origin.startswith("airflow.") and origin.endswith(".TriggerRule"), at)
        return f"{enum}.{rule.name}" if enum and self._syntax.uses.get(enum) else self.string(rule)

    def import_of(self, is_wanted: Callable[[str], bool], at: ast.AST) -> str | None:
        """A name that is sure to be imported at that place, and that means nothing else anywhere in the file."""
        syntax = self._syntax
        for name, bindings in syntax.bindings.items():
            if all(is_wanted(syntax.origin(each)) for each in bindings) and any(
                self._ran(each, at) for each in bindings
            ):
                return name
        return None

    def new_name(self, *wishes: str) -> str:
        names = itertools.chain(wishes, (f"{wishes[-1]}_{number}" for number in itertools.count(2)))
        name = next(each for each in names if self._syntax.is_free(each) and each not in self._taken)
        self._taken.add(name)
        return name

    def wrapped(self, opening: str, items: Sequence[str], closing: str, column: int) -> str:
        line = f"{opening}{', '.join(items)}{closing}"
        if column + len(line) <= WIDTH:
            return line
        return "\n".join([opening, *(f"{self.indent}{item}," for item in items), closing])

    def _ran(self, alias: ast.AST, at: ast.AST) -> bool:
        syntax = self._syntax
        statement = syntax.parent[alias]
        if isinstance(attempt := syntax.parent[statement], ast.Try):  # one import for each version of Airflow
            name = ast.unparse(alias).split()[-1]
            others = {syntax.parent[syntax.parent[each]] for each in syntax.bindings.get(name, ())}
            statement = attempt if others >= set(attempt.handlers) else statement
        return start(statement) < start(at) and not {at, *syntax.ancestors(at)}.isdisjoint(syntax.after(statement))
