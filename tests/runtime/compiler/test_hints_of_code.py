"""The hints that come from Python code. Each table gives, for each set of hints, the tasks that must get just that."""

import textwrap
import zipfile

import pytest

PROJECT = {
    "guards.py": """
        from airflow.exceptions import AirflowSkipException
        from airflow.sdk.exceptions import AirflowSkipException as Skip
        import functools, sys
        import not_installed
        class NoData(Skip): ...
        Alias = NoData
        def skip(*given):
            raise AirflowSkipException("nothing new")
        def calm(*given):
            return 1
        def fail(*given):
            print("failing")
            raise ValueError
        def ping(): pong()
        def pong(): ping(), skip()
        def default(then=skip): then()
        def guarded(function):
            @functools.wraps(function)
            def wrapper(*given):
                skip()
                return function(*given)
            return wrapper
        def logged(function):
            @functools.wraps(function)
            def wrapper(*given):
                return function(*given)
            return wrapper
        def swallowed(function):
            @functools.wraps(function)
            def wrapper(*given):
                try:
                    return function(*given)
                except Exception:
                    pass
            return wrapper
        @guarded
        def decorated(): ...
        @swallowed
        def fail_quietly(): raise ValueError
        def fail_lazily():
            yield
            raise ValueError
        async def fail_later(): raise ValueError
        def replaced(): raise ValueError
        def replace():
            global replaced
            replaced = calm
        @functools.cache
        def cached(): skip()
        def missing(): not_installed.go()
        class Base:
            def check(self): self.__private()
            def __private(self): raise Alias
            def count(self): return 1
        class Feed(Base):
            @property
            def rows(self): skip()
        class Gate:
            def __enter__(self): skip()
        TABLE = {"a": [skip]}
        later = functools.partial(skip, 1)
        feed = Feed()
        if __name__ == "__main__":
            skip()
    """,
    "pack/__init__.py": "from .inner.deep import skip as exported\nfrom .starred import *",
    "pack/starred.py": "from guards import skip as by_star, calm as calm_by_star",
    "pack/inner/deep.py": "def skip():\n    from ..starred import by_star\n    by_star()",
    "registry.py": "HANDLERS = {}\ndef register(function):\n    HANDLERS[function.__name__] = function",
    "handlers.py": "import guards, registry\n@registry.register\ndef one(): guards.skip()",
    "dispatch.py": """
        import functools, guards
        def calm(): ...
        @functools.singledispatch
        def handle(x): ...
        @handle.register
        def _(x: int): guards.skip()
    """,
    "at_import.py": "import guards\nguards.skip()",
    "broken.py": "def (",
    "windows.py": "\ufeffimport guards\r\ndef skip():\r\n    guards.skip()\r\n",
}
# Each is tried with `guards` imported in the task, and imported by the DAG file.
USES = {
    "skip never": ["guards.skip()", "raise guards.NoData", "raise guards.Alias()"],
    "skip": [
        "if x: guards.skip()",
        "guards.ping()",
        "guards.default()",
        "guards.decorated()",
        "guards.cached()",
        "guards.later()",
        "guards.TABLE[x][0]()",
        "guards.Feed().check()",
        "guards.feed.check()",
        "print(guards.Feed().rows)",
        "with guards.Gate(): pass",
        "list(map(guards.skip, x))",
        "getattr(guards, 'skip')()",
        "module = guards\nmodule.skip()",
        "def inner(): guards.skip()\ninner()",
        "[guards for guards in x], guards.skip()",
    ],
    "": [
        "guards.calm()",
        "guards.Feed().count()",
        "guards.feed.count()",
        "x.count()",
        "try: guards.calm()\nexcept guards.Skip: raise",
        "try: guards.calm()\nexcept (guards.Skip, OSError) as error: raise error",
        "isinstance(x, guards.NoData)",
    ],
    "never raise": ["guards.fail()", "return guards.fail()", "print(x)\ny = guards.fail()"],
    "raise": [
        "if x: guards.fail()",
        "guards.fail_quietly()",
        "guards.fail_lazily()",
        "guards.fail_later()",
        "guards.replace(), print()\nguards.replaced()",
    ],
    "doubt raise": ["guards.missing()", "getattr(guards, x)()", "f = getattr(guards.feed, x)\nf()"],
}
BODIES = {
    "skip": [
        "from guards import skip as other\nif x: other()",
        "import guards as other\nif x: other.skip()",
        "from pack import exported\nif x: exported()",
        "from pack import by_star\nif x: by_star()",
        "import pack.inner.deep\nif x: pack.inner.deep.skip()",
        "from pack.inner import deep\nif x: deep.skip()",
        "import airflow.exceptions\nmodule = airflow.exceptions\nif x: raise module.AirflowSkipException",
        "import windows\nif x: windows.skip()",
        "import at_import",
        "from dispatch import handle\nhandle(x)",
        "import handlers, registry\nregistry.HANDLERS[x]()",
        "import importlib\nimportlib.import_module('guards').skip()",
        "from airflow.utils.module_loading import import_string\nimport_string('guards.skip')()",
        "import airflow.exceptions\nif x: raise airflow.exceptions.AirflowSkipException",
        "from airflow.sdk import BaseSensorOperator\nBaseSensorOperator(task_id='s', soft_fail=True).execute(x)",
    ],
    "": [
        "from airflow.exceptions import AirflowSkipException",
        "from pack import calm_by_star\ncalm_by_star()",
        "import shutil\nshutil.rmtree(x)",
        "import pandas, boto3\npandas.read_csv(x).to_parquet(boto3.client('s3'))",
        "import requests\ngetattr(requests, x)('url')",
        "import typer\ntyper.echo(x)",
        "print(getattr(x, x.name))",
        "from airflow.sdk import Variable\nVariable.get(x)",
        "from airflow.providers.http.hooks.http import HttpHook\nHttpHook().run()",
        "from airflow.providers.postgres.hooks.postgres import PostgresHook\nPostgresHook().run(x)",
        "import pickle\npickle.loads(x).predict()",
        "import sys\nsys.exit(0)",
    ],
    "doubt raise": [
        "import not_installed\nnot_installed.go()",
        "from guards import absent\nabsent()",
        "from dispatch import calm\ncalm()",
        "import handlers",
        "from broken import go\ngo()",
        "from airflow.providers.acme.hooks import Hook\nHook().run()",
        "import importlib\nimportlib.import_module(x).go()",
        "from airflow.utils.module_loading import import_string\nimport_string(x)()",
        "eval(x)",
        "from airflow import exceptions\nmodule = exceptions\nprint(getattr(module, x))",
        "exec(x)",
        "globals()[x]()",
        "import sys\nsys.modules[x].go()",
        "import pickle\npickle.loads(x)()",
        "x.xcom_pull('a')()",
        "import guards\nprint(getattr(guards.Feed(), x))",
        "eval(x)\nraise ValueError",
    ],
    "never raise": [
        "raise RuntimeError('a task failed')",
        "from airflow.sdk.exceptions import AirflowException\nprint(x)\nraise AirflowException('failed')",
        "if x: raise ValueError\nelse: raise KeyError",
        "for each in x: print(each)\nraise ValueError",
        "try: print(x)\nfinally: raise ValueError",
        "try: raise ValueError\nexcept ValueError: raise",
        "import sys\nsys.exit(1)",
        "raise SystemExit('failed')",
        "assert False, 'a task failed'",
    ],
    "raise": [
        "assert x",
        "assert 'a text'",
        "if x: return\nraise ValueError",
        "for each in x: raise ValueError",
        "try: raise ValueError\nexcept ValueError: pass",
        "try: raise ValueError\nfinally: return",
        "from contextlib import suppress\nwith suppress(ValueError): raise ValueError",
        "yield\nraise ValueError",
        "import sys\nsys.exit(x)",
        "import os\nos._exit(0)\nraise ValueError",
        "x.defer(trigger=x, method_name='execute_complete')\nraise ValueError",
        "from airflow.sdk.exceptions import DownstreamTasksSkipped as Done\nif x: raise Done(tasks=[])\nraise OSError",
        "from guards import fail\nif x: fail = print\nfail()",
    ],
}


