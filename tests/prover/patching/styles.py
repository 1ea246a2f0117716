"""Ways to write a DAG, each with the change that a repair makes to it.

A line that begins with `+` is added by the repair, and one with `-` is removed. Each DAG is named after its file.
"""

import textwrap
from typing import NamedTuple

from verdag.core.model.spec import TriggerRule
from verdag.prover.edits import NewLeaf, NewRule, NoFailFast

HEAD = """\
from airflow.providers.standard.operators.bash import BashOperator
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG, TaskGroup, chain, dag, task, task_group
from helpers import add_watcher, make_dag, shared, step
"""
HELPERS = """
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG, task

def step(name, **options):
    return EmptyOperator(task_id=name, **options)

def add_watcher(dag):
    list(dag.tasks) >> step("watcher", trigger_rule="one_failed", dag=dag)

def make_dag(dag_id):
    with DAG(dag_id) as made:
        step("a")
    return made

@task
def shared(*given):
    pass
"""


class Case(NamedTuple):
    edits: tuple
    text: str
    refusal: str | None = None  # a part of the reason why there is no diff
    head: str = HEAD

    def source(self, name, *, repaired=False):
        lines = textwrap.dedent(self.text).strip("\n").split("\n")
        kept = [line for line in lines if not line.startswith("-" if repaired else "+")]
        body = "".join(f"{line[1:] if line.startswith(('+', '-')) else line}\n" for line in kept)
        return (self.head + body).replace("ID", f'"{name}"')


def leaf(*parents):
    return (NewLeaf("verdict", parents),)


RULE = (NewRule("join", TriggerRule.NONE_FAILED),)

