import pytest


def test_what_the_ui_shows(compiler):
    about = compiler.spec('''
        @dag(tags=["b", "a"], default_args={"owner": "data", "password": "hunter22"}, on_failure_callback=print,
             params={"rows": Param(5, "How many.", type="integer"), "needed": Param(type="string")})
        def nightly():
            """Loads the day."""
            first = EmptyOperator(task_id="first", task_display_name="Begin", params={"own": 1})
            with TaskGroup("outer", tooltip="All loads") as outer, TaskGroup("inner"):
                last = BashOperator(task_id="last", bash_command="true", on_retry_callback=print)
            first >> outer
            last >> Label("done") >> EmptyOperator(task_id="end")
        nightly()
    ''').about
    assert (about.doc_md, about.tags, about.owners) == ("Loads the day.", ("a", "b"), ("data",))
    assert about.callbacks == ("failure",)
    assert about.default_args == {"owner": "data", "password": "***"}
    assert about.params == {
        "rows": {"value": 5, "description": "How many.", "schema": {"type": "integer"}},
        "needed": {"description": None, "schema": {"type": "string"}},
    }
    assert [(name, group.parent_id) for name, group in about.groups.items()] == [
        ("outer", None),
        ("outer.inner", "outer"),
    ]
    assert (about.groups["outer"].tooltip, about.groups["outer"].upstream_task_ids) == ("All loads", ("first",))
    assert list(about.edge_labels.values()) == [{"end": "done"}]
    first, last = about.tasks["first"], about.tasks["outer.inner.last"]
    assert (first.display_name, list(first.params), last.params) == ("Begin", ["own"], {})
    assert (last.operator, last.label, last.group_id) == ("BashOperator", "last", "outer.inner")
    assert last.callbacks == ("retry",)


def test_each_task_is_placed_on_the_line_that_made_it(compiler):
    compiler.write(
        "dags/helpers.py",
        """
        from airflow.sdk import BaseOperator
        class Mine(BaseOperator):
            def __init__(self, **options):
                super().__init__(**options)
        def make():
            return Mine(task_id="made")
        """,
    )
    about = compiler.spec("""
        from helpers import Mine, make
        @task
        def step(x=0): ...
        with DAG("d"):
            Mine(task_id="mine")
            make()
            step()
            step.expand(x=[1])
    """).about
    assert (about.file, about.line) == ("pipeline.py", 5)
    assert {name: (task.file, task.line) for name, task in about.tasks.items()} == {
        "mine": ("pipeline.py", 6),
        "made": ("helpers.py", 6),
        "step": ("pipeline.py", 8),
        "step__1": ("pipeline.py", 9),
    }


def test_which_tasks_are_known_to_be_able_to_skip(compiler):
    compiler.write(
        "dags/guards.py",
        """
        from airflow.sdk.exceptions import AirflowSkipException as Skip
        class NoData(Skip): ...
        def need(rows):
            if not rows:
                raise NoData
        """,
    )
    about = compiler.spec("""
        import guards
        from airflow.sdk.exceptions import AirflowSkipException

        def direct(x=0):
            raise AirflowSkipException
        def imported_inside():
            from airflow.exceptions import AirflowSkipException
            raise AirflowSkipException
        def through_helper():
            guards.need([])
        def harmless(x=0):
            "Never raises AirflowSkipException."
            return harmless
        class Guarded(BaseOperator):
            def execute(self, context):
                guards.need([])

        with DAG("d"):
            for function in (direct, imported_inside, through_helper):
                task(function, task_id=f"yes_{function.__name__}")()
            task(direct, task_id="yes_mapped").expand(x=[1])
            task.skip_if(bool)(task(harmless, task_id="yes_skip_if"))()
            task.sensor(harmless, task_id="yes_soft", soft_fail=True)()
            task.sensor(harmless, task_id="yes_mapped_soft", soft_fail=True).expand(x=[1])
            Guarded(task_id="yes_class")
            BashOperator(task_id="yes_code", bash_command="true", skip_on_exit_code=99)
            BashOperator(task_id="yes_exit", bash_command="test -f x || exit 99")
            task(harmless, task_id="no_python")()
            task.sensor(harmless, task_id="no_sensor")()
            task.virtualenv(harmless, task_id="no_virtualenv")()
            BashOperator(task_id="no_bash", bash_command="true")
            BashOperator(task_id="no_disabled", bash_command="exit 99", skip_on_exit_code=None)
            BashOperator.partial(task_id="no_mapped").expand(bash_command=["true"])
    """).about
    assert {name for name, task in about.tasks.items() if task.can_skip} == {
        name for name in about.tasks if name.startswith("yes_")
    }