def hints_of(task):
    flags = {
        "skip": task.can_skip,
        "declared": task.skip_is_declared,
        "doubt": task.unfollowed,
        "never": task.never_succeeds,
        "raise": task.can_raise,
    }
    return " ".join(name for name, holds in flags.items() if holds)


def check(tasks, cases):
    differing = {case: task for case, task in tasks.items() if hints_of(task) != cases[case]}
    if lines := [
        f"{case!r}: {hints_of(task)!r}, {task.can_skip or task.unfollowed}" for case, task in differing.items()
    ]:
        pytest.fail("\n".join(["These have other hints than their table gives:", *lines]), pytrace=False)


def by_case(table):
    return {case: hints for hints, cases in table.items() for case in cases}


def write_project(compiler):
    for name, source in PROJECT.items():
        compiler.write(f"dags/{name}", source)


def hints_of_bodies(compiler, bodies, first="", head="", **options):
    functions = [f"def f{n}(x=0):\n{textwrap.indent(first + body, ' ')}" for n, body in enumerate(bodies)]
    made = [f" task(f{n})()" for n in range(len(bodies))]
    tasks = compiler.spec("\n".join([head, *functions, "with DAG('d'):", *made]), **options).about.tasks
    return {body: tasks[f"f{n}"] for n, body in enumerate(bodies)}


