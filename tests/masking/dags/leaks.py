"""Puts every spelling of a secret wherever a task can put text. Each instance knows the secret of one origin."""

import logging
import subprocess
import sys

import structlog
from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG, BaseOperator, BaseOperatorLink, Connection, task
from airflow.sdk.exceptions import AirflowSkipException
from leaky_trigger import Trigger
from spellings import ORIGINS, spelled


class Link(BaseOperatorLink):
    name = "Console"

    def get_link(self, operator, *, ti_key):
        return spelled(operator.origin)


class Writes(BaseOperator):
    template_fields = ("flat", "nested", "long")
    operator_extra_links = (Link(),)

    def __init__(self, origin, **kwargs):
        super().__init__(**kwargs)
        self.origin = origin
        self.flat = f"{{{{ spelled({origin!r}) }}}}"
        self.nested = {"a": [[[[[[[{"b": self.flat}]]]]]]]}
        self.long = [self.flat, "." * 5000]

    def execute(self, context):
        text = self.flat
        context["ti"].xcom_push("exchanged", text)
        print("print", text)
        print("stderr", text, file=sys.stderr)
        logging.getLogger("mine").info("logging %s", text)
        structlog.get_logger().info("with a field", field=f"field {text}")
        subprocess.run(["printf", "%s\n", f"subprocess {text}"], check=True)
        raise ValueError(f"raised {text}")


class Defers(BaseOperator):
    def __init__(self, origin, **kwargs):
        super().__init__(**kwargs)
        self.origin = origin

    def execute(self, context):
        self.defer(trigger=Trigger(self.origin), method_name="execute")


def say(context):
    print("callback", spelled(context["task"].origin))


with DAG("leaks", schedule=None, user_defined_macros={"spelled": spelled}):
    for origin in ORIGINS:
        Writes(task_id=f"writes_{origin}", origin=origin, on_failure_callback=say)
        Defers(task_id=f"defers_{origin}", origin=origin)
        text = f"{{{{ spelled({origin!r}) }}}}"
        BashOperator(task_id=f"bash_{origin}", bash_command='echo "bash $TEXT"', env={"TEXT": text}, do_xcom_push=False)

    @task(map_index_template="{{ spelled(task.op_kwargs['origin']) }}")
    def skips(origin):
        raise AirflowSkipException(spelled(origin))

    skips.expand(origin=list(ORIGINS))

    uris = "echo '{{ conn.stored.get_uri() }} {{ conn.inherited.get_uri() }}'"
    BashOperator(task_id="uris", bash_command=uris, do_xcom_push=False)

    @task
    def cut_in_a_reason():
        raise ValueError("." * 440 + Connection.get("stored").get_uri().replace("://", " "))

    @task.branch
    def cut_in_a_choice():
        return ["." * 180, Connection.get("stored").password, 0]

    cut_in_a_reason(), cut_in_a_choice()
