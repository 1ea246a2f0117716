"""Plans the code that adds verdict leaves, and its import."""

import ast
import re
from collections.abc import Iterator, Sequence

from verdag.core.model.compiled import StandIn
from verdag.core.model.spec import DagSpec
from verdag.prover.edits import VERDICT_RULE, NewLeaf
from verdag.prover.patching import leaf
from verdag.prover.patching.dag_block import Definition, End, end_of
from verdag.prover.patching.plan import Change, HoldResult, Insert
from verdag.prover.patching.source_file import CannotPatch
from verdag.prover.patching.style import WIDTH, Style
from verdag.prover.patching.syntax import Syntax, end, start
from verdag.prover.patching.task_calls import call_of, is_named, variable_of

_EMPTY_MODULES = leaf.EMPTY_MODULE, "airflow.operators.empty"
# What a stand-in holds when its name suggests a stage, a date, a zone or a version, and it does not say "stand_in".
_GUESSED = re.compile(r"(?<![a-z])(prod(uction)?|prd|dev(elopment)?|staging|local|utc|2024.01.01|1.0.0)(?![a-z])", re.I)
_MOST_LOOKUPS = 2  # more read better as a loop


class Leaves:
    def __init__(
        self,
        syntax: Syntax,
        style: Style,
        spec: DagSpec,
        file: str,
        definition: Definition,
        stand_ins: Sequence[StandIn],
    ) -> None:
        self._stand_ins = stand_ins
        self._syntax, self._style, self._spec, self._file = syntax, style, spec, file
        self._end: End = end_of(syntax, definition)
        self._column = syntax.block(self._end.last)[0].col_offset * (4 if style.indent == "\t" else 1)
        self._loop_variable = style.new_name("task_id", "upstream_id")

    def changes(self, leaves: Sequence[NewLeaf]) -> Iterator[Change]:
        if leaf.would_prolong_the_schedule(self._spec):
            raise CannotPatch("every task has an `end_date`, and a leaf without one would keep the DAG scheduled")
        style, last = self._style, self._end.last
        operator = style.import_of(lambda origin: origin.removesuffix(".EmptyOperator") in _EMPTY_MODULES, last)
        if not operator:
            operator = style.new_name("EmptyOperator", "AirflowEmptyOperator")
            yield self._import(operator)
        elif self._syntax.origin(self._syntax.bindings[operator][0]) in _EMPTY_MODULES:
            operator += ".EmptyOperator"
        code = "\n".join(line for each in leaves for line in self._statements(each, operator))
        if isinstance(last, ast.Return):
            if any(isinstance(each, ast.Call) for each in ast.walk(last)):  # it may make tasks
                yield HoldResult(last, style.new_name("result", "dag_result"))
            yield Insert(code, last, before=True)
        else:
            yield Insert(code, last, blank_lines=int("\n" in code or not isinstance(last, ast.Expr)))

    def _statements(self, new: NewLeaf, operator: str) -> Iterator[str]:
        style, column, (last, dag, is_current) = self._style, self._column, self._end
        arguments = [f"task_id={style.string(new.task_id)}", f"trigger_rule={style.rule(VERDICT_RULE, last)}"]
        arguments += [*leaf.overrides(self._spec), *[f"dag={dag}"] * (not is_current)]
        variables = {parent: self._variable(parent) for parent in new.parents}
        ids = [style.string(parent) for parent, variable in variables.items() if not variable]
        named, looked_up = list(filter(None, variables.values())), ids if len(ids) <= _MOST_LOOKUPS else []
        if ids == looked_up and (dag or not ids):
            parents = [*named, *(f"{dag}.get_task({each})" for each in ids)]
            line = f"{parents[0] if len(parents) == 1 else f'[{_commas(parents)}]'} >> {operator}({_commas(arguments)})"
            if column + len(line) <= WIDTH:
                yield line
                return
        word = re.sub(r"\W|^(?=\d)", "_", new.task_id, flags=re.ASCII)
        name = style.new_name(word, f"{word}_leaf")
        get_task = f"{dag or f'{name}.dag'}.get_task"
        yield style.wrapped(f"{name} = {operator}(", arguments, ")", column)
        parents = [*named, *(f"{get_task}({each})" for each in looked_up)]
        if len(parents) == 1:
            yield f"{parents[0]} >> {name}"
        elif parents:
            yield style.wrapped("[", parents, f"] >> {name}", column)
        if ids != looked_up:
            yield style.wrapped(f"for {self._loop_variable} in [", ids, "]:", column)
            yield f"{style.indent}{get_task}({self._loop_variable}) >> {name}"

    def _variable(self, parent: str) -> str | None:
        self._check_it_exists(parent)
        made = call_of(self._syntax, self._spec, self._file, parent)
        variable = made and variable_of(self._syntax, made, self._end.last)
        if not variable and self._may_be_made_up(parent):
            raise CannotPatch(f"the id `{parent}` may come from a stand-in, and so differ where the DAG is deployed")
        return variable

    def _may_be_made_up(self, task_id: str) -> bool:
        constants = (each.value for each in self._syntax.nodes if isinstance(each, ast.Constant))
        if not self._stand_ins or task_id in constants:
            return False
        # The result of a missing function becomes a task that is named after that function.
        classpath = self._spec.about_task(task_id).classpath or ""
        is_call = any(each.kind == "operator" and each.name == classpath for each in self._stand_ins)
        if "stand_in" in task_id or (is_call and is_named(task_id, classpath.rpartition(".")[2])):
            return True
        has_guesses = any(each.could_change_graph and each.kind != "operator" for each in self._stand_ins)
        return has_guesses and bool(_GUESSED.search(task_id))

    def _check_it_exists(self, parent: str) -> None:
        syntax, last, about = self._syntax, self._end.last, self._spec.about_task(parent)
        if about.line is None:
            raise CannotPatch(f"`{parent}` is added after the file is imported")
        if about.file != self._file:
            return
        statements = (each for each in syntax.nodes if isinstance(each, ast.stmt))
        made = max((each for each in statements if each.lineno <= about.line <= end(each)[0]), key=start, default=last)
        if syntax.scope(made) is not syntax.scope(last):
            return
        if start(made) > end(last):
            raise CannotPatch(f"`{parent}` joins the DAG where the DAG has no name")
        conditions = {each for each in syntax.ancestors(made) if isinstance(each, ast.If | ast.Try | ast.Match)}
        if any(map(syntax.runs_in_order, conditions - set(syntax.ancestors(last)))):
            raise CannotPatch(
                f"`{parent}` is made under a condition, and where that is false the leaf would not import"
            )

    def _import(self, name: str) -> Insert:
        """In sorted order among Airflow's, of the imports that come before the DAG."""
        code = f"from {leaf.EMPTY_MODULE} import EmptyOperator" + f" as {name}" * (name != "EmptyOperator")
        earlier = [each for each in self._syntax.tree.body if end(each) < start(self._end.last)]
        imports = [each for each in earlier if isinstance(each, ast.Import | ast.ImportFrom)]
        airflows = [each for each in imports if _module(each).partition(".")[0] == "airflow"]
        if later := [
            each for each in airflows if isinstance(each, ast.ImportFrom) and _module(each) > leaf.EMPTY_MODULE
        ]:
            return Insert(code, later[0], before=True)
        if not earlier:
            return Insert(code, self._syntax.tree.body[0], before=True)
        return Insert(code, (airflows or imports or earlier[:1])[-1])


def _module(statement: ast.Import | ast.ImportFrom) -> str:
    return statement.names[0].name if isinstance(statement, ast.Import) else statement.module or ""


def _commas(items: Sequence[str]) -> str:
    return ", ".join(items)