def hints_of_operators(compiler, head, made):
    lines = [f" {each.replace('ID', f'task_id={str(n)!r}')}" for n, each in enumerate(made)]
    start = "with DAG('d', user_defined_macros=globals().get('MACROS')):\n rows = task(lambda: [], task_id='rows')()"
    tasks = compiler.spec("\n".join([textwrap.dedent(head), start, *lines])).about.tasks
    return {each: tasks[str(n)] for n, each in enumerate(made)}


# Loads `guards` without the package that it lacks, and leaves that package missing.
LOADS = "import sys; sys.modules['not_installed'] = type(sys)('x'); import guards; del sys.modules['not_installed']"


def test_a_helper_is_followed_alike_wherever_it_is_imported(compiler):
    write_project(compiler)
    cases, look = by_case(USES), "import sys; answer = 'guards' in sys.modules"
    lazy = hints_of_bodies(compiler, cases, "import guards\n", "pass", then=look)
    assert compiler.answer is False
    check(lazy, cases)
    assert lazy["guards.skip()"].can_skip == "its code can raise AirflowSkipException, in guards.py:8"
    assert (
        lazy["guards.missing()"].unfollowed
        == "its code uses `not_installed.go`, which cannot be found, in guards.py:50"
    )
    assert hints_of_bodies(compiler, cases, "import guards\n", LOADS) == lazy

    del cases["guards.missing()"]
    eager = hints_of_bodies(compiler, cases, head=LOADS)
    check(eager, cases)


def test_the_hints_of_a_function(compiler):
    write_project(compiler)
    cases = by_case(BODIES)
    check(hints_of_bodies(compiler, cases), cases)


