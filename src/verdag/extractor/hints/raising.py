"""Whether a function can only raise. It is False whenever in doubt."""

from __future__ import annotations

import ast
import functools
import inspect
from types import FunctionType

from . import signs
from .meanings import Definition, Scope
from .names import Names
from .scopes import bound_in, parameters
from .syntax import Function, dotted, own_nodes
from .values_of import function_of

_DEEPEST = 40  # calls, each of which must be the one that raises


class Raising:
    def __init__(self, names: Names) -> None:
        self._names, self._depth = names, 0
        self._answers: dict[tuple[object, type | None], bool] = {}

    def always(self, target: object, owner: type | None = None) -> bool:
        """`owner` is the class of `self`, for a method of the task's operator."""
        if type(target) not in (FunctionType, Definition) or self._depth > _DEEPEST:
            return False
        if (target, owner) not in self._answers:
            self._answers[target, owner] = False  # for a function that calls itself
            self._depth += 1
            try:
                found = function_of(self._names, target)
                self._answers[target, owner] = bool(found and _Body(self, self._names, *found, owner).always_raises())
            except RecursionError:
                pass
            finally:
                self._depth -= 1
        return self._answers[target, owner]


class _Body:
    def __init__(self, raising: Raising, names: Names, function: Function, scope: Scope, owner: type | None) -> None:
        self._raising, self._names, self._function, self._scope, self._owner = raising, names, function, scope, owner

    def always_raises(self) -> bool:
        if isinstance(self._function, ast.Lambda):
            return self._call_raises(self._function.body)
        if not self._raises(self._function.body):
            return False
        return all(self._call_raises(each.value) for each in own_nodes(self._function) if isinstance(each, ast.Return))

    @functools.cached_property
    def _locals(self) -> set[str]:
        return bound_in(self._function)

    def _raises(self, body: list[ast.stmt]) -> bool:
        """That its end is never reached. A loop may not run, and a `with` may swallow the exception."""
        return any(map(self._statement_raises, body))

    def _statement_raises(self, node: ast.stmt) -> bool:
        if isinstance(node, ast.Assert):
            return isinstance(node.test, ast.Constant) and not node.test.value and __debug__  # -O leaves it out
        if isinstance(node, (ast.Expr, ast.Assign, ast.Return)):
            return self._call_raises(node.value)
        if isinstance(node, ast.If):
            return self._raises(node.body) and self._raises(node.orelse)
        if isinstance(node, ast.Try):
            handled = all(self._raises(handler.body) for handler in node.handlers)
            return self._raises(node.finalbody) or (handled and self._raises(node.body + node.orelse))
        return isinstance(node, ast.Raise)

    def _call_raises(self, call: ast.expr | None) -> bool:
        if not isinstance(call, ast.Call) or not (path := dotted(call.func)):
            return False
        mentions = self._scope.mentions
        if path[0] in mentions.values or path[-1] in mentions.stores:
            return False
        if self._owner and list(path[:-1]) == parameters(self._function)[:1]:
            return self._raising.always(inspect.getattr_static(self._owner, path[1], None), self._owner)
        is_local = path[0] in self._locals
        if is_local and (path[0] in mentions.unassigned or path[0] in self._defined):
            return False
        meanings = self._names.resolve(self._scope, path, is_local=is_local)
        if len(meanings) != 1 or meanings[0].rest or self._names.is_rebound(self._scope, path, meanings[0].target):
            return False
        target = meanings[0].target
        # An exit that may be a success is found with the rest of the task's code.
        return ".".join(signs.name_of(target)) in signs.EXITS - {"builtins.SystemExit"} or self._raising.always(target)

    @functools.cached_property
    def _defined(self) -> set[str]:
        return {getattr(each, "name", "") for each in own_nodes(self._function) if isinstance(each, ast.stmt)}
