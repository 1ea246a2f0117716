"""What `--stub-missing` stands in for, in one checkout that is read once. No package here is named `acme`."""

import pytest

from tests.dagfiles.checkouts import dag_files, dag_of, edges_of, problem_of, read, write
from tests.support.older_airflow import OLDER, written_for
from verdag.core.model.spec import Branch, ShortCircuit

GRAPHS = {
    "operators": (
        """
        from airflow.providers.acme.operators.copy import CopyOperator, S3ToWarehouse
        from acme import Job, k8s
        with DAG(ID):
            a = CopyOperator(task_id="a", bucket="b", output="x", log=1, k=k8s.V1Pod(name="n"))
            b = S3ToWarehouse(task_id="b", keys={"deep": [a.output]})
            c = Job(task_id="c", env=[k8s.V1EnvVar(value=b.output)])
            chain(c, [CopyOperator(task_id="d")])
        """,
        {"a": "", "b": "a", "c": "b", "d": "c"},
    ),
    "told_an_id": (
        """
        import acme
        with DAG(ID):
            acme.Job(task_id="a", job=acme.JobBuilder(task_id="a").build()) >> acme.HttpRequest(task_id="b")
        """,
        {"a": "", "b": "a"},
    ),
    "subclasses": (
        """
        from acme.pods import Base, Mixin, PodOperator
        class Mine(PodOperator):
            template_fields = (*PodOperator.template_fields, "table")
            def __init__(self, table, **kwargs):
                super().__init__(image=PodOperator.DEFAULT_IMAGE, **kwargs)
                self.table, self.where = table, self.namespace + "/" + self.image
        class Opaque(Base):
            def __init__(self, table, **kwargs):
                super().__init__(sql=table, **kwargs)
        class Mixed(Mixin, BaseOperator):
            pass
        with DAG(ID):
            Opaque(task_id="c", table=Mine(task_id="b", table=Mixed(task_id="a").output).output)
        """,
        {"a": "", "b": "a", "c": "b"},
    ),
    "mapped": (
        """
        import acme
        from airflow.providers.standard.operators.bash import BashOperator
        @task
        def work(item=None): ...
        @task_group
        def group(item): work(item)
        with DAG(ID, default_args={"retries": Variable.get("retries"), "start_date": acme.start()}):
            first = work()
            acme.CopyOperator.partial(task_id="a", to=first).expand(key=[1, 2])
            acme.Job.partial(task_id="b", pool_slots=acme.slots).expand_kwargs(first)
            BashOperator.partial(task_id="c").expand(bash_command=Variable.get("commands", deserialize_json=True))
            work.override(task_id="d").expand(item=acme.rows())
            work.override(task_id="e").expand_kwargs(acme.rows())
            group.expand(item=acme.rows())
        """,
        {"work": "", "a": "work", "b": "work", "c": "", "d": "", "e": "", "group.work": ""},
    ),
    "decorators": (
        """
        from acme import aql, retry, traced
        @task.docker(image="python", trigger_rule="all_done")
        def a(): raise SystemExit
        @aql.dataframe(conn_id="x")
        def b(rows): raise SystemExit
        @task
        @traced
        def c(rows): raise SystemExit
        @task.docker(image="python")
        def d(row): raise SystemExit
        @retry(
            times=3,
        )
        def build(): d.expand(row=c(b(a())))
        with DAG(ID):
            build()
        """,
        {"a": "", "b": "a", "c": "b", "d": "c"},
    ),
    "missing_tasks": (
        """
        from acme.tasks import check, extract, load
        from acme.models import Choices
        class Kind(Choices): ...
        @task
        def real(rows): ...
        assert Kind.choices and list(Kind)
        with DAG(ID):
            rows = extract.override(task_id="a")("orders")
            real(check(rows))
            load.override(task_id="b").partial(into="x").expand(row=rows)
        """,
        {"a": "", "check": "a", "real": "check", "b": "a"},
    ),
    "groups": (
        """
        from acme import DbtTaskGroup, build_checks, helpers
        class Mine(DbtTaskGroup):
            def __init__(self): super().__init__(group_id="mine", project="p")
        with DAG(ID):
            with TaskGroup("inner"):
                checks = build_checks("orders")
            BaseOperator(task_id="a") >> DbtTaskGroup(group_id="dbt") >> checks >> Mine()
            chain(helpers.first(), helpers.second())
            [BaseOperator(task_id="b")] >> helpers.last()
        """,
        {
            "a": "",
            "dbt.stand_in": "a",
            "inner.build_checks": "dbt.stand_in",
            "mine.stand_in": "inner.build_checks",
            "first": "",
            "second": "first",
            "b": "",
            "last": "b",
        },
    ),
    "values": (
        """
        import base64, json, os, pathlib, re, yaml
        from urllib.parse import urlparse
        from datetime import datetime, timedelta
        from airflow.models import Variable as Old
        text, config = Old.get("text"), Variable.get("config", deserialize_json=True)
        host, port = text.strip().lower().split(":")
        first, *others = json.loads(text)["a"][0]
        assert int(text.strip()) + float(text) + len(text) and pathlib.Path(text, config["x"]) / text
        assert yaml.safe_load(text)["a"] and json.loads(base64.b64decode(text).decode())["a"] and json.dumps(config)
        assert {"prod": 1, "dev": 2}[Variable.get("env")] and datetime.strptime(config["start_date"], "%Y-%m-%d")
        assert BaseHook.get_connection("db").extra_dejson.get("x") and Connection.get("db").password + "x"
        assert Variable.get("api_token").startswith("") and os.environ["DEMANDED"] and ["a"] + config["more"]
        delay = timedelta(minutes=config["minutes"])
        assert re.compile(text) and urlparse(Variable.get("api_url")).hostname
        defaults = {**config, "retries": int(text), "email": [text], "retry_delay": delay}
        with DAG(ID, schedule=f"0 {text} * * *", default_args=defaults, tags=[text], catchup=config["catchup"]):
            for name, table in config["tables"].items():
                BaseOperator(task_id=f"load_{name}", retries=text, execution_timeout=config["t"], pool=text, **table)
            for region in Variable.get("regions").split(","):
                BaseOperator(task_id="to_" + region, outlets=[Asset(region)], params={"r": region})
        """,
        {"load_stand_in_config_tables_key": "", "to_stand_in_regions_item": ""},
    ),
    "names": (
        """
        import dataclasses, enum, importlib, os, typing, pydantic
        import acme.sub.deep as deep, google.acme.storage
        from google import acme as nested
        from acme.everything import *
        from acme import BUCKET, Boom, Frame, Hook, Notifier, Timetable, lock, np
        class MyHook(Hook, flag=True):
            def __init__(self): super().__init__("conn"); self.client = self.get_conn()
        class Row(pydantic.BaseModel):
            frame: Frame | None = None
        @task
        def work(a: Frame | None = None, b: typing.Optional[np.ndarray] = None, c: list[Frame[int]] = ()) -> Frame: ...
        try:
            with lock(os.path.join(BUCKET, MyHook().client.name)) as held, deep.open():
                raise KeyError(isinstance(held, Frame), Row(), starred(1), importlib.import_module("acme.x").y)
        except (Boom, google.acme.storage.NotFound):
            raise
        except KeyError:
            pass
        with DAG(ID, schedule=Timetable("x"), on_failure_callback=Notifier(), default_args=deep.DEFAULTS):
            BaseOperator(task_id="a", params={"p": np.x})
            work.override(on_failure_callback=[Notifier()], executor_config={"pod": nested.Pod()})()
        """,
        {"a": "", "work": ""},
    ),
    "defaults": (
        """
        with DAG(ID, schedule=Variable.get("cron")):
            for name in Variable.get("names", default=["a", "b"], deserialize_json=True) + [Variable.get("given")]:
                BaseOperator(task_id=name)
        """,
        {"a": "", "b": "", "from_environment": ""},
    ),
    "asked_for": (
        """
        import os
        if not os.getenv("NEEDED"):
            raise RuntimeError("Set NEEDED")
        with DAG(ID): BaseOperator(task_id="a", retries=int(Variable.get("tries", None)))
        """,
        {"a": ""},
    ),
    "not_asked_for": (
        """
        import os, sys, acme
        try:
            import acme_json as json
        except ImportError:
            import json
        sys.path.append(os.environ["INSTALLED"])
        import optional_user
        assert "acme" not in sys.modules and optional_user.acme is None
        with DAG(ID): BaseOperator(task_id=os.getenv("OPTIONAL") or json.loads('"a"'))
        """,
        {"a": ""},
    ),
    "deployed_paths": (
        """
        import json, os, pathlib
        from docker.types import Mount
        out = pathlib.Path(__file__).parent / "out" / Variable.get("folder")
        out.mkdir(parents=True)
        (out / "x").write_text("c")
        open("relative.log", "a").close()
        pathlib.Path(__file__).with_name("marker").touch()
        with DAG(ID):
            BaseOperator(task_id=json.load(open("/opt/airflow/dags/tables/a.json")))
            for file in pathlib.Path("/usr/local/airflow/include/steps").glob("*.sql"):
                BaseOperator(task_id=file.stem)
            BaseOperator(task_id=(out / "x").read_text())
        """,
        {"a": "", "b": "", "c": ""},
    ),
    "more_values": (
        """
        import pendulum, pytz, sys, acme
        from datetime import datetime
        from airflow.configuration import conf
        from airflow.sdk import Param
        from airflow.providers.standard.operators.python import PythonOperator
        from airflow.providers.standard.operators.trigger_dagrun import TriggerDagRunOperator
        sys.path.append("/opt/airflow/tools")
        import naming, slack
        page, name = acme.first_page(), Variable.get("name")
        while page.next:
            page = acme.fetch(page.next)
        assert pendulum.now(Variable.get("timezone")) and conf.getint("team", "size")
        asset = Asset(name)
        params = {"p": Param(name, type="string", enum=acme.CHOICES), "q": Param(acme.size, type="integer")}
        with DAG(ID, schedule=[asset], start_date=datetime(2024, 1, 1, tzinfo=pytz.timezone("CET")), params=params):
            with TaskGroup(name):
                PythonOperator(task_id=naming.first(), python_callable=acme.run, op_kwargs=acme.options())
            TriggerDagRunOperator(task_id="b", trigger_dag_id=name, conf={"a": name})
            task(acme.work)(1)
        """,
        {"stand_in_name.a": "", "b": "", "work": ""},
    ),
    "watched": (
        """
        from airflow.sdk import AssetWatcher
        from airflow.providers.common.messaging.triggers.msg_queue import MessageQueueTrigger
        asset = Asset("a", watchers=[AssetWatcher(name="w", trigger=MessageQueueTrigger(queue="q"))])
        with DAG(ID, schedule=[asset]): BaseOperator(task_id="a")
        """,
        {"a": ""},
    ),
    "listed_variables": ('with DAG(ID): [BaseOperator(task_id="a") for _ in Variable.keys("x")]', {"a": ""}),
    "catching_up": (
        """
        import acme
        from airflow.providers.standard.operators.empty import EmptyOperator
        from airflow.providers.standard.operators.python import PythonVirtualenvOperator
        with DAG(ID, schedule="@daily", catchup=True, default_args={**acme.DEFAULTS}) as dag:
            assert dag.fileloc == __file__
            first = EmptyOperator(task_id="a", pool_slots=acme.name, trigger_rule=acme.rule)
            first >> PythonVirtualenvOperator(task_id="b", python_callable=acme.run)
        """,
        {"a": "", "b": "a"},
    ),
    "former_names": (
        """
        from airflow.contrib.operators import ssh_operator
        from airflow.kubernetes.secret import Secret
        from airflow.operators.docker_operator import DockerOperator
        from airflow.operators.dummy import DummyOperator
        from airflow.operators.python_operator import PythonOperator
        with DAG(ID, schedule_interval=Variable.get("cron")):
            first = PythonOperator(task_id="a", python_callable=print)
            last = DockerOperator(task_id="b", environment=first.output, secrets=[Secret("env", "A", "b", "c")])
            last >> ssh_operator.SSHOperator(task_id="c") >> DummyOperator(task_id="d")
        """,
        {"a": "", "b": "a", "c": "b", "d": "c"},
    ),
    "metadata_database": (
        """
        from airflow import settings
        from airflow.models import DagRun
        from airflow.operators.subdag import SubDagOperator
        from airflow.utils.session import create_session
        Variable.set("a", Variable.setdefault("b", "c"))
        with DAG(ID), create_session() as session:
            for each in settings.Session().query(Connection.conn_id).filter(Connection.conn_id.ilike("a%")).all():
                BaseOperator(task_id="a")
            for each in [*session.query(Variable), *DagRun.find(dag_id="other")][1:]:
                BaseOperator(task_id="b")
            BaseOperator(task_id="inner", dag=(inner := DAG("metadata_database.c")))
            SubDagOperator(task_id="c", subdag=inner)
        """,
        {"a": "", "b": "", "c": ""},
    ),
    "typed_values": (
        """
        import json, pendulum
        from datetime import datetime, timedelta
        from airflow.timetables.trigger import CronTriggerTimetable
        config = json.loads(Variable.get("config"))
        wait = config["wait"]
        assert timedelta(hours=config["sla"] * 2, days=config.get("late"), minutes=wait, weeks=Variable.get("w"))
        assert pendulum.parse(Variable.get("start")) and datetime.strptime(config["since"], "%d/%m/%Y")
        with DAG(ID, schedule=CronTriggerTimetable(Variable.get("cron"), timezone=Variable.get("zone"))):
            BaseOperator(task_id="a", execution_timeout=timedelta(minutes=config["mins"]))
        """,
        {"a": ""},
    ),
    "timetable_of_the_sdk": (
        """
        from airflow.sdk import CronTriggerTimetable
        with DAG(ID, schedule=CronTriggerTimetable(f"0 {Variable.get('hour')} * * *", timezone="UTC")):
            BaseOperator(task_id="a")
        """,
        {"a": ""},
    ),
    "checked_by_airflow": (
        """
        from datetime import timedelta
        from airflow.sdk import AssetOrTimeSchedule, AsyncCallback, DeadlineAlert, DeadlineReference
        from airflow.providers.standard.operators.python import PythonVirtualenvOperator
        from acme import Notifier, Workdays, check, load, run
        alert = DeadlineAlert(DeadlineReference.DAGRUN_QUEUED_AT, timedelta(hours=1), AsyncCallback(Notifier))
        with DAG(ID, deadline=alert, schedule=AssetOrTimeSchedule(timetable=Workdays(), assets=[Asset("a")])):
            chain(PythonVirtualenvOperator(task_id="a", python_callable=run), load("x"), [check("a"), check("b")])
        """,
        {"a": "", "load": "a", "check": "load", "check__1": "load"},
    ),
    "made_outside_a_block": (
        """
        from acme import TaskGroup, tasks
        dag = DAG(ID)
        tasks.count(dag, "{{ x.y }}") >> tasks.count(dag, "{{ x.y }}") >> tasks.plain() >> tasks.plain()
        with dag:
            BaseOperator(task_id="a", doc=str([TaskGroup(size=1), TaskGroup(size=2)]))
        """,
        {"count": "", "count__1": "count", "plain": "count__1", "plain__1": "plain", "a": ""},
    ),
    "querying": (
        """
        from psycopg2 import connect
        cursor = connect(host="/no/such/socket").cursor()
        with DAG(ID):
            for row in cursor.fetchall():
                BaseOperator(task_id="a")
        """,
        {"a": ""},
    ),
    "by_a_hook": (
        """
        from airflow.providers.http.hooks.http import HttpHook
        with DAG(ID):
            for each in HttpHook("GET", "api").run("/tables").json():
                BaseOperator(task_id="a")
        """,
        {"a": ""},
    ),
    "requesting": (
        """
        import requests
        with DAG(ID):
            for each in requests.get("https://example.invalid/tables?token=t").json()["data"]:
                BaseOperator(task_id="a")
        """,
        {"a": ""},
    ),
}
KINDS = """
    import acme
    with DAG(ID, default_args={"soft_fail": True}):
        acme.BranchAthenaOperator(task_id="by_name")
        acme.CheckOperator(task_id="by_argument", follow_task_ids_if_true=["x"])
        acme.ConditionOperator(task_id="by_sides", if_task_ids=["x"])
        acme.CreateBranchOperator(task_id="plain", trigger_rule="all_done", retries=3, soft_fail=False)
        acme.SqlShortCircuitOperator(task_id="circuit", ignore_downstream_trigger_rules=False)
        acme.KeySensor(task_id="sensor", mode="reschedule", poke_interval=acme.interval)
"""
USES = {
    "in_a_task": ("import acme\n@task\ndef f(x: acme.Frame) -> acme.Frame | None: acme.go()", "acme", False),
    "in_a_helper": ("from shared import later", "acme", False),
    "unread": ("X = Variable.get('x')\ndef f(): return X", "x", False),
    "unread_default": ("def get(): return Variable.get('x', 1)\nX = get()", "x", False),
    "for_its_effect": ("import acme.install_policies", "acme", True),
    "formatted": ("import shared\nmany = '{0.acme}'.format(shared)", "acme", True),
    "compared": ("import acme\nmany = acme is not None", "acme", True),
    "renamed": ("from shared import acme as other\nmany = other is None", "acme", True),
    "called_helper": ("import shared\nshared.later()", "acme", True),
    "guarded": ("try:\n import acme\nexcept ImportError:\n many = False", "acme", True),
    "guarded_helper": ("try:\n import shared\nexcept ImportError:\n many = False", "acme", True),
    "by_text": ("import acme\nmany = globals()['ac' + 'me']", "acme", True),
    "read_default": ("X = Variable.get('x', 1)\nmany = X > 1", "x", True),
    "tried": ("try:\n X = Variable.get('x')\nexcept Exception:\n many = False", "x", True),
    "operator": ("import acme\nacme.AOperator(task_id='a')", "acme.AOperator", True),
}
UNREAD = {
    "typo_inside": ("from include.helpres import x", "did you mean `include.helpers`"),
    "typo_at_top": ("from sharde import later", "No module named 'sharde'"),
    "typo_in_provider": ("from airflow.providers.standard.operators.bsah import X", "operators.bash`?"),
    "typo_in_decorator": ("@task.brnch\ndef f(): ...", "task decorator 'brnch' not found"),
    "airflow_2": ("from airflow.contrib.hooks import X", "has no module `airflow.contrib`"),
    "newer_python": ("from itertools import not_yet", "if it is for a newer Python than"),
    "factory": ("from acme import DbtDag\nDbtDag(dag_id='x')", "`acme.DbtDag` is missing"),
    "factory_of_many": ("import acme\nacme.load(globals())", "`acme.load` is missing"),
    "opaque_factory": ("import acme\nacme.build('x')", "It defines no DAG here"),
    "switched_off": ("if Variable.get('on') == 'yes': dag = DAG(ID)", "Variable `on`"),
    "unknown_decorator": ("import acme\n@acme.step\ndef f(): ...\nwith DAG(ID): f()", "`@acme.step`"),
    "removing": ("import os\nos.remove(__file__)\nDAG(ID)", "leave out the flag"),
    "not_in_a_table": ("{'eu': 1}[Variable.get('region')]", "Variable `region` (as AIRFLOW_VAR_REGION)"),
    "invalid": ("dag = DAG(ID, schedule='0 0 * * ' + str(len(Connection.get('db').host) + 98))", "AIRFLOW_CONN_DB"),
}
# The cases that use what only some versions of Airflow have, each with the first and the last of those.
VERSIONS = {
    **dict.fromkeys(("former_names", "metadata_database"), ((2, 9), (2, 11))),
    **dict.fromkeys(("watched", "airflow_2"), ((3, 0), (3, 4))),
    **dict.fromkeys(("timetable_of_the_sdk", "checked_by_airflow"), ((3, 2), (3, 4))),
    "listed_variables": ((3, 3), (3, 4)),
}
OTHER_FILES = {
    "dags/shared.py": "import acme\ndef later(): return acme is None",
    "dags/tables/a.json": '"a"',
    "include/steps/b.sql": "",
    "include/helpers.py": "x = 1",
    "docker/entrypoint.py": "",
    "tools/naming.py": "def first(): return 'a'",
    "dags/slack.py": "from slack import WebClient",
}