OPERATORS_HEAD = f"""
    {LOADS}
    import collections, dataclasses, functools, pydantic, types, registry
    from airflow.sdk.exceptions import TaskDeferred
    from airflow.providers.common.sql.operators.sql import SQLExecuteQueryOperator, SQLInsertRowsOperator
    from airflow.providers.http.sensors.http import HttpSensor
    from airflow.providers.standard.operators.python import PythonOperator as Python
    from airflow.providers.standard.operators.trigger_dagrun import TriggerDagRunOperator
    from airflow.providers.standard.sensors.external_task import ExternalTaskSensor
    from airflow.sdk import BaseHook, BaseSensorOperator
    from airflow.triggers.base import BaseTrigger, TaskSkippedEvent
    from guards import calm, fail, skip
    MACROS = dict(needed=skip, today=calm)
    registry.register(skip)
    def from_registry():
        from registry import HANDLERS
        HANDLERS["skip"]()
    def call(x=calm): x()
    def close_over(function): return lambda: print(function())
    def method(x): x.check()
    exec("def sourceless(): ...")
    @dataclasses.dataclass
    class Batch:
        def verify(self): skip()
    def make(): return Batch()
    class Model(pydantic.BaseModel):
        def confirm(self): skip()
    def make_model(): return Model()
    Row = collections.namedtuple("Row", "a")
    class Defers(TriggerDagRunOperator):
        def execute(self, context):
            super().execute(context)
            raise ValueError
    class Pause(TaskDeferred): ...
    def pauses(x=0):
        if x: raise Pause(trigger=x, method_name="resume")
        raise ValueError
    class Hook(BaseHook):
        def wait(self): skip()
        def run(self): ...
    class Trigger(BaseTrigger):
        async def run(self): yield TaskSkippedEvent()
    class Mine(BaseOperator):
        def __init__(self, lenient=False, **options):
            super().__init__(**options)
            if lenient is None: raise ValueError
            self.lenient = lenient
        def guard(self): skip()
        def give_up(self): raise ValueError
        def execute(self, context):
            if self.lenient: raise guards.Skip
    def mine(execute, base=Mine): return type("Made", (base,), dict(execute=execute))
    class Fails(BaseOperator):
        def execute(self, context):
            self.log.error("failed")
            raise ValueError
    class Extends(mine(lambda self, context: self.guard())):
        def execute(self, context): super().execute(context)
    class Delegates(Mine):
        def execute(self, context): super().guard()
    class Relents(Mine):
        def pre_execute(self, context): self.lenient = True
    class Swallows(Python):
        def execute_callable(self): ...
    class Sensor(BaseSensorOperator):
        def poke(self, context):
            if self.soft_fail: raise guards.Skip
    class EmptyFails(EmptyOperator):
        def execute(self, context): raise ValueError
    def swap(context): context["task"].python_callable = calm
"""
OPERATORS = {
    "skip": [
        "task(guards.guarded(method), ID).expand_kwargs([{}])",
        "task(close_over(skip), ID)()",
        "task(from_registry, ID)()",
        "task(call, ID)(skip)",
        "task(call, ID)([[{'a': [skip if n == 150 else n]}] for n in range(200)])",
        "task(call, ID).expand(x=[calm, skip])",
        "task(calm, ID)(rows.map(calm).map(skip))",
        "task(lambda x: 1, ID).expand(x=rows.zip(rows.map(skip)))",
        "task_group(group_id='g', prefix_group_id=False)(lambda x: task(calm, ID)(x)).expand(x=rows.map(skip))",
        "task(calm, ID)('{{ needed() }}')",
        "task(calm, ID, pre_execute=skip)()",
        "task(calm, ID, post_execute=skip)()",
        "task.virtualenv(guards.ping, ID)()",
        "task.sensor(skip, ID)()",
        "Python(ID, python_callable=functools.partial(call, skip))",
        "Python(ID, python_callable=guards.feed.check)",
        "Python(ID, python_callable=method, op_kwargs={'x': guards.Feed()})",
        "Python(ID, python_callable=method, op_args=[types.SimpleNamespace(check=skip)])",
        "Python.partial(ID, python_callable=guards.ping).expand(op_args=[[]])",
        "HttpSensor(ID, endpoint='e', response_check=skip)",
        "Mine(ID, lenient=True)",
        "Relents(ID)",
        "Extends(ID)",
        "Delegates(ID)",
        "mine(lambda self, context: Hook().wait())(ID)",
        "mine(lambda self, context: self.defer(trigger=Trigger(), method_name='execute'))(ID)",
        "mine(lambda self, context: self.defer(trigger=None, method_name='guard'))(ID)",
    ],
    "skip declared": [
        "task.run_if(calm)(task(calm, ID))()",
        "Sensor(ID, soft_fail=True)",
        "Sensor(ID, never_fail=True)",
        "Sensor.partial(ID).expand(soft_fail=[False, True])",
        "task.virtualenv(calm, ID, skip_on_exit_code=0)()",
        "ExternalTaskSensor(ID, external_dag_id='e', external_task_id='t', skipped_states=['skipped'])",
        "TriggerDagRunOperator(ID, trigger_dag_id='e', skip_when_already_exists=True)",
        "SQLInsertRowsOperator(ID, table_name='t', rows=rows)",
    ],
    "": [
        "task(calm, ID, on_failure_callback=skip, on_execute_callback=skip)()",
        "task(calm, ID)('{{ today() }}')",
        "task(calm, ID)(task(skip, task_id='above')())",
        "task(call, ID)()",
        "task(lambda soft_fail: 1, ID).expand(soft_fail=[True])",
        "task.virtualenv(guards.missing, ID)()",
        "Mine(ID)",
        "task(lambda: Row(1), ID)()",
        "task(calm, ID)('{{ macros.datetime.now() }}')",
        "Sensor(ID)",
        "mine(lambda self, context: Hook().run())(ID)",
        "mine(lambda self, context: 1, Extends)(ID)",
        "EmptyFails(ID)",
        "HttpSensor(ID, endpoint='e')",
        "HttpSensor.partial(ID).expand(endpoint=['e'])",
        "SQLExecuteQueryOperator(ID, sql='select 1')",
        "ExternalTaskSensor(ID, external_dag_id='e')",
        "TriggerDagRunOperator(ID, trigger_dag_id='e')",
    ],
    "doubt raise": [
        "Python(ID, python_callable=sourceless)",
        "task(call, ID)(rows)",
        "task(guards.logged(call), ID)(rows)",
        "task(call, ID)(functools.partial(eval, 'x'))",
        "task(calm, ID)('{{ macros.absent.go() }}')",
        "task(lambda x: x.confirm(), ID)(task(make_model)())",
        "task(lambda x: x.verify(), ID)(task(make)())",
        "HttpSensor.partial(ID).expand_kwargs(rows)",
    ],
    "never raise": [
        "Python(ID, python_callable=fail, retries=2)",
        "task(guards.logged(fail), ID)()",
        "task.virtualenv(fail, ID)()",
        "Python(ID, python_callable=functools.partial(fail, 1))",
        "Python(ID, python_callable=types.MethodType(fail, 1))",
        "Fails(ID)",
        "mine(lambda self, context: self.give_up())(ID)",
    ],
    "skip declared never raise": ["task.skip_if(calm)(task(fail, ID))()"],
    "raise": [
        "task(guards.swallowed(fail), ID)()",
        "task(fail, ID, pre_execute=swap)()",
        "task(fail, ID, on_execute_callback=swap)()",
        "task.sensor(fail, ID)()",
        "Python(ID, python_callable=functools.partial(calm, fail))",
        "task(pauses, ID)()",
        "Defers(ID, trigger_dag_id='e')",
        "Swallows(ID, python_callable=fail)",
        "setattr(Fails(ID), 'execute', calm)",
    ],
}