A, B, NOTHING = ("a",), ("b",), ()
BODIES = {
    "return 'a' if x else ['b', 'a']": (A, ("a", "b")),
    "if x: return 'a'": (NOTHING, A),
    "if x: return 'a'\nelse: raise ValueError": (A,),
    "if x: return\nreturn ('b',)": (NOTHING, B),
    "try: return 'a'\nexcept OSError: return 'b'": (A, B),
    "try: return 'a'\nexcept OSError: pass": (NOTHING, A),
    "with x: return 'a'": (NOTHING, A),
    "for _ in x: return 'a'": (NOTHING, A),
    "match x:\n case 1: return 'a'\n case _: return 'b'": (A, B),
    "match x:\n case 1: return 'a'\n case _ if x: return 'b'": (NOTHING, A, B),
    "def inner(): return x\nreturn 'a'": (A,),
    "return 'group'": (("group.root",),),
    "return 'a' if x else 'typo'": (A,),
    "if x: return 'a'\nreturn x": None,
    "return ['a', *x]": None,
    "return f'{x}'": None,
    "yield 'a'": None,
    "return FIRST if x else [FIRST, ids.SECOND]": (A, ("a", "b")),
    "return SECOND if x else BOTH": (("a", "b"), B),
    "y = 'a' if x else None\nif x: y = SECOND\nprint(y)\nreturn y": (NOTHING, A, B),
    "y: list = ['a']\nreturn y": (A,),
    "y = ['a']\ny.append('b')\nreturn y": None,
    "y = z = ['a']\nz.append('b')\nreturn y": None,
    "y = 'a'\ny += ''\nreturn y": None,
    "y = 'a'\nfor y in x: pass\nreturn y": None,
    "y = 'a'\nmatch x:\n case [y]: pass\nreturn y": None,
    "y = 'a'\ndef swap():\n nonlocal y\n y = x\nswap()\nreturn y": None,
    "if x: x = 'a'\nreturn x": None,
    "return LISTED": None,
    "return COMPUTED": None,
    "return EITHER": None,
    "return TWICE": None,
    "global SHARED\nSHARED = x\nreturn SHARED": None,
    "globals()['FIRST'] = x\nreturn FIRST": None,
    "ids.SECOND = x\nreturn ids.SECOND": None,
    "ids.swap(ids)\nreturn ids.SECOND": None,
}


def test_a_branch_is_narrowed_only_when_every_return_is_a_literal(compiler):
    compiler.write("dags/ids.py", "SECOND = 'b'\ndef swap(module): module.SECOND = 'a'")
    lines = [
        "import ids; from ids import SECOND",
        "FIRST = SHARED = TWICE = 'a'; BOTH = ('a', 'b'); LISTED = ['a']; COMPUTED = 'A'.lower()",
        "EITHER = 'a' if ids else 'b'",
        "if not ids: TWICE = 'b'",
        "with DAG('d'):",
        " EmptyOperator(task_id='a'), EmptyOperator(task_id='b')",
        " with TaskGroup('group'): EmptyOperator(task_id='root') >> EmptyOperator(task_id='leaf')",
    ]
    for index, body in enumerate(BODIES):
        lines += [" @task.branch", f" def f{index}(x=0):", *(f"  {line}" for line in body.split("\n")), f" f{index}()"]
    compiled = compiler("\n".join(lines))
    tasks = compiled.specs[0].about.tasks
    assert {body: tasks[f"f{index}"].choices for index, body in enumerate(BODIES)} == BODIES
    [warning] = compiled.warnings
    assert "`typo`" in warning.message


