"""Follows the code after a DAG's definition, to see which statements go on with that DAG."""

import ast
from collections.abc import Iterator, Sequence

from verdag.prover.patching.syntax import FUNCTIONS, Position, Syntax, end, is_main_guard, method, names_bound_by, start

_ONLY_READ = "dag_id", "task_id", "doc_md", "__doc__"
_FILL = "add", "append", "extend", "insert", "setdefault", "update"
_REACH_THE_DAG = "dag", "get_dag", "tasks", "task_dict", "task_ids", "task_group", "leaves", "roots"


class Holders:
    """The names through which later code could reach the DAG: its own, its tasks', and functions that use those."""

    def __init__(self, syntax: Syntax, variable: ast.Name | None) -> None:
        self._syntax, self._dag = syntax, variable and variable.id
        self._names = {variable.id} if variable else set()

    def take_from(self, statement: ast.stmt) -> None:
        for each in self._bound_in(statement):
            value = getattr(self._syntax.parent[each], "value", None)
            if isinstance(each, ast.Name) and not isinstance(value, ast.Constant | ast.JoinedStr):
                self._names.add(each.id)
        self.take_containers(statement)

    def take_containers(self, statement: ast.stmt) -> None:
        """Those that are filled there, as in `steps["load"] = ...` or `steps.append(...)`."""
        for each in ast.walk(statement):
            if isinstance(each, ast.Attribute | ast.Subscript) and (
                isinstance(each.ctx, ast.Store) or getattr(each, "attr", None) in _FILL
            ):
                owner = each.value
                while isinstance(owner, ast.Attribute | ast.Subscript):
                    owner = owner.value
                if isinstance(owner, ast.Name) and not self._is_local(owner):
                    self._names.add(owner.id)

    def follow(self, statement: ast.stmt, *, is_user: bool) -> None:
        if is_user:
            self.take_from(statement)
        elif not isinstance(statement, ast.If | ast.Try):  # which may leave a name as it was
            self._names -= {name for each in self._bound_in(statement) for name in names_bound_by(each)}

    def used_in(self, statement: ast.stmt) -> list[ast.Name]:
        if is_main_guard(statement) or isinstance(statement, (*FUNCTIONS, ast.ClassDef)):
            return []
        if isinstance(statement, ast.Return | ast.Assign) and isinstance(statement.value, ast.Name):
            targets = getattr(statement, "targets", [])
            if all(ast.unparse(each).startswith("globals()[") for each in targets):
                return []
        renewed = self._renewed_in(statement)
        uses = (each for each in ast.walk(statement) if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Load))
        return [each for each in uses if self._reaches(each, renewed, start(each), set())]

    def only_wires(self, statement: ast.stmt, used: Sequence[ast.Name]) -> bool:
        """Whether it only draws edges between tasks, or hands them to Airflow."""
        for use in used:
            if use.id == self._dag or use.id not in self._names:
                return False
            for above in self._syntax.ancestors(use):
                if isinstance(above, ast.Attribute) and above.attr in _REACH_THE_DAG:
                    return False
                if isinstance(above, ast.Call) and method(above) not in ("set_upstream", "set_downstream"):
                    if not self._syntax.imported(above.func).startswith("airflow."):
                        return False
                elif above is statement:
                    break
        return True

    def _reaches(self, use: ast.Name, renewed: dict[str, Position], when: Position, seen: set[ast.AST]) -> bool:
        syntax, above = self._syntax, self._syntax.parent[use]
        found = syntax.definitions(use)
        if use.id in self._names and not all(isinstance(each, ast.arg) for each in found):
            is_read = isinstance(above, ast.Attribute) and above.attr in _ONLY_READ
            return not is_read and when <= renewed.get(use.id, when)
        values = (getattr(syntax.parent[each], "value", each) for each in found)
        bodies = {each for each in values if isinstance(each, (*FUNCTIONS, ast.ClassDef))} - seen
        seen |= bodies
        inner = (each for body in bodies for each in ast.walk(body) if isinstance(each, ast.Name))
        outer = (each for each in inner if not self._is_local(each))
        return any(self._reaches(each, renewed, when, seen) for each in outer)

    def _is_local(self, use: ast.Name) -> bool:
        syntax, scope = self._syntax, self._syntax.scope(use)
        return scope is not syntax.tree and any(syntax.scope(each) is scope for each in syntax.definitions(use))

    def _renewed_in(self, statement: ast.stmt) -> dict[str, Position]:
        """From where each name holds something else, as in the `with` block of the next DAG."""
        renewed: dict[str, Position] = {}
        for each in sorted(self._bound_in(statement), key=start):
            above = self._syntax.parent[each]
            for name in names_bound_by(each):
                renewed.setdefault(name, end(above if hasattr(above, "value") else each))
        return renewed

    def _bound_in(self, statement: ast.stmt) -> Iterator[ast.AST]:
        scope = self._syntax.scope(statement)
        return (each for each in ast.walk(statement) if names_bound_by(each) and self._syntax.scope(each) is scope)
