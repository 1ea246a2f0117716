from datetime import UTC, datetime

import pytest

from tests.support.cli import CONFORMANCE
from verdag.core.model.spec import Branch, Combined, Fixed, Mapping, Output, ShortCircuit, Skipper, TaskSpec
from verdag.core.model.spec_format import canonical_json, parse_spec, spec_hash, to_json


def test_a_plain_dag_spells_out_no_default(compiler):
    spec = compiler.spec("""
        with DAG("plain"):
            EmptyOperator(task_id="a") >> BashOperator(task_id="b", bash_command="true")
    """)
    assert canonical_json(spec) == (
        b'{"dag_id":"plain","schema_version":"1.0","tasks":'
        b'[{"task_id":"a","type":"empty"},{"depends_on":["a"],"task_id":"b","type":"airflow"}]}'
    )


@pytest.mark.parametrize("name", ["lab/lab.py", "full/map_product_and_zip.py", "full/context_and_templates.py"])
def test_what_is_printed_reads_back_the_same(compiler, name):
    compiled = compiler.file(CONFORMANCE / name)
    assert compiled.specs and not compiled.problems and not compiled.warnings
    for spec in compiled.specs:
        assert parse_spec(to_json(spec), name) == spec


def test_scheduling_arguments_of_plain_and_mapped_tasks(compiler):
    tasks = compiler.tasks("""
        options = dict(
            retries="3", retry_delay=20, retry_exponential_backoff=True, max_retry_delay=timedelta(minutes=2),
            execution_timeout=timedelta(seconds=9), trigger_rule="one_done", priority_weight=7, weight_rule="upstream",
            pool="db", pool_slots=2, queue="gpu", max_active_tis_per_dag=4, max_active_tis_per_dagrun=3,
            wait_for_downstream=True, start_date=datetime(2025, 2, 1),
        )
        with DAG("d", start_date=datetime(2025, 1, 1), default_args=options):
            BashOperator(task_id="t", bash_command="true")
            BashOperator.partial(task_id="classic").expand(bash_command=["a", "b"])
            task(lambda x: x, task_id="decorated").expand(x=[1, 2])
    """)
    expected = {
        "type": "airflow",
        "retries": 3,
        "retry_delay": 20,
        "retry_exponential_backoff": 2,
        "max_retry_delay": 120,
        "execution_timeout": 9,
        "trigger_rule": "one_done",
        "priority_weight": 7,
        "weight_rule": "upstream",
        "pool": "db",
        "pool_slots": 2,
        "queue": "gpu",
        "max_active_tis_per_dag": 4,
        "max_active_tis_per_dagrun": 3,
        "wait_for_downstream": True,
        "depends_on_past": True,
        "start_date": datetime(2025, 2, 1, tzinfo=UTC),
    }
    assert tasks["t"] == TaskSpec(task_id="t", **expected)
    for name in ("classic", "decorated"):
        assert tasks[name] == TaskSpec(task_id=name, mapping=Mapping(Fixed(2)), **expected)


def test_max_active_tasks_is_a_limit_only_when_someone_chose_it(compiler):
    source = """
        a, b, c = DAG("unset"), DAG("given", max_active_tasks=16), DAG("assigned")
        c.max_active_tasks = 16
    """
    assert [spec.max_active_tasks for spec in compiler(source).specs] == [None, 16, 16]
    assert compiler(source, AIRFLOW__CORE__MAX_ACTIVE_TASKS_PER_DAG="5").specs[0].max_active_tasks == 5


def test_an_empty_operator_needs_a_process_only_for_its_callbacks_and_assets(compiler):
    tasks = compiler.tasks("""
        with DAG("d"):
            EmptyOperator(task_id="bare")
            EmptyOperator(task_id="alert", on_failure_callback=print)
            EmptyOperator.partial(task_id="mapped").expand(doc=["a"])
            EmptyOperator(task_id="callback", on_success_callback=print)
            EmptyOperator(task_id="outlet", outlets=[Asset("x")])
            EmptyOperator(task_id="inlet", inlets=[Asset("x")])
    """)
    assert {name for name, task in tasks.items() if task.type == "empty"} == {"bare", "alert", "mapped"}


