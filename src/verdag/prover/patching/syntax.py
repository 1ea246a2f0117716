"""What a file's syntax tree shows: what a name stands for, and whether a piece of code runs only once."""

import ast
import warnings
from collections import defaultdict
from collections.abc import Iterator

from verdag.prover.patching.neighbours import Neighbours
from verdag.prover.patching.source_file import CannotPatch

Position = tuple[int, int]  # a line, and a column in bytes

FUNCTIONS = ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda
_SCOPES = *FUNCTIONS, ast.ClassDef, ast.Module
_LOOPS = ast.For, ast.While, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp
_CHAINED = "override", "partial", "expand", "expand_kwargs"


class Syntax:
    def __init__(self, source: bytes, neighbours: Neighbours) -> None:
        try:
            with warnings.catch_warnings(action="ignore"):
                self.tree = ast.parse(source)
        except (SyntaxError, ValueError, RecursionError):
            raise CannotPatch("its file cannot be parsed") from None
        self.neighbours = neighbours
        self.nodes = list(ast.walk(self.tree))
        self.parent = {child: node for node in self.nodes for child in ast.iter_child_nodes(node)}
        self.bindings: dict[str, list[ast.AST]] = defaultdict(list)  # in any scope
        self.uses: dict[str, list[ast.Name]] = defaultdict(list)
        self.calls: dict[int, list[ast.Call]] = defaultdict(list)  # by the lines that Python may report for them
        for node in self.nodes:
            for name in names_bound_by(node):
                self.bindings[name].append(node)
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
                self.uses[node.id].append(node)
            elif isinstance(node, ast.Call):
                for line in {node.lineno, node.func.end_lineno or node.lineno}:
                    self.calls[line].append(node)

    def ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        """Those that decide when it runs. A decorator does not run inside its function."""
        while above := self.parent.get(node):
            if node not in getattr(above, "decorator_list", ()):
                yield above
            node = above

    def scope(self, node: ast.AST) -> ast.AST:
        return next(each for each in self.ancestors(node) if isinstance(each, _SCOPES))

    def statement(self, node: ast.AST) -> ast.stmt:
        while not isinstance(node, ast.stmt):
            node = self.parent[node]
        return node

    def block(self, statement: ast.AST) -> list[ast.stmt]:
        fields = (value for _, value in ast.iter_fields(self.parent[statement]))
        return next(value for value in fields if isinstance(value, list) and statement in value)

    def after(self, statement: ast.AST) -> list[ast.stmt]:
        """The later statements of the same block."""
        return [each for each in self.block(statement) if start(each) > start(statement)]

    def is_free(self, name: str) -> bool:
        return not (self.bindings.get(name) or self.uses.get(name))

    def assigns_attribute(self, name: str) -> bool:
        """Whether this file does, or a module of the project that it imports."""
        stores = (node for node in self.nodes if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store))
        modules = {part for node in self.nodes for part in self.origin(node).split(".")}
        return any(node.attr == name for node in stores) or self.neighbours.may_assign(name, modules)

    def definitions(self, use: ast.Name) -> list[ast.AST]:
        """What may have bound this name, in the nearest scope that binds it."""
        for scope in self.ancestors(use):
            if found := [each for each in self.bindings.get(use.id, ()) if self.scope(each) is scope]:
                return self._in_force(found, use, scope) if len(found) > 1 else found
        return []

    def _in_force(self, bindings: list[ast.AST], use: ast.AST, scope: ast.AST) -> list[ast.AST]:
        """Without those that come later, as in `dag = my_dag()`, or that are sure to have been replaced."""
        seen = set()
        while (inner := self.scope(use)) is not scope:  # it is looked up when its function is called
            calls = [each for each in self.uses.get(getattr(inner, "name", ""), ()) if not self._is_for_scripts(each)]
            if inner in seen or len(calls) != 1 or getattr(self.parent[calls[0]], "func", None) is not calls[0]:
                return bindings
            seen.add(inner)
            use = calls[0]
        if not self.runs_in_order(use):
            return bindings
        done = {each: self.parent[each] if isinstance(each, ast.Name | ast.alias) else each for each in bindings}
        earlier = sorted((each for each in bindings if end(done[each]) <= start(use)), key=start)
        last = done[earlier[-1]] if earlier else None
        is_plain = isinstance(last, ast.Assign | ast.AnnAssign | ast.FunctionDef | ast.Import | ast.ImportFrom)
        is_sure = last and is_plain and not {self.statement(use), *self.ancestors(use)}.isdisjoint(self.after(last))
        return earlier[-1:] if is_sure else earlier or bindings

    def _is_for_scripts(self, node: ast.AST) -> bool:
        around = [node, *self.ancestors(node)]
        return any(
            _tests_for_main(each) and not set(each.body).isdisjoint(around)
            for each in around
            if isinstance(each, ast.If)
        )

    def function(self, use: ast.expr) -> ast.FunctionDef | None:
        """The function of this file that a name stands for."""
        if not isinstance(use, ast.Name):
            return None
        found = self.definitions(use)
        return found[0] if len(found) == 1 and isinstance(found[0], ast.FunctionDef) else None

    def imported(self, node: ast.expr) -> str:
        """The dotted name of what an expression was imported as. It is empty for anything else."""
        if isinstance(node, ast.Attribute):
            owner = self.imported(node.value)
            return owner and f"{owner}.{node.attr}"
        found = self.definitions(node) if isinstance(node, ast.Name) else []
        origins = [self.origin(each) for each in found]
        return origins[0] if origins and all(origins) else ""

    def origin(self, binding: ast.AST) -> str:
        if not isinstance(binding, ast.alias):
            return ""
        if isinstance(statement := self.parent[binding], ast.ImportFrom):
            return f"{'.' * statement.level}{statement.module or ''}.{binding.name}"
        return binding.name if binding.asname else binding.name.partition(".")[0]

    def decorators(self, function: ast.FunctionDef) -> list[str]:
        """Airflow's are given without their module, such as "dag" or "task.branch". Any other is empty."""
        names = (self.imported(each.func if isinstance(each, ast.Call) else each) for each in function.decorator_list)
        known = ("airflow.sdk.", "airflow.decorators.", "airflow.providers.common.compat.sdk.", "airflow.models.dag.")
        return [next((name.removeprefix(each) for each in known if name.startswith(each)), "") for name in names]

    def runs_in_order(self, node: ast.AST) -> bool:
        return not any(isinstance(each, _LOOPS) for each in self.ancestors(node))

    def runs_once(self, node: ast.AST) -> bool:
        """Whether it runs at most once when the project is imported."""
        seen = set()
        while self.runs_in_order(node) and (scope := self.scope(node)) not in seen:
            if scope is self.tree:
                return True
            seen.add(scope)
            is_plain = isinstance(scope, ast.FunctionDef) and set(self.decorators(scope)) <= {"dag", "task_group"}
            if not (is_plain and (call := self.only_call(scope))):
                break
            node = call
        return False

    def only_call(self, function: ast.AST) -> ast.Call | None:
        """The call of a function that nothing else refers to."""
        assert isinstance(function, ast.FunctionDef)
        uses = [use for use in self.uses.get(function.name, ()) if function in self.definitions(use)]
        uses = [use for use in uses if not self._is_for_scripts(use)]
        # Another file that called a `@dag` function would only repeat this DAG's id.
        can_be_imported = self.scope(function) is self.tree and "dag" not in self.decorators(function)
        if len(uses) != 1 or (can_be_imported and self.neighbours.may_import(function.name)):
            return None
        calls = [each for each in self.ancestors(uses[0]) if isinstance(each, ast.Call) and callee(each) is uses[0]]
        return calls[-1] if calls and method(calls[-1]) not in ("override", "partial") else None