def test_the_hints_of_an_operator(compiler):
    write_project(compiler)
    cases = by_case(OPERATORS)
    check(hints_of_operators(compiler, OPERATORS_HEAD, cases), cases)


SKIPPING = """
    from airflow.providers.standard.operators.python import BranchPythonOperator, ShortCircuitOperator
    from airflow.sdk import SkipMixin
    from airflow.sdk.exceptions import DownstreamTasksSkipped
    class Enough(DownstreamTasksSkipped): ...
    class Raises(BaseOperator):
        def execute(self, context): raise Enough(tasks=["a"])
    def raises(x=0):
        from airflow.sdk.exceptions import DownstreamTasksSkipped as Done
        raise Done(tasks=["a"])
    def mixin(ti, task): SkipMixin().skip(ti, task.downstream_list)
    def unbound(ti, task):
        from airflow.sdk import SkipMixin
        SkipMixin.skip(task, ti, task.downstream_list)
    def wraps(**context): ShortCircuitOperator(task_id="x", python_callable=bool).execute(context)
    def lazily(**context):
        from gates import Gate
        Gate(task_id="x").execute(context)
    def borrows(ti, dag): dag.get_task("other").skip_all_except(ti, None)
    def queries(cursor): cursor.execute(branch.task_id).skip(5)
    with DAG("d"):
        branch = BranchPythonOperator(task_id="branch", python_callable=lambda: None)
        Raises(task_id="yes_class")
        for function in (raises, mixin, unbound, wraps, lazily, borrows):
            task(function, task_id=f"yes_{function.__name__}")()
        task.branch(raises, task_id="yes_branch")()
        task(raises, task_id="yes_mapped").expand(x=[1])
        task(wraps, task_id="mapped_mixin").expand(x=[1])
        task(queries)(None)
        task(lambda: 1, task_id="calm", on_success_callback=raises)()
"""


