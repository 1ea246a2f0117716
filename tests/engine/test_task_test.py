"""`verdag tasks test`."""

from tests.runtime.world import write_dag
from tests.support.cli import verdag
from verdag.engine.store import runs

ABOVE = """
from airflow.providers.standard.triggers.temporal import TimeDeltaTrigger

class Loads(BaseOperator):
    template_fields = ("rows",)

    def __init__(self, rows, **kwargs):
        super().__init__(**kwargs)
        self.rows = rows

    def execute(self, context):
        breakpoint()
        self.defer(trigger=TimeDeltaTrigger(timedelta(0)), method_name="resume")

    def resume(self, context, event):
        print("resumed on", context["ds"], "for", context["params"]["region"], "with", Variable.get("api_key"))
        raise ValueError("no room")
"""
BODY = "Loads(task_id='load', rows=task(task_id='extract')(lambda: 1 / 0)())"


def test_one_task_runs_under_a_debugger_and_nothing_is_stored(tmp_path, store, monkeypatch):
    monkeypatch.setenv("AIRFLOW_VAR_API_KEY", "not-on-the-screen")
    flags = ["--xcom", "extract=[20, 22]", "--conf", '{"region": "eu"}', "--logical-date", "2026-03-01"]
    done = verdag("tasks", "test", write_dag(tmp_path, BODY, ABOVE), "load", *flags, input="p sum(self.rows)\nc\n")
    assert "(Pdb) 42" in done.stdout
    assert "resumed on 2026-03-01 for eu with ***" in done.stdout
    assert done.stderr.splitlines()[-1].startswith("`load`: failed") and "no room" in done.stderr
    assert done.returncode == 2
    with store.read() as tx:
        assert runs.find_run(tx, tmp_path.name, "latest") is None


def test_a_result_that_is_not_json_is_refused(cli, tmp_path):
    done = cli("tasks", "test", tmp_path, "load", "--xcom", "extract=text")
    assert (done.returncode, "is not TASK=JSON" in done.stderr) == (1, True)