LEAVES = {
    "variables": Case(
        leaf("load", "publish"),
        '''
        """Loads the orders."""

        import os

        from airflow.providers.standard.operators.bash import BashOperator
        +from airflow.providers.standard.operators.empty import EmptyOperator
        # The SDK.
        from airflow.sdk import DAG, task

        with DAG(ID):
            @task
            def publish_all(): ...

            load = BashOperator(task_id="load", bash_command="é")  # slow
            publish = publish_all.override(task_id="publish")()
            load >> publish  # in this order
        +    [load, publish] >> EmptyOperator(task_id="verdict", trigger_rule="none_failed")

        print(os.name)
        ''',
        head="",
    ),
    "single_quotes_two_spaces_enum": Case(
        leaf("a"),
        """
        import os

        +from airflow.providers.standard.operators.empty import EmptyOperator
        from airflow.sdk import DAG, TriggerRule, task

        with DAG(ID, tags=['x', 'y']):
          a = task(task_id='a', trigger_rule=TriggerRule.ALL_DONE)(lambda: 1)()
        +
        +  verdict = EmptyOperator(task_id='verdict', trigger_rule=TriggerRule.NONE_FAILED)
        +  verdict.dag.get_task('a') >> verdict
        """,
        head="",
    ),
    "import_alias": Case(
        leaf("a"),
        """
        import airflow.sdk as sdk
        from airflow.providers.standard.operators.empty import EmptyOperator as Noop
        with sdk.DAG(ID):
            a = Noop(task_id="a"); b = Noop(task_id="b"); a >> b
        +    a >> Noop(task_id="verdict", trigger_rule="none_failed")
        """,
        head="",
    ),
    "name_clashes": Case(
        leaf("a"),
        """
        +from airflow.providers.standard.operators.empty import EmptyOperator as AirflowEmptyOperator
        from airflow.sdk import dag
        from helpers import step as EmptyOperator
        verdict = "a"
        @dag(ID)
        def make():
            EmptyOperator(verdict)
        +
        +    verdict_leaf = AirflowEmptyOperator(task_id="verdict", trigger_rule="none_failed")
        +    verdict_leaf.dag.get_task("a") >> verdict_leaf
        make()
        """,
        head="",
    ),
    "import_for_types_only": Case(
        leaf("a"),
        """
        from typing import TYPE_CHECKING
        +from airflow.providers.standard.operators.empty import EmptyOperator as AirflowEmptyOperator
        from airflow.sdk import DAG, task
        if TYPE_CHECKING:
            from airflow.providers.standard.operators.empty import EmptyOperator
        with DAG(ID):
            @task
            def a(): ...
            done = a()
        +
        +    done >> AirflowEmptyOperator(task_id="verdict", trigger_rule="none_failed")
        """,
        head="",
    ),
    "a_function_is_not_a_task": Case(
        leaf("a", "a__1"),
        """
        with DAG(ID) as dag:
            @task
            def a(*given): ...
            both = a(a())
        +
        +    verdict = EmptyOperator(task_id="verdict", trigger_rule="none_failed")
        +    [dag.get_task("a"), dag.get_task("a__1")] >> verdict
        """,
    ),
    "variables_that_hold_something_else": Case(
        leaf("a", "b", "c", "d", "e", "f0", "shared"),
        """
        with DAG(ID):
            a = EmptyOperator(task_id="a")
            a = EmptyOperator(task_id="other")
            b = EmptyOperator(task_id="b") >> a
            c = [EmptyOperator(task_id="c"), a]
            d = chain(EmptyOperator(task_id="d"), a)
            e = EmptyOperator(task_id="e").output
            for number in range(2):
                f = EmptyOperator(task_id=f"f{number}")
            g = step("g") << shared()
        +
        +    verdict = EmptyOperator(task_id="verdict", trigger_rule="none_failed")
        +    for task_id in ["a", "b", "c", "d", "e", "f0", "shared"]:
        +        verdict.dag.get_task(task_id) >> verdict
        """,
    ),
    "groups": Case(
        leaf("first.a", "second.a", "mapped.shared"),
        """
        @dag(ID)
        def make():
            @task_group
            def mapped(number):
                inner = shared(number)
            inner = mapped.expand(number=[1, 2])
            with TaskGroup("first"):
                one = EmptyOperator(task_id="a")
            with TaskGroup("second"):
                two = BashOperator.partial(task_id="a").expand(bash_command=["true"])
        +
        +    verdict = EmptyOperator(task_id="verdict", trigger_rule="none_failed")
        +    [one, two, verdict.dag.get_task("mapped.shared")] >> verdict
        make()
        """,
    ),
    "group_in_the_same_with": Case(
        leaf("all.a"),
        """
        with DAG(ID) as dag, TaskGroup("all"):
            a = EmptyOperator(task_id="a")
        +
        +a >> EmptyOperator(task_id="verdict", trigger_rule="none_failed", dag=dag)
        """,
    ),
    "trailing_return": Case(
        leaf("shared"),
        """
        @dag(ID)
        def make():
            a = shared()
        +    a >> EmptyOperator(task_id="verdict", trigger_rule="none_failed")

            # The DAG's result.
            return a
        made = make()
        if __name__ == "__main__":
            make().test()
        """,
    ),
    "return_that_makes_a_task": Case(
        leaf("shared"),
        """
        @dag(ID)
        def make():
        -    return shared(step("a").output)
        +    result = shared(step("a").output)
        +    verdict = EmptyOperator(task_id="verdict", trigger_rule="none_failed")
        +    verdict.dag.get_task("shared") >> verdict
        +    return result
        make()
        """,
    ),
    "dag_argument": Case(
        leaf("a", "b"),
        """
        dag = DAG(ID)
        def later(name):
            return step(name, dag=dag)
        a = EmptyOperator(task_id="a", dag=dag)
        later("b")
        +
        +verdict = EmptyOperator(task_id="verdict", trigger_rule="none_failed", dag=dag)
        +[a, dag.get_task("b")] >> verdict
        dag.doc_md = "Text"
        if __name__ == "__main__":
            dag.test()
        """,
    ),
    "entered_later": Case(
        leaf("a"),
        """
        mine = DAG(ID)
        with mine:
            step("a") >> step("b")
        +    mine.get_task("a") >> EmptyOperator(task_id="verdict", trigger_rule="none_failed")
        """,
    ),
    "wired_after_the_block": Case(
        leaf("a", "b"),
        """
        with DAG(ID) as dag:
            a = EmptyOperator(task_id="a")
        b = EmptyOperator(task_id="b", dag=dag)
        a >> b
        +[a, b] >> EmptyOperator(task_id="verdict", trigger_rule="none_failed", dag=dag)
        """,
    ),
    "wired_after_a_block_without_a_name": Case(
        leaf("a"),
        """
        with DAG(ID):
            a = EmptyOperator(task_id="a")
            b = EmptyOperator(task_id="b")
        +
        +    a >> EmptyOperator(task_id="verdict", trigger_rule="none_failed")
        chain(a, b)
        """,
    ),
    "watcher_after_the_function": Case(
        leaf("a"),
        """
        @dag(ID)
        def make():
            a = EmptyOperator(task_id="a")
        made = make()
        add_watcher(made)
        +
        +verdict = EmptyOperator(task_id="verdict", trigger_rule="none_failed", dag=made)
        +made.get_task("a") >> verdict
        """,
    ),
    "among_other_dags": Case(
        leaf("a"),
        """
        with DAG(ID + "_before") as dag:
            a = EmptyOperator(task_id="a")
        with DAG(ID) as dag:
            a = EmptyOperator(task_id="a")
            list(dag.tasks) >> step("watcher")
        +    a >> EmptyOperator(task_id="verdict", trigger_rule="none_failed")
        with DAG(ID + "_after") as dag:
            a = EmptyOperator(task_id="a")
        add_watcher(dag)
        """,
    ),
    "factory_of_one": Case(
        leaf("a"),
        """
        def build(dag_id):
            with DAG(dag_id) as dag:
                a = EmptyOperator(task_id="a")
        +
        +        a >> EmptyOperator(task_id="verdict", trigger_rule="none_failed")
            return dag
        only = build(ID)
        """,
    ),
    "result_named_dag": Case(
        leaf("a"),
        """
        @dag(ID)
        def make():
            a = EmptyOperator(task_id="a")
        +
        +    a >> EmptyOperator(task_id="verdict", trigger_rule="none_failed")
        dag = make()
        """,
    ),
    "result_named_as_its_function": Case(
        leaf("a"),
        """
        @dag(ID)
        def make():
            a = EmptyOperator(task_id="a")
        +
        +    a >> EmptyOperator(task_id="verdict", trigger_rule="none_failed")
        make = make()
        make.doc_md = "Text"
        """,
    ),
    "made_unless_run_as_a_script": Case(
        leaf("a"),
        """
        @dag(ID)
        def make():
            a = EmptyOperator(task_id="a")
        +
        +    a >> EmptyOperator(task_id="verdict", trigger_rule="none_failed")
        if __name__ == "__main__":
            make().test()
        else:
            make()
        """,
    ),
    "factory_whose_result_is_named_dag": Case(
        leaf("a"),
        """
        def create():
            @dag(ID)
            def make():
                a = EmptyOperator(task_id="a")
        +
        +        a >> EmptyOperator(task_id="verdict", trigger_rule="none_failed")
            return make()
        dag = create()
        """,
    ),
    "harmful_defaults": Case(
        leaf("a"),
        """
        defaults = {"on_success_callback": print, "depends_on_past": True, "end_date": "2030-01-01", "retries": 2}
        with DAG(ID, default_args=defaults):
            a = EmptyOperator(task_id="a", end_date=None)
        +
        +    verdict = EmptyOperator(
        +        task_id="verdict",
        +        trigger_rule="none_failed",
        +        on_success_callback=None,
        +        depends_on_past=False,
        +        end_date=None,
        +    )
        +    a >> verdict
        """,
    ),
    "dates_of_every_task": Case(
        leaf("a"),
        """
        with DAG(ID, schedule="@daily", default_args={"start_date": "2024-01-01", "end_date": "2030-01-01"}):
            a = EmptyOperator(task_id="a")
        +
        +    a >> EmptyOperator(task_id="verdict", trigger_rule="none_failed")
        """,
    ),
    "two_leaves": Case(
        (NewLeaf("verdict", ("a",)), NewLeaf("verdict_2", tuple(f"a_task_with_a_long_name_{n}" for n in range(3)))),
        """
        with DAG(ID):
            a = EmptyOperator(task_id="a")
            a >> [step(f"a_task_with_a_long_name_{n}") for n in range(3)]
        +
        +    a >> EmptyOperator(task_id="verdict", trigger_rule="none_failed")
        +    verdict_2 = EmptyOperator(task_id="verdict_2", trigger_rule="none_failed")
        +    for task_id in [
        +        "a_task_with_a_long_name_0",
        +        "a_task_with_a_long_name_1",
        +        "a_task_with_a_long_name_2",
        +    ]:
        +        verdict_2.dag.get_task(task_id) >> verdict_2
        """,
    ),
}

