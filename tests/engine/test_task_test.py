"""`verdag tasks test`."""

from tests.runtime.world import write_dag
from tests.support.cli import verdag
from verdag.engine.store import runs

ABOVE = """
from urllib.parse import quote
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
        print("encoded", quote(Variable.get("api_key")), file=sys.stderr)
        raise ValueError("no room for " + quote(Variable.get("api_key")))
"""
BODY = "Loads(task_id='load', rows=task(task_id='extract')(lambda: 1 / 0)())"


def test_one_task_runs_under_a_debugger_and_nothing_is_stored(tmp_path, store, monkeypatch):
    monkeypatch.setenv("AIRFLOW_VAR_API_KEY", "not on-the-screen")
    flags = ["--xcom", "extract=[20, 22]", "--conf", '{"region": "eu"}', "--logical-date", "2026-03-01"]
    done = verdag("tasks", "test", write_dag(tmp_path, BODY, ABOVE), "load", *flags, input="p sum(self.rows)\nc\n")
    assert "(Pdb) 42" in done.stdout
    assert "resumed on 2026-03-01 for eu with ***" in done.stdout
    assert done.stderr.splitlines()[-1].startswith("`load`: failed") and "no room" in done.stderr
    assert "encoded ***" in done.stderr
    assert "on-the-screen" not in done.stdout + done.stderr
    assert done.returncode == 2
    with store.read() as tx:
        assert runs.find_run(tx, tmp_path.name, "latest") is None


def test_a_result_that_is_not_json_is_refused(cli, tmp_path):
    done = cli("tasks", "test", tmp_path, "load", "--xcom", "extract=text")
    assert (done.returncode, "is not TASK=JSON" in done.stderr) == (1, True)


GROUP = """
@task
def names():
    return 1 / 0

@task
def double(name):
    return 1 / 0

@task
def show(doubled, everything, region, ti, task_state_store):
    ti.xcom_push("note", "mine")
    task_state_store.set("cursor", 7)
    print("got", doubled, list(everything), region, ti.xcom_pull("each.show", key="note", map_indexes=1))
    print("kept", task_state_store.get("cursor"), task_state_store.get("other"))

everything = double.override(task_id="outside").expand(name=[1, 2])
settings = task(task_id="settings", multiple_outputs=True)(lambda: 1 / 0)()

@task_group
def each(name):
    show(double(name), everything, settings["region"])

each.expand(name=names())
"""


def test_a_task_of_a_mapped_group_reads_what_is_given_and_what_it_wrote(tmp_path):
    given = ['names=["a", "b", "c"]', 'each.double=["aa", "bb", "cc"]', "outside=[2, 4]", 'settings={"region": "eu"}']
    flags = [word for each in given for word in ("--xcom", each)]
    done = verdag("tasks", "test", write_dag(tmp_path, GROUP), "each.show", "--map-index", "1", *flags)
    assert "got bb [2, 4] eu mine" in done.stdout, done.stdout + done.stderr
    assert "kept 7 None" in done.stdout
