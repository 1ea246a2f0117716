"""Plans the code that adds verdict leaves, and its import."""

import ast
import re
from collections.abc import Iterator, Sequence

from verdag.core.model.spec import DagSpec
from verdag.prover.edits import VERDICT_RULE, NewLeaf
from verdag.prover.patching import leaf
from verdag.prover.patching.airflow_names import EMPTY_MODULES, empty_module
from verdag.prover.patching.dag_block import Definition, End, end_of
from verdag.prover.patching.parents import Parents
from verdag.prover.patching.plan import Change, HoldResult, Insert
from verdag.prover.patching.source_file import CannotPatch
from verdag.prover.patching.style import WIDTH, Style
from verdag.prover.patching.syntax import Syntax, end, start

_MOST_LOOKUPS = 2  # more read better as a loop


class Leaves:
    def __init__(self, syntax: Syntax, style: Style, spec: DagSpec, file: str, definition: Definition) -> None:
        self._syntax, self._style, self._spec = syntax, style, spec
        self._end: End = end_of(syntax, definition)
        self._parents = Parents(syntax, spec, file, self._end)
        self._column = syntax.block(self._end.last)[0].col_offset * (4 if style.indent == "\t" else 1)
        self._loop_variable = style.new_name("task_id", "upstream_id")

    def changes(self, leaves: Sequence[NewLeaf]) -> Iterator[Change]:
        if leaf.would_prolong_the_schedule(self._spec):
            raise CannotPatch("every task has an `end_date`, and a leaf without one would keep the DAG scheduled")
        style, last = self._style, self._end.last
        operator = style.import_of(lambda origin: origin.removesuffix(".EmptyOperator") in EMPTY_MODULES, last)
        if not operator:
            operator = style.new_name("EmptyOperator", "AirflowEmptyOperator")
            yield self._import(operator)
        elif self._syntax.origin(self._syntax.bindings[operator][0]) in EMPTY_MODULES:
            operator += ".EmptyOperator"
        code = "\n".join(line for each in leaves for line in self._statements(each, operator))
        if isinstance(last, ast.Return):
            if any(isinstance(each, ast.Call) for each in ast.walk(last)):  # it may make tasks
                yield HoldResult(last, style.new_name("result", "dag_result"))
            yield Insert(code, last, before=True)
        else:
            yield Insert(code, last, blank_lines=int("\n" in code or not isinstance(last, ast.Expr)))

    def _statements(self, new: NewLeaf, operator: str) -> Iterator[str]:
        style, column, (last, dag, is_current, _) = self._style, self._column, self._end
        arguments = [f"task_id={style.string(new.task_id)}", f"trigger_rule={style.rule(VERDICT_RULE, last)}"]
        arguments += [*leaf.overrides(self._spec), *[f"dag={dag}"] * (not is_current)]
        named, plain_ids, lists, above = self._parents.named(new.parents)
        ids = [style.string(each) for each in plain_ids]
        looked_up = ids if len(ids) <= _MOST_LOOKUPS else []

        def parents(get_task: str) -> list[str]:
            """One task or list, or else the items of a list."""
            tasks = [*named, *(f"{get_task}({each})" for each in looked_up)]
            many = [*lists, *(f"{get_task}({style.string(each)}).upstream_list" for each in above)]
            return [*tasks, *("*" * (len(tasks + many) > 1) + each for each in many)]

        if ids == looked_up and (dag or not (ids or above)):
            items = parents(f"{dag}.get_task")
            line = f"{items[0] if len(items) == 1 else f'[{_commas(items)}]'} >> {operator}({_commas(arguments)})"
            if column + len(line) <= WIDTH:
                yield line
                return
        word = re.sub(r"\W|^(?=\d)", "_", new.task_id, flags=re.ASCII)
        name = style.new_name(word, f"{word}_leaf")
        get_task = f"{dag or f'{name}.dag'}.get_task"
        yield style.wrapped(f"{name} = {operator}(", arguments, ")", column)
        if len(items := parents(get_task)) == 1:
            yield f"{items[0]} >> {name}"
        elif items:
            yield style.wrapped("[", items, f"] >> {name}", column)
        if ids != looked_up:
            yield style.wrapped(f"for {self._loop_variable} in [", ids, "]:", column)
            yield f"{style.indent}{get_task}({self._loop_variable}) >> {name}"

    def _import(self, name: str) -> Insert:
        """In sorted order among Airflow's, of the imports that come before the DAG."""
        module = empty_module(self._spec)
        code = f"from {module} import EmptyOperator" + f" as {name}" * (name != "EmptyOperator")
        earlier = [each for each in self._syntax.tree.body if end(each) < start(self._end.last)]
        imports = [each for each in earlier if isinstance(each, ast.Import | ast.ImportFrom)]
        airflows = [each for each in imports if _module(each).partition(".")[0] == "airflow"]
        if later := [each for each in airflows if isinstance(each, ast.ImportFrom) and _module(each) > module]:
            return Insert(code, next(each for each in earlier if end(each)[0] >= later[0].lineno), before=True)
        if not earlier:
            return Insert(code, self._syntax.tree.body[0], before=True)
        return Insert(code, (airflows or imports or earlier[:1])[-1])


def _module(statement: ast.Import | ast.ImportFrom) -> str:
    return statement.names[0].name if isinstance(statement, ast.Import) else statement.module or ""


def _commas(items: Sequence[str]) -> str:
    return ", ".join(items)
