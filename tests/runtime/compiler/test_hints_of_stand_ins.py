"""The hints of tasks whose packages or settings are missing."""

import textwrap

from tests.runtime.compiler.test_hints_of_code import by_case, check
from verdag.dagfiles.load import find_dags
from verdag.engine.compiler import graph_reader

HEAD = """
    import acme, pandas, tenacity
    from airflow.providers.google.cloud.hooks.gcs import GCSHook
    from airflow.providers.google.cloud.operators.bigquery import BigQueryCreateTableOperator as Create
    from airflow.providers.google.cloud.sensors.gcs import GCSObjectExistenceSensor as Exists
    from airflow.providers.standard.operators.bash import BashOperator
    from airflow.providers.standard.operators.python import PythonOperator
    from airflow.sdk import DAG, Variable, task
    from airflow.sdk.exceptions import AirflowSkipException
    BUCKET, client = Variable.get("bucket"), acme.Client("hunter22")
    def skip(): raise AirflowSkipException
    @acme.retry
    def wrapped(): raise ValueError
    @tenacity.retry
    def retried(): skip()
    piped = pandas.Series().pipe(skip, 1)
    class Mine(acme.LoadOperator):
        def execute(self, context): raise ValueError
    with DAG("d"):
"""
CASES = {
    "": ["task(lambda: GCSHook().list(BUCKET), ID)()", "BashOperator(ID, bash_command=f'ls {BUCKET}')"],
    "skip": ["task(lambda: retried(), ID)()", "task(lambda: piped.run(), ID)()"],
    "skip declared": [
        "Create(ID, if_exists='skip')",
        "Exists(ID, soft_fail=True)",
        "Create(ID, skip_on_conflict=True)",
    ],
    "doubt": ["Create(ID)", "Exists.partial(ID).expand(object=['a'])"],
    "doubt raise": [
        "Mine(ID)",
        "task(wrapped, ID)()",
        "task(lambda: client.load(), ID)()",
        "PythonOperator(ID, python_callable=pandas.read_csv)",
        "BashOperator(ID, bash_command=BUCKET)",
        "BashOperator(ID, bash_command=f'{BUCKET} --now')",
    ],
}


def test_the_hints_of_a_bare_checkout(tmp_path):
    cases = by_case(CASES)
    lines = [f"    {each.replace('ID', f'task_id={str(n)!r}')}\n" for n, each in enumerate(cases)]
    (tmp_path / "pipeline.py").write_text(textwrap.dedent(HEAD) + "".join(lines))
    found = find_dags(tmp_path, graph_reader(stub_missing=True))
    assert not found.problems
    tasks = found.dags[0].spec.about.tasks
    check({each: tasks[str(n)] for n, each in enumerate(cases)}, cases)
    assert not any("hunter22" in (task.unfollowed or "") for task in tasks.values())
