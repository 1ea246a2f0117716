"""A task id and an XCom key at their limits, in characters of four bytes."""

import random

from airflow.sdk import DAG, task

KEY = "".join(map(chr, random.Random(0).sample(range(0x20000, 0x2A000), 512)))

with DAG("long_names", is_paused_upon_creation=False):

    @task(task_id="".join(chr(0x20000 + number * 97) for number in range(250)))
    def push(ti=None):
        ti.xcom_push(KEY, 1)
        assert ti.xcom_pull(ti.task_id, key=KEY) == 1

    push()