def listing(top):
    return sorted(top.rglob("*"))


def require(version, name):
    first, last = VERSIONS.get(name, ((2, 9), (3, 4)))
    if not first <= tuple(map(int, (version or "3.3").split("."))) <= last:
        pytest.skip("it is written for another Airflow")


@pytest.fixture(scope="module", params=[None, OLDER])
def version(request):
    return request.param and (request.config.getoption("--airflow") or request.param)


@pytest.fixture(scope="module")
def checkout(tmp_path_factory, version):
    cases = {name: source for name, (source, _) in (GRAPHS | UNREAD).items()} | {"kinds": KINDS}
    cases |= {name: f"{source}\ndag = DAG(ID)" for name, (source, *_) in USES.items()}
    cases["beside_a_factory"] = "import acme\ndag = DAG(ID)\nacme.create_dag('other')"
    files = {name: written_for(version, text) for name, text in dag_files(cases).items()}
    top = write(tmp_path_factory.mktemp("stand_ins") / "repo", files | OTHER_FILES)
    return top, listing(top)


@pytest.fixture(scope="module")
def found(checkout, version):
    top, _ = checkout
    library = "try:\n import acme\nexcept ImportError:\n acme = None"
    installed = write(top.parent / "site-packages", {"optional_user.py": library})
    return read(top, stub_missing=True, version=version, AIRFLOW_VAR_GIVEN="from_environment", INSTALLED=str(installed))


