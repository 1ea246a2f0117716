"""Each hint of a task, from its arguments, its Python code and its Bash command."""

import functools
import re
import sys
from collections.abc import Iterator
from typing import Any, NamedTuple

from airflow.sdk import DAG, XComArg

from verdag.runtime.compiler.hints import choices, signs, switches
from verdag.runtime.compiler.hints.bash import Bash
from verdag.runtime.compiler.hints.bash_tasks import BashTasks
from verdag.runtime.compiler.hints.libraries import is_airflows
from verdag.runtime.compiler.hints.links import AsTask, Linker, Words
from verdag.runtime.compiler.hints.mentions import parameters
from verdag.runtime.compiler.hints.modules import globals_of
from verdag.runtime.compiler.hints.names import Names
from verdag.runtime.compiler.hints.raising import Raising
from verdag.runtime.compiler.hints.reach import Found, Reach, least
from verdag.runtime.compiler.hints.returns import Ids
from verdag.runtime.compiler.hints.signs import GatedSkip, Members, Sign
from verdag.runtime.compiler.hints.stand_ins import stand_in_name
from verdag.runtime.compiler.hints.task_code import (
    given_to,
    is_in_virtualenv,
    macros_in,
    own_method,
    runs_as_airflows,
    templated,
    texts_in,
)
from verdag.runtime.compiler.hints.values_of import function_of
from verdag.runtime.compiler.places import Places
from verdag.runtime.compiler.translate import needs_no_process
from verdag.runtime.compiler.values import Operator, argument, class_of

_QUOTED = re.compile(r"""["']([\w.-]+)\\?["']""")
_WHAT_RUNS = ("execute", "execute_callable", "python_callable", "bash_command", "skip_on_exit_code")


class CodeHints(NamedTuple):
    """The fields of `TaskAbout` that have these names."""

    can_skip: str | None = None
    skip_is_declared: bool = False
    unfollowed: str | None = None
    never_succeeds: bool = False
    can_raise: bool = False


class _Read(NamedTuple):
    start: list[object]
    found: Found
    texts: list[str]  # in its templated arguments
    given_results: set[str]  # the tasks whose results are its arguments