@pytest.mark.parametrize(
    ("branch", "choices"),
    [
        ("BranchPythonOperator(task_id='t', python_callable=lambda: 'a')", (A,)),
        ("BranchPythonOperator(task_id='t', python_callable=[lambda: 'a', lambda: 'b'][1])", None),
        ("BranchPythonOperator(task_id='t', python_callable=wraps(pick_a)(lambda: pick_a() and 'b'))", None),
        ("Picks(task_id='t')", (B,)),
        ("Overrules(task_id='t')", None),
        ("Disguised(task_id='t')", None),
        ("BranchPythonOperator(task_id='t', python_callable=wraps(pick_a)(lambda: 'b'))", (B,)),
        ("task.branch_virtualenv(wraps(pick_a)(lambda: 'b'), task_id='t')()", None),
        ("BranchPythonOperator(task_id='t', python_callable=pick_a, pre_execute=swap)", None),
        ("BranchPythonOperator(task_id='t', python_callable=pick_a, on_execute_callback=swap)", None),
        ("BranchPythonOperator(task_id='t', python_callable=decides_early)", None),
        (
            "Weekday(task_id='t', week_day='monday', follow_task_ids_if_true='a', follow_task_ids_if_false=['b'])",
            (A, B),
        ),
    ],
)
def test_choices_of_operator_classes(compiler, branch, choices):
    spec = compiler.spec(f"""
        from functools import wraps
        from airflow.providers.standard.operators.python import BranchPythonOperator
        from airflow.providers.standard.operators.weekday import BranchDayOfWeekOperator as Weekday
        from airflow.sdk import BaseBranchOperator
        def pick_a(): return "a"
        class Picks(BaseBranchOperator):
            def choose_branch(self, context): return "b"
        class Overrules(Picks):
            def execute(self, context): return self.do_branch(context, "a")
        class Disguised(Picks):
            @wraps(BaseBranchOperator.execute)
            def execute(self, context): return BaseBranchOperator.execute(Picks, context)
        def swap(context): context["task"].python_callable = str
        def decides_early(task, ti):
            task.skip_all_except(ti, "b")
            return "a"
        with DAG("d"):
            {branch} >> [EmptyOperator(task_id="a"), EmptyOperator(task_id="b")]
    """)
    assert spec.about.tasks["t"].choices == choices


def test_whose_results_a_task_takes(compiler):
    compiler.write("dags/results.py", "def first(ti): return ti.xcom_pull('a')")
    about = compiler.spec("""
        def use(name):
            return task(lambda x=0: x, task_id=name)
        @task
        def pulls(ti):
            return ti.xcom_pull(task_ids=["a", "not_a_parent"])
        def pull(ti=None, name=None):
            return ti.xcom_pull(name)
        @task
        def lazily(ti):
            from results import first
            return first(ti).b
        with DAG("d"):
            a, b = use("a")(), use("b")()
            b >> use("argument")({"nested": [a["key"]]})
            b >> use("mapped").expand(x=a)
            [a, b] >> pulls()
            [a, b] >> BashOperator(task_id="template", bash_command="echo {{ ti.xcom_pull('a') }}")
            [a, b] >> use("keyword")(x="{{ ti.xcom_pull('a') }}")
            [a, b] >> task(lambda ti: pull(ti, "a"), task_id="helper")()
            [a, b] >> task(pull, task_id="named")(name="a")
            [a, b] >> lazily()
            [a, b] >> use("only_waits")()
    """).about
    taken = {name: task.takes_results_of for name, task in about.tasks.items() if task.takes_results_of}
    takers = ["argument", "mapped", "pulls", "template", "keyword", "helper", "named", "lazily"]
    assert taken == dict.fromkeys(takers, ("a",))