def test_a_task_whose_code_can_skip_others_is_a_skipper(compiler):
    compiler.write("dags/gates.py", "import airflow.sdk\nclass Gate(airflow.sdk.BaseBranchOperator): ...")
    compiler(
        SKIPPING,
        then="""
        from verdag.extractor.hints import Hints
        hints = Hints(loaded.places)
        answer = {task.task_id: hints.branch(task) for task in loaded.dags["d"].tasks}
        """,
    )
    others = {"branch": "branch", "mapped_mixin": None, "queries": None, "calm": None}
    assert compiler.answer == {name: "skip" for name in compiler.answer if name.startswith("yes_")} | others


LIBRARIES = {
    "team/__init__.py": "from team.guards import need, plain",
    "team/errors.py": "from airflow.sdk.exceptions import AirflowSkipException\nclass Empty(AirflowSkipException): ...",
    "team/guards.py": "from .errors import Empty\ndef need(): raise Empty\ndef plain(): raise ValueError(eval('1'))",
    "team/operators.py": """
        from airflow.sdk import BaseOperator
        from team.errors import Empty
        class Always(BaseOperator):
            def execute(self, context): raise Empty
        class Optional(BaseOperator):
            def __init__(self, if_empty=False, skip_on_exit_code=None, **options):
                super().__init__(**options)
                self.if_empty, self.skip_on_exit_code = if_empty, skip_on_exit_code
            def execute(self, context):
                if self.if_empty and context: raise Empty
                if context not in self.skip_on_exit_code: print()
                else: raise Empty
    """,
    "above_team.py": "import team\ndef need(): team.need()",
    "closed.pyc": "",
    "closed-1.dist-info/METADATA": "Name: closed\nRequires-Dist: apache-airflow>=3",
    "closed-1.dist-info/RECORD": "closed.pyc,,",
    "unrelated.pyc": "",
}
OF_LIBRARIES = {
    "skip": ["task(lambda: team.need(), ID)()", "task(indirect, ID)()"],
    "skip declared": ["Always(ID)", "Optional(ID, if_empty=True)", "Optional(ID, skip_on_exit_code=3)"],
    "": ["task(lambda: team.plain(), ID)()", "Optional(ID)", "task(unrelated, ID)()"],
    "doubt raise": ["task(closed, ID)()"],
}


def test_an_installed_library_is_read_if_it_uses_airflow(compiler):
    for name, source in LIBRARIES.items():
        compiler.write(f"site-packages/{name}", source)
    head = f"""
        import sys; sys.path.append({str(compiler.folder / "site-packages")!r})
        import team
        from team.operators import Always, Optional
        def indirect(): import above_team; above_team.need()
        def closed(): import closed; closed.go()
        def unrelated(): import unrelated; unrelated.go()
    """
    cases = by_case(OF_LIBRARIES)
    check(hints_of_operators(compiler, head, cases), cases)