def test_every_operator_that_skips_others_is_recognised(compiler):
    tasks = compiler.tasks("""
        from airflow.providers.common.sql.operators.sql import BranchSQLOperator
        from airflow.providers.standard.operators.branch import BaseBranchOperator as ProviderBranch
        from airflow.providers.standard.operators.latest_only import LatestOnlyOperator
        from airflow.providers.standard.operators.python import ShortCircuitOperator
        from airflow.providers.standard.utils.skipmixin import SkipMixin as ProviderMixin
        from airflow.sdk import BaseBranchOperator, SkipMixin

        class SdkBranch(BaseBranchOperator): ...
        class OldBranch(ProviderBranch): ...
        class SdkSkipper(BaseOperator, SkipMixin): ...
        class OldSkipper(BaseOperator, ProviderMixin): ...
        class OwnWay(ShortCircuitOperator):
            def execute(self, context):
                self.skip(context["ti"], self.downstream_list[:1])

        def f(x=None): ...

        with DAG("d"):
            for kind in (SdkBranch, OldBranch, SdkSkipper, OldSkipper, LatestOnlyOperator):
                kind(task_id=kind.__name__)
            OwnWay(task_id="own_way", python_callable=f)
            BranchSQLOperator(task_id="sql", sql="", follow_task_ids_if_true=[], follow_task_ids_if_false=[])
            task.branch(f, task_id="branch")()
            task.branch(f, task_id="mapped_branch").expand(x=[1])
            task.branch_virtualenv(f, task_id="virtualenv")()
            task.short_circuit(f, task_id="circuit")()
            task.short_circuit(f, task_id="near", ignore_downstream_trigger_rules=False)()
            task.short_circuit(f, task_id="mapped_near", ignore_downstream_trigger_rules=False).expand(x=[1])
            task.sensor(f, task_id="sensor", soft_fail=True)()
    """)
    branches = ["SdkBranch", "OldBranch", "LatestOnlyOperator", "sql", "branch", "mapped_branch", "virtualenv"]
    assert {name: task.branch for name, task in tasks.items()} == {
        **dict.fromkeys(branches, Branch()),
        **dict.fromkeys(["SdkSkipper", "OldSkipper", "own_way"], Skipper()),
        **dict.fromkeys(["near", "mapped_near"], ShortCircuit(ignore_downstream_trigger_rules=False)),
        "circuit": ShortCircuit(),
        "sensor": None,
    }


def test_mapping_lengths(compiler):
    tasks = compiler.tasks("""
        def use(name):
            return task(lambda x=0, y=0: x, task_id=name)

        @task_group
        def each(x):
            with TaskGroup("inner"):
                use("member")(x)

        with DAG("d"):
            a, b = use("a")(), use("b")()
            use("product").expand(x=a.map(str), y={"k": 1, "l": 2})
            use("zip").expand(x=a.zip(b))
            use("padded").expand(x=a.zip(b, fillvalue=None))
            use("concat").expand(x=a.concat(b))
            use("listed").expand_kwargs([{"x": 1}, a, {"x": b}])
            use("kwargs").expand_kwargs(a)
            use("none").expand(x=[])
            each.expand(x=b)
    """)
    a, b = Output("a"), Output("b")
    assert {name: task.mapping for name, task in tasks.items() if task.mapping} == {
        "product": Mapping(Combined("product", (a, Fixed(2)))),
        "zip": Mapping(Combined("min", (a, b))),
        "padded": Mapping(Combined("max", (a, b))),
        "concat": Mapping(Combined("sum", (a, b))),
        "listed": Mapping(Fixed(3)),
        "kwargs": Mapping(a),
        "none": Mapping(Fixed(0)),
        "each.inner.member": Mapping(b, "each"),
    }


