"""Real operators and providers, and the context that they get."""

import json
import sqlite3
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.runtime.versions import IS_3_3
from verdag.core.model.skip_decisions import Follow
from verdag.engine.taskapi import ANSWERED
from verdag.runtime.sdk import messages


def test_every_message_of_the_sdk_is_on_one_list(world):
    ended = world.run("""
        @task
        def kinds():
            from typing import get_args
            from airflow.sdk.execution_time.comms import ToSupervisor
            return [kind.__name__ for kind in get_args(get_args(ToSupervisor)[0])]
        kinds()
    """)
    listed = [*messages.SERVED, *messages.TOLD, *messages.ASKED]
    assert sorted([*ended.result("kinds"), *(messages.SINCE_3_4 if IS_3_3 else ())]) == sorted(listed)


def test_what_is_passed_on_is_answered():
    assert messages.TOLD | messages.ASKED == ANSWERED


def test_a_task_that_reads_an_answer_without_having_asked_fails(world):
    ended = world.run("""
        @task
        def asks(ti):
            from airflow.sdk.execution_time.hitl import get_hitl_detail_content_detail
            get_hitl_detail_content_detail(ti.id)
        asks()
    """)
    assert "has asked for no input" in ended["asks"].reason.detail


def test_params_macros_and_templates(world):
    ended = world.run(
        """
        @task
        def echo(value):
            return value
        echo.override(task_id="native")("{{ [params.rows + 1, shout('a'), macros.ds_add('2026-01-31', 1)] }}")
        echo.override(task_id="plugin")("{{ macros.mine.twice(dag_run.conf['rows']) }}")
        echo.override(task_id="named", map_index_template="is {{ task.op_kwargs.value }}").expand(value=["x"])
        echo.override(task_id="invalid", params={"rows": Param(1, type="integer", maximum=2)})(1)
        echo.override(task_id="undefined")("{{ no_such_name }}")
        """,
        "from airflow.sdk import Param",
        "params={'rows': 1}, render_template_as_native_obj=True, user_defined_macros={'shout': str.upper}",
        conf={"rows": 4},
        plugins__mine="""
            from airflow.plugins_manager import AirflowPlugin
            def twice(value):
                return 2 * value
            class Mine(AirflowPlugin):
                name, macros = "mine", [twice]
        """,
    )
    assert ended.result("native") == [5, "A", "2026-02-01"]
    assert ended.rendered("native")["op_args"] == [[5, "A", "2026-02-01"]]
    assert ended.result("plugin") == 8
    assert ended["named[0]"].rendered_map_index == "is x"
    assert "greater than the maximum" in ended["invalid"].reason.detail
    assert "no_such_name" in ended["undefined"].reason.detail


def test_a_map_index_template_that_gives_no_plain_text(world):
    ended = world.run(
        """
        @task
        def divide(by):
            return 1 / by
        divide.override(task_id="listed", map_index_template="{{ [1, 2] }}").expand(by=[1, 0])
        divide.override(task_id="halved", map_index_template="is {{ half() }}").expand(by=[1])
        """,
        "",
        "render_template_as_native_obj=True, user_defined_macros={'half': lambda: chr(0xD800)}",
    )
    if IS_3_3:
        assert "map_index_template gave a list" in ended["listed[0]"].reason.detail
    else:  # the SDK renders it as text
        assert (ended["listed[0]"].state, ended["listed[0]"].rendered_map_index) == ("success", "[1, 2]")
    assert "ZeroDivisionError" in ended["listed[1]"].reason.detail
    assert (ended["halved[0]"].state, ended["halved[0]"].rendered_map_index) == ("success", "is \\ud800")


def test_dag_callbacks_notifiers_and_listeners(world):
    ended = world.run(
        "task(task_id='a', on_failure_callback=Notes('task {{ ti.task_id }}'))(lambda: 1 / 0)()",
        """
        from airflow.sdk import BaseNotifier
        class Notes(BaseNotifier):
            template_fields = ("text",)
            def __init__(self, text):
                super().__init__()
                self.text = text
            def notify(self, context):
                (HERE / self.text.split()[0]).write_text(self.text)
        """,
        "on_failure_callback=[lambda _: 1 / 0, Notes('run {{ dag_run.run_id }} {{ reason }}')]",
        plugins__listens="""
            from pathlib import Path
            from airflow.listeners import hookimpl
            from airflow.plugins_manager import AirflowPlugin
            class Listener:
                @hookimpl
                def on_task_instance_running(self, previous_state, task_instance):
                    with (Path(__file__).parents[1] / "heard").open("a") as heard:
                        heard.write(task_instance.task_id)
            class Listens(AirflowPlugin):
                name, listeners = "listens", [Listener()]
        """,
    )
    assert ended.wrote("task") == "task a"
    assert ended.wrote("run") == f"run {ended.run.run_id} task_failure"
    assert ended.wrote("heard") == "a"