def names_bound_by(node: ast.AST) -> list[str]:
    match node:
        case ast.Name(id=name, ctx=ast.Store() | ast.Del()) | ast.arg(arg=name):
            return [name]
        case ast.alias(name=name, asname=alias):
            return [alias or name.partition(".")[0]]
        case ast.Global(names=names) | ast.Nonlocal(names=names):
            return names
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef() | ast.ExceptHandler() | ast.MatchAs():
            return [node.name] if node.name else []
    return []


def start(node: ast.AST) -> Position:
    return getattr(node, "lineno", 0), getattr(node, "col_offset", 0)


def end(node: ast.AST) -> Position:
    return getattr(node, "end_lineno", 0), getattr(node, "end_col_offset", 0)


def is_main_guard(node: ast.AST) -> bool:
    return isinstance(node, ast.If) and not node.orelse and _tests_for_main(node)


def _tests_for_main(node: ast.If) -> bool:
    return ast.unparse(node.test) == "__name__ == '__main__'"


def method(call: ast.Call) -> str | None:
    return call.func.attr if isinstance(call.func, ast.Attribute) else None


def chain(call: ast.Call) -> list[ast.Call]:
    """The calls of `load.override(...).expand(...)`, the last first."""
    inner = call.func.value if isinstance(call.func, ast.Attribute) and method(call) in _CHAINED else call.func
    is_link = isinstance(inner, ast.Call) and method(inner) in ("override", "partial")
    return [call, *chain(inner)] if isinstance(inner, ast.Call) and is_link else [call]


def callee(call: ast.Call) -> ast.expr:
    """The `load` of `load.override(...).expand(...)`."""
    first = chain(call)[-1]
    return first.func.value if isinstance(first.func, ast.Attribute) and method(first) in _CHAINED else first.func


def keyword(call: ast.expr, name: str | None) -> ast.expr | None:
    """With None, the value of `**options`."""
    return next((each.value for each in getattr(call, "keywords", ()) if each.arg == name), None)