class Hints:
    def __init__(self, places: Places) -> None:
        self._names = Names(places)
        self._reach, self._raising = Reach(Linker(self._names)), Raising(self._names)
        self._bash = BashTasks(self._names, self._reach, Bash(self._names, self._reach, places.root))
        self._read_tasks: dict[int, _Read] = {}
        self._objects: dict[int, list[tuple[str, Sign, set[str]]]] = {}
        self._skips_by_member = functools.cache(lambda pending: self._reach.skips_by_member(Found(pending=pending)))
        self._is_providers = functools.cache(self._has_installed_base)
        self._missing_base = functools.cache(lambda kind: next(filter(None, map(stand_in_name, kind.__mro__)), None))

    def of_code(self, task: Operator) -> CodeHints:
        if needs_no_process(task):
            return CodeHints()
        read = self._read(task)
        declared = switches.declared_skip(task, is_providers=self._is_providers(class_of(task)))
        in_code = self._skip(task, read.found)
        command = self._bash.endings(task, read.found)
        if not declared and in_code and self._is_declared(task, in_code):
            declared = in_code.reason
        skip = declared or (in_code.reason if in_code else command.skip)
        doubt = next(self._doubts(task, read), command.doubt)
        return CodeHints(
            can_skip=skip,
            skip_is_declared=bool(declared),
            unfollowed=None if skip else doubt,
            never_succeeds=not doubt and self._never_succeeds(task, read),
            can_raise=bool(doubt) or command.can_fail or self._reach.has(read.found, signs.RAISES),
        )

    def results_taken(self, task: Operator) -> tuple[str, ...]:
        """Its parents that are its arguments, or that its code or its templates pull from by name."""
        if not task.upstream_task_ids:
            return ()
        read = self._read(task)
        taken = read.given_results.union(*(_QUOTED.findall(text) for text in read.texts if "xcom_pull" in text))
        if self._reach.has(read.found, "xcom_pull"):
            taken.update(name for name in task.upstream_task_ids if self._reach.has(read.found, signs.says(name)))
            taken.update(read.texts)
        return tuple(sorted(taken & task.upstream_task_ids))

    def choices(self, task: Operator) -> tuple[Ids, ...] | None:
        """A result with an unknown id fails the try, so it is no choice."""
        tasks = task.dag.task_dict if task.dag else {}
        valid = {ids for ids in self.branch_results(task) or () if all(each in tasks for each in ids)}
        return tuple(sorted(valid)) or None

    def branch_results(self, task: Operator) -> set[Ids] | None:
        results = choices.branch_results(self._names.syntax, task)
        if results is None:
            return None
        found = self._with_callback(task, self._read(task))
        return None if self._sets(found, *choices.STEERING) or self._reach.has(found, signs.MAY_END_WELL) else results

    def _has_installed_base(self, kind: type) -> bool:
        """Other than Python's and Airflow's own."""
        modules = (tuple(base.__module__.split(".")) for base in kind.__mro__)
        others = [name for name in modules if not is_airflows(name) and name[0] not in sys.stdlib_module_names]
        files = (globals_of(sys.modules.get(".".join(name))).get("__file__") for name in others)
        return not all(map(self._names.is_projects, files))

    def _read(self, task: Operator) -> _Read:
        if id(task) not in self._read_tasks:
            values = templated(task)
            texts, results = list(texts_in(values)), {each.task_id for each, _ in XComArg.iter_xcom_references(values)}
            macros, names = macros_in(task, texts)
            start = [AsTask(class_of(task), not task.is_mapped), *given_to(task).values(), *macros]
            start += [Words(frozenset(names))] if macros else []
            self._read_tasks[id(task)] = _Read(start, self._reach.of(start), texts, results)
        return self._read_tasks[id(task)]

    def _skip(self, task: Operator, found: Found) -> Sign | None:
        pending = self._reach.pending(found)
        gated = [each for each in pending if isinstance(each, GatedSkip)]
        others = {name for each in pending if gated and isinstance(each, Members) for name in each.classes}
        own = {base.__name__ for base in class_of(task).__mro__} - others if gated else set()
        possible = [each.sign for each in gated if each.owner not in own or not self._is_off(task, found, each.needs)]
        return least([found.skip, *possible])

    def _is_off(self, task: Operator, found: Found, needs: frozenset[str]) -> bool:
        values = {name: switches.fixed_value(task, name) for name in needs if not self._sets(found, name)}
        return any(type(value) in (bool, type(None), str, int, tuple, list) and not value for value in values.values())

    def _is_declared(self, task: Operator, sign: Sign) -> bool:
        if sign.rank != signs.IN_LIBRARY:
            return sign.rank == signs.DECLARED
        of_class = self._skip(task, self._reach.of([AsTask(class_of(task), not task.is_mapped)]))
        return of_class == sign

    def _doubts(self, task: Operator, read: _Read) -> Iterator[str]:
        kind, function, found = class_of(task), argument(task, "python_callable"), read.found
        if name := self._missing_base(kind) or stand_in_name(function):
            yield f"`{name}` is not installed"
        if is_in_virtualenv(kind):  # only an exit code leaves its process, and its packages are not these
            found = self._reach.of(each for each in read.start if each is not function)
        if found.doubt:
            yield found.doubt.reason
        if self._reach.has(found, signs.ANY_MEMBER):
            every = self._reach.with_every_member(found)
            if sign := self._skip(task, every) or every.doubt:
                yield f"its code takes an attribute by a computed name, and if so {sign.reason}"
        if switch := switches.may_be_given_a_switch(task):
            yield switch
        if self._calls_data(function, task, read):
            yield "its code calls a value that it is given when it runs"
        if getattr(task, "start_from_trigger", False) is True and own_method(kind, "execute"):
            yield "it starts from a trigger that is named in a text"
        takes_objects = read.given_results or self._reach.has(found, "xcom_pull", signs.TAKES_OBJECTS)
        for method, sign, below in self._skipping_objects(task.dag) if takes_objects and task.dag else ():
            if task.task_id in below and self._reach.has(found, method, signs.ANY_MEMBER):
                yield f"it may call `{method}` of an object that another task made, and if so {sign.reason}"

    def _calls_data(self, function: Any, task: Operator, read: _Read) -> bool:
        """Whether it calls a parameter that may come from the run, and not from the DAG file."""
        if not (found := function_of(self._names, function)):
            return False
        called = {getattr(each, "id", None) for each in found[1].mentions.called}
        if called.isdisjoint(parameters(found[0])):
            return False
        given = [function.__defaults__, function.__kwdefaults__, argument(task, "op_args"), argument(task, "op_kwargs")]
        return bool(read.given_results) or not (task.is_mapped or any(given))

    def _skipping_objects(self, dag: DAG) -> list[tuple[str, Sign, set[str]]]:
        """The methods that can skip, of the classes that tasks use and so may return, with the tasks below those."""
        if id(dag) not in self._objects:
            below: dict[tuple[str, Sign], set[str]] = {}
            for task in dag.tasks:
                for method in self._skips_by_member(self._read(task).found.pending).items():
                    _add_descendants(dag, task, below.setdefault(method, set()))
            self._objects[id(dag)] = [(*method, below[method]) for method in sorted(below)]
        return self._objects[id(dag)]

    def _never_succeeds(self, task: Operator, read: _Read) -> bool:
        kind = class_of(task)
        if execute := own_method(kind, "execute"):
            is_plain = not own_method(kind, "prepare_for_execution")
            raises = is_plain and self._raising.always(execute, kind)
        else:
            raises = runs_as_airflows(kind) and self._raising.always(argument(task, "python_callable"))
        if task.is_mapped and not execute and own_method(kind, "__init__"):  # it may yet choose what runs
            return False
        if not (raises or self._bash.always_fails(task)) or getattr(task, "start_from_trigger", False):
            return False
        found = self._with_callback(task, read)
        replaced = [name for name, value in getattr(task, "__dict__", {}).items() if callable(getattr(kind, name, 0))]
        is_changed = replaced or self._sets(found, *_WHAT_RUNS)
        return not (is_changed or found.doubt or self._reach.has(found, signs.MAY_END_WELL))

    def _with_callback(self, task: Operator, read: _Read) -> Found:
        """What `on_execute_callback` raises is only logged, but it can change the operator."""
        return self._reach.of([*read.start, task.on_execute_callback])

    def _sets(self, found: Found, *attributes: str) -> bool:
        return self._reach.has(found, signs.SETS_ANYTHING, *map(signs.sets, attributes))


def _add_descendants(dag: DAG, task: Operator, found: set[str]) -> None:
    waiting = [task]
    while waiting:
        new = waiting.pop().downstream_task_ids - found
        found |= new
        waiting += (dag.task_dict[name] for name in new)