ARGUMENTS = {
    "rule_changed": Case(
        RULE,
        """
        with DAG(ID):
        -    step("é") >> EmptyOperator(task_id="join", trigger_rule="all_done")
        +    step("é") >> EmptyOperator(task_id="join", trigger_rule="none_failed")
        """,
    ),
    "rule_as_enum": Case(
        RULE,
        """
        from airflow.sdk import TriggerRule
        with DAG(ID):
        -    EmptyOperator(task_id="join", trigger_rule=TriggerRule.ALL_DONE)
        +    EmptyOperator(task_id="join", trigger_rule=TriggerRule.NONE_FAILED)
        """,
    ),
    "rule_beside_another_task": Case(
        RULE,
        """
        with DAG(ID):
        -    EmptyOperator(task_id="a") >> EmptyOperator(task_id="join")
        +    EmptyOperator(task_id="a") >> EmptyOperator(
        +        task_id="join",
        +        trigger_rule="none_failed",
        +    )
        """,
    ),
    "rule_on_its_own_line": Case(
        RULE,
        """
        with DAG(ID):
            BashOperator.partial(
                task_id="join",  # waits for both
        +        trigger_rule="none_failed",
            ).expand(bash_command=["true"])
        """,
    ),
    "rule_without_a_trailing_comma": Case(
        RULE,
        """
        with DAG(ID):
            BashOperator(task_id="join",
        -                 bash_command="true")
        +                 bash_command="true",
        +                 trigger_rule="none_failed")
        """,
    ),
    "rule_in_a_decorator": Case(
        RULE,
        """
        with DAG(ID + "_before"):
            @task
            def join(): ...
            join()
        with DAG(ID):
        -    @task
        +    @task(trigger_rule="none_failed")
            def join(): ...
            join()
        """,
    ),
    "rule_of_a_shared_decorator": Case(
        RULE,
        """
        @task
        def join(): ...
        with DAG(ID):
        -    join()
        +    join.override(trigger_rule="none_failed")()
        with DAG(ID + "_after"):
            join()
        """,
    ),
    "rule_of_an_imported_task": Case(
        RULE,
        """
        with DAG(ID):
        -    shared.override(task_id="join")()
        +    shared.override(task_id="join", trigger_rule="none_failed")()
        """,
    ),
    "fail_fast": Case(
        (NoFailFast(), *leaf("a")),
        """
        -@dag(ID, fail_fast=True)
        +@dag(ID, fail_fast=False)
        def make():
            a = EmptyOperator(task_id="a")
        +
        +    a >> EmptyOperator(task_id="verdict", trigger_rule="none_failed")
        make()
        """,
    ),
}

