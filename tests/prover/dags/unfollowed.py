"""What `guard` calls is known only when it runs. A skip of `notify` would hide nothing."""

import importlib

from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG, task


@task
def plug_in(params=None):
    importlib.import_module(params["module"]).check()


with DAG("unfollowed", schedule=None):
    load, publish = (BashOperator(task_id=name, bash_command="true") for name in ("load", "publish"))
    [plug_in.override(task_id="guard")(), load] >> publish >> plug_in.override(task_id="notify")()