@pytest.mark.parametrize("name", GRAPHS)
def test_the_tasks_and_edges_are_kept(found, version, name):
    require(version, name)
    assert edges_of(found, name) == GRAPHS[name][1]


def test_an_operator_keeps_what_decides_its_state(found):
    spec = dag_of(found, "kinds").spec
    tasks = {task.task_id: task for task in spec.tasks}
    assert {task_id: task.branch for task_id, task in tasks.items()} == {
        "by_name": Branch(),
        "by_argument": Branch(),
        "by_sides": Branch(),
        "circuit": ShortCircuit(False),
        "plain": None,
        "sensor": None,
    }
    assert (tasks["plain"].trigger_rule, tasks["plain"].retries) == ("all_done", 3)
    assert spec.about_task("sensor").can_skip
    assert dag_of(found, "decorators").spec.tasks[0].trigger_rule == "all_done"


@pytest.mark.parametrize("name", USES)
def test_a_stand_in_is_harmless_only_if_no_code_that_ran_reads_it(found, name):
    _, stand_in, could_change_graph = USES[name]
    stand_ins = {each.name: each.could_change_graph for each in dag_of(found, name).compiled.stand_ins}
    assert stand_ins[stand_in] is could_change_graph


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("defaults", {"Variable cron", "Variable names"}),
        ("asked_for", {"environment variable NEEDED", "Variable tries"}),
        ("not_asked_for", {"package acme", "package acme_json"}),
        ("requesting", {"server example.invalid"}),
    ],
)
def test_each_file_has_its_own_stand_ins(found, name, expected):
    assert {f"{each.kind} {each.name}" for each in dag_of(found, name).compiled.stand_ins} == expected


@pytest.mark.parametrize("name", UNREAD)
def test_what_no_stand_in_can_make_up_for_is_unread(found, version, name):
    require(version, name)
    problem = problem_of(found, name)
    assert UNREAD[name][1] in f"{problem.message} {problem.remedy}"
    assert "give --stub-missing" not in problem.remedy


def test_a_factory_is_reported_beside_the_dags_that_were_read(found):
    assert dag_of(found, "beside_a_factory") and "acme.create_dag" in problem_of(found, "beside_a_factory").message


def test_the_checkout_is_left_as_it_was(found, checkout):
    top, before = checkout
    assert found.dags and listing(top) == before