REFUSED = {
    "factory_elsewhere": Case(leaf("a"), "dag = make_dag(ID)", "built in helpers.py"),
    "loop_of_dags": Case(leaf("a"), 'for name in [ID]:\n  with DAG(name):\n    step("a")', "in a loop"),
    "factory_of_two": Case(
        leaf("a"), 'def two(name):\n  with DAG(name):\n    step("a")\ntwo(ID)\ntwo(ID + "_after")', "by a factory"
    ),
    "dag_function_of_two": Case(
        leaf("a"), 'for name in ID, ID + "_after":\n  @dag(name)\n  def f():\n    step("a")\n  f()', "in a loop"
    ),
    "factory_that_is_added_to": Case(
        leaf("a"), 'def one():\n  with DAG(ID) as d:\n    step("a")\n  return d\nx = one()\nadd_watcher(x)', "goes on"
    ),
    "early_return": Case(leaf("a"), '@dag(ID)\ndef f():\n  if step("a"):\n    return\n  step("b")\nf()', "early"),
    "handed_on_in_a_list": Case(
        leaf("watcher"), 'made = []\nwith DAG(ID):\n  made.append(step("a"))\nadd_watcher(made[0].dag)', "goes on"
    ),
    "watcher_without_a_name": Case(leaf("a"), 'with DAG(ID):\n  a = step("a")\nadd_watcher(a.dag)', "goes on"),
    "joins_by_an_edge": Case(leaf("b"), 'with DAG(ID):\n  a = step("a")\na >> step("b")', "joins the DAG"),
    "conditional_parent": Case(leaf("a"), 'with DAG(ID):\n  if step:\n    EmptyOperator(task_id="a")', "a condition"),
    "one_line": Case(leaf("a"), 'with DAG(ID): step("a")', "on one line"),
    "ending_schedule": Case(
        leaf("a"),
        'from datetime import datetime\nwith DAG(ID, schedule="@daily"):\n  step("a", end_date=datetime(2030, 1, 1))',
        "keep the DAG scheduled",
    ),
    "rule_elsewhere": Case(RULE, 'with DAG(ID):\n  step("join")', "no other task"),
    "rule_in_a_loop": Case(RULE, 'with DAG(ID):\n  [EmptyOperator(task_id=n) for n in ["join", "b"]]', "no other task"),
    "rule_in_a_shared_helper": Case(
        RULE,
        'def shape():\n  EmptyOperator(task_id="join")\nwith DAG(ID):\n  shape()\nwith DAG(ID + "_after"):\n  shape()',
        "no other task",
    ),
    "rule_in_an_imported_helper": Case(
        RULE, 'def lent():\n  EmptyOperator(task_id="join")\nwith DAG(ID):\n  lent()', "no other task"
    ),
    "rule_set_later": Case(
        RULE, 'with DAG(ID):\n  EmptyOperator(task_id="join").trigger_rule = "all_success"', "after the task is made"
    ),
    "rule_set_by_a_helper": Case(
        RULE, 'import rules\nwith DAG(ID):\n  rules.reset(EmptyOperator(task_id="join"))', "after the task is made"
    ),
    "rule_that_a_class_drops": Case(
        RULE,
        "class Own(EmptyOperator):\n  def __init__(self, task_id, **_):\n    super().__init__(task_id=task_id)\n"
        'with DAG(ID):\n  Own(task_id="join")',
        "pass a rule on",
    ),
    "rule_in_options": Case(RULE, 'with DAG(ID):\n  EmptyOperator(task_id="join", **{})', "a dictionary"),
    "fail_fast_in_options": Case((NoFailFast(),), 'with DAG(ID, **{"fail_fast": True}):\n  step("a")', "own arguments"),
}

CASES = LEAVES | ARGUMENTS | REFUSED
