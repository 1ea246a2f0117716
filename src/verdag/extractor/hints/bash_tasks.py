"""The commands that a BashOperator or a `@task.bash` may run."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import PurePath

from ..airflow_names import MappedOperator
from ..sources import OUR_MODULES
from ..values import Operator, argument, class_of, is_mapped, is_standard
from . import signs, switches
from .bash import Bash, Endings
from .commands import always_fails
from .names import Names
from .reach import Found, Reach
from .shell import COMPUTED, without_jinja
from .stand_ins import MADE_UP_TEXT
from .syntax import content
from .task_code import own_method
from .values_of import function_of, results_of


class BashTasks:
    def __init__(self, names: Names, reach: Reach, bash: Bash) -> None:
        self._names, self._reach, self._bash = names, reach, bash

    def endings(self, task: Operator, code: Found) -> Endings:
        """`code` is the task's Python code, which may build the command or replace it."""
        found, kind = Endings(), class_of(task)
        if not is_standard(kind, "BashOperator"):
            return found
        folder = argument(task, "cwd")
        folder = str(folder) if issubclass(type(folder), PurePath) else folder
        folder = without_jinja(str.__str__(folder)) if issubclass(type(folder), str) else None
        commands, environment = list(self._commands(task)), argument(task, "env") or {}
        # `BASH_ENV` names a file that is run first.
        is_plain = type(environment) is dict and not any("BASH" in str(name) for name in environment)
        found.always_fails = bool(commands) and is_plain and all(map(always_fails, commands))
        sets_path = type(environment) is not dict or "PATH" in environment
        for command in commands:
            found.add(self._bash.endings(command, folder, sets_path=sets_path))
        if self._reach.has(code, signs.SAYS_EXIT_99):
            found.add(Endings(skip="its command can exit with 99"))
        execute = own_method(kind, "execute")
        is_unread = execute and not function_of(self._names, execute) and not kind.__module__.startswith(OUR_MODULES)
        if is_unread or self._reach.has(code, signs.SETS_ANYTHING, signs.sets("bash_command")):
            found.add(Endings(doubt="its command is computed when it runs"))
        if switches.skips_on_99(task):
            return found
        return Endings(None, None, found.can_fail or bool(found.doubt or found.skip), found.always_fails)

    def _commands(self, task: Operator) -> Iterator[str]:
        if (function := argument(task, "python_callable")) is not None:
            found = function_of(self._names, function)
            # Any result that is not a text fails the task.
            given = sorted(each for each in results_of(self._names, *found) if type(each) is str) if found else [None]
        elif isinstance(task, MappedOperator) and argument(task, "bash_command") is None:
            given = list(switches.expanded(task, "bash_command")) or [None]
        else:
            given = [argument(task, "bash_command")]
        is_template = "bash_command" in class_of(task).template_fields
        for command in given:
            if not issubclass(type(command), str) or (is_mapped(task) and own_method(class_of(task), "__init__")):
                yield COMPUTED
            else:
                command = MADE_UP_TEXT.sub(COMPUTED, str.__str__(command))
                yield without_jinja(self._loaded(task, command)) if is_template else command

    def _loaded(self, task: Operator, command: str) -> str:
        """Airflow reads a command that ends in `.sh` from that file. For most tasks it has done so by now."""
        if not task.dag or not command.endswith(tuple(task.template_ext)) or "\n" in command:
            return command
        for folder in (task.dag.folder, *(task.dag.template_searchpath or ())):
            if (source := content(f"{folder}/{command}")) is not None:
                return source.decode("utf-8-sig", "replace")
        return command