def test_setups_and_teardowns(compiler):
    tasks = compiler.tasks("""
        from airflow.sdk import teardown
        with DAG("d"):
            up = EmptyOperator(task_id="up")
            EmptyOperator(task_id="down").as_teardown(setups=up)
            EmptyOperator(task_id="strict").as_teardown(on_failure_fail_dagrun=True)
            teardown(on_failure_fail_dagrun=True)(task(lambda x: x, task_id="mapped")).expand(x=[1])
    """)
    assert {name: (task.role, task.on_failure_fail_dagrun) for name, task in tasks.items()} == {
        "up": ("setup", False),
        "down": ("teardown", False),
        "strict": ("teardown", True),
        "mapped": ("teardown", True),
    }
    assert tasks["down"].trigger_rule == "all_done_setup_success"


def test_a_pod_override_becomes_the_json_that_kubernetes_reads(compiler):
    pytest.importorskip("kubernetes")
    tasks = compiler.tasks("""
        from kubernetes.client import V1Container, V1Pod, V1PodSpec
        pod = V1Pod(spec=V1PodSpec(node_selector={"disk": "ssd"}, containers=[V1Container(name="base")]))
        with DAG("d"):
            BashOperator(task_id="t", bash_command="true", executor_config={"pod_override": pod})
    """)
    pod = {"spec": {"nodeSelector": {"disk": "ssd"}, "containers": [{"name": "base"}]}}
    assert tasks["t"].executor_config == {"pod_override": pod}


def test_a_spec_is_the_same_in_another_folder_and_its_hash_ignores_what_is_only_shown(compiler):
    source = """
        class Mine(BaseOperator): ...
        with DAG("d", default_args={"on_failure_callback": lambda context: 0, "thing": object()}, tags={"b", "a"}):
            Mine(task_id="t")
    """
    here = compiler.spec(source)
    compiler.folder /= "elsewhere"
    assert compiler.spec(source) == here
    assert spec_hash(compiler.spec(source.replace('"t"', '"t", doc_md="Words."'))) == spec_hash(here)
    assert spec_hash(compiler.spec(source.replace('"t"', '"t", retries=1'))) != spec_hash(here)


def test_a_chain_far_longer_than_the_recursion_limit(compiler):
    spec = compiler.spec("""
        with DAG("d"):
            tasks = [EmptyOperator(task_id=f"t{index}") for index in range(3_000)]
            for parent, child in zip(tasks, tasks[1:]):
                parent >> child
    """)
    assert spec.tasks[-1].depends_on == ("t2998",)


def test_repeated_tasks_are_numbered_as_the_sdk_numbers_them(compiler):
    compiler.spec(
        'd = DAG("d")',
        then="""
        import __future__, ast, inspect, random
        from airflow.sdk import TaskGroup
        from airflow.sdk.bases import decorator

        tree = ast.parse(inspect.getsource(decorator))
        tree.body = [node for node in tree.body if getattr(node, "name", "") == "get_unique_task_id"]
        original = dict(vars(decorator))
        exec(compile(tree, "sdk", "exec", __future__.annotations.compiler_flag), original)

        dag, chance, answer = loaded.dags["d"], random.Random(1), []
        groups = [dag.task_group, TaskGroup("g", dag=dag), TaskGroup("h", dag=dag, prefix_group_id=False)]
        for _ in range(300):
            wanted, group = chance.choice(["a", "b", "a__7", "a__40", "b__x", "a__1__2"]), chance.choice(groups)
            names = (vars(decorator), original)
            answer.append([each["get_unique_task_id"](wanted, dag, group) for each in names])
            dag.task_dict[group.child_id(answer[-1][1])] = None
            if chance.random() < 0.1:
                del dag.task_dict[chance.choice(dag.task_ids)]
        """,
    )
    assert [ours for ours, _ in compiler.answer] == [theirs for _, theirs in compiler.answer]
    assert len({ours for ours, _ in compiler.answer}) > 200