def test_a_custom_xcom_backend_from_the_dag_folder(world):
    ended = world.run(
        "task(task_id='b')(lambda value: value + 1)(task(task_id='a')(lambda: 1)())",
        "os.environ['AIRFLOW__CORE__XCOM_BACKEND'] = 'backend.Boxed'",
        backend="""
            from airflow.sdk.bases.xcom import BaseXCom
            class Boxed(BaseXCom):
                serialize_value = staticmethod(lambda value, **_: {"box": value})
                deserialize_value = staticmethod(lambda result: result.value["box"])
        """,
    )
    assert ended.result("b") == {"box": 2}


@pytest.mark.slow
def test_other_environments(world):
    world.store_variable("script_token", "for-the-script")
    ended = world.run(
        """
        @task.bash
        def shell():
            return "echo $AIRFLOW_CTX_TASK_ID"

        @task.branch_external_python(python=sys.executable, expect_airflow=False)
        def external():
            from airflow.sdk import Variable
            import helper
            print("the token is", Variable.get("script_token"))
            return helper.CHOICE

        @task.virtualenv(system_site_packages=False, expect_airflow=False)
        def isolated(value):
            import importlib.util
            return [value, importlib.util.find_spec("msgspec")]

        external() >> [isolated(shell()), EmptyOperator(task_id="other")]
        """,
        helper="CHOICE = 'isolated'",
    )
    assert ended.result("external") == "isolated"
    assert "the token is ***" in ended.log("external")
    assert (ended.result("isolated"), ended["other"].state) == (["shell", None], "skipped")


def test_the_sql_provider(world, tmp_path):
    database = tmp_path / "sales.db"
    ended = world.run(
        """
        create = SQLExecuteQueryOperator(
            task_id="create", conn_id="sales", split_statements=True,
            sql="CREATE TABLE sales (day TEXT); INSERT INTO sales VALUES ('{{ ds }}')")
        count = SQLExecuteQueryOperator(task_id="count", conn_id="sales", sql="SELECT count(*) FROM sales")
        any_rows = BranchSQLOperator(
            task_id="any_rows", conn_id="sales", sql="SELECT count(*) FROM sales",
            follow_task_ids_if_true=["yes"], follow_task_ids_if_false=["no"])
        create >> count >> any_rows >> [EmptyOperator(task_id="yes"), EmptyOperator(task_id="no")]
        """,
        f"""
        from airflow.providers.common.sql.operators.sql import BranchSQLOperator, SQLExecuteQueryOperator
        os.environ["AIRFLOW_CONN_SALES"] = {json.dumps({"conn_type": "sqlite", "host": str(database)})!r}
        """,
    )
    assert ended.result("count")
    assert (ended["any_rows"].skip_decision, ended["no"].state) == (Follow(("yes",)), "skipped")
    with closing(sqlite3.connect(database)) as connection:
        assert connection.execute("SELECT day FROM sales").fetchall() == [(f"{ended.run.logical_date:%F}",)]


@pytest.fixture
def port():
    class Echo(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(404 if self.path == "/missing" else 200)
            self.end_headers()
            self.wfile.write(self.path.encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Echo) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server.server_port
        server.shutdown()


def test_the_http_provider(world, port, cli, monkeypatch):
    monkeypatch.setenv("VERDAG_HOME", str(world.store.settings.home))
    assert cli("connections", "add", "http_default", "--conn-uri", f"http://127.0.0.1:{port}").returncode == 0
    ended = world.run(
        """
        HttpOperator(task_id="plain", method="GET", endpoint="{{ task.task_id }}")
        HttpOperator(task_id="deferred", method="GET", endpoint="later", deferrable=True)
        HttpOperator(task_id="missing", method="GET", endpoint="missing")
        HttpSensor(task_id="sensor", endpoint="ready", mode="reschedule")
        """,
        """
        from airflow.providers.http.operators.http import HttpOperator
        from airflow.providers.http.sensors.http import HttpSensor
        """,
    )
    assert (ended.result("plain"), ended.result("deferred")) == ("/plain", "/later")
    assert (ended["sensor"].state, ended["missing"].state) == ("success", "failed")