LOCK_FILES = {
    "poetry.lock": """
        package = [
            {name = "Public-Client", dependencies = {httpx = "*"}},
            {name = "above", dependencies = {plugin = "*"}},
            {name = "plugin", dependencies = {apache-airflow = "*"}},
            {name = "private", source = {type = "git"}},
        ]
    """,
    "uv.lock": """
        package = [
            {name = "public-client", source = {registry = "https://pypi.org/simple"}},
            {name = "above", source = {registry = "https://pypi.org/simple"}, dependencies = [{name = "private"}]},
            {name = "private", source = {registry = "https://packages.example"}},
        ]
    """,
}


@pytest.mark.parametrize("name", LOCK_FILES)
def test_a_lock_file_shows_that_a_missing_package_cannot_skip(compiler, name):
    compiler.write(name, LOCK_FILES[name])
    packages = {"public_client": "", "above": "doubt raise", "private": "doubt raise", "unlisted": "doubt raise"}
    cases = {f"import {package}\n{package}.go()": hints for package, hints in packages.items()}
    check(hints_of_bodies(compiler, cases), cases)


def test_a_module_in_an_archive_is_followed(compiler):
    with zipfile.ZipFile(archive := compiler.folder / "helpers.zip", "w") as packed:
        packed.writestr("zipped/__init__.py", "")
        packed.writestr("zipped/guard.py", "from airflow.exceptions import *\ndef go(): raise AirflowSkipException")
    cases = {"from zipped.guard import go\nif x: go()": "skip"}
    check(hints_of_bodies(compiler, cases, head=f"import sys; sys.path.append({str(archive)!r})"), cases)


@pytest.mark.parametrize("head", ["", "import chain"])
def test_a_chain_of_calls_may_be_deeper_than_pythons_stack(compiler, head):
    write_project(compiler)
    calls = [f"def f{n}(): f{n + 1}()" for n in range(3000)]
    compiler.write("dags/chain.py", "\n".join([*calls, "def f3000(): from guards import skip; skip()"]))
    [task] = hints_of_bodies(compiler, ["chain.f0()"], "" if head else "import chain\n", head).values()
    assert task.can_skip.endswith("guards.py:8")


def test_the_table_of_switches_covers_the_standard_provider(compiler):
    """Its source is not read at each compile, so every skip in it has to be behind a switch."""
    compiler(
        "DAG('d')",
        then="""
        import ast, pathlib
        import airflow.providers.common.compat as compat, airflow.providers.standard as standard, airflow.sdk.bases
        from airflow.sdk.definitions.retry_policy import RetryAction
        from verdag.extractor.hints import mentions, switches
        answer = {"unswitched": [], "skips": 0, "retry": sorted(each.name for each in RetryAction)}
        for package in (standard, compat, airflow.sdk.bases):
            for file in pathlib.Path(package.__path__[0]).rglob("*.py"):
                if "example_dags" in file.parts or "Skip" not in (text := file.read_text()):
                    continue
                for node in ast.walk(ast.parse(text)):
                    for use in mentions.mentions_of([node]).uses if isinstance(node, ast.FunctionDef) else ():
                        if use.path[-1] in ("AirflowSkipException", "TaskSkippedEvent"):
                            answer["skips"] += 1
                            if not switches.is_behind_a_switch(use.conditions, node.name):
                                answer["unswitched"].append(f"{file.name} {node.name}")
        """,
    )
    assert compiler.answer["skips"] > 15
    # That one answers its trigger's "skipped", which needs `skipped_states`.
    assert compiler.answer["unswitched"] == ["external_task.py execute_complete"]
    # So no retry policy can make a task that raises skip or succeed.
    assert set(compiler.answer["retry"]) - {"RESCHEDULE"} == {"DEFAULT", "FAIL", "RETRY"}
