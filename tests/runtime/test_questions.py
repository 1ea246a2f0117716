"""Asking a DAG's own code a question."""

import asyncio
from datetime import UTC, datetime, timedelta

import pytest

from verdag.core.model.questions import ManualRun, Unanswered

WHEN = datetime(2026, 3, 1, tzinfo=UTC)
PLUGIN = """
    import os, sys, time
    from datetime import timedelta
    from airflow.plugins_manager import AirflowPlugin
    from airflow.sdk import Variable
    from airflow.sdk.log import mask_secret
    from airflow.timetables.base import DataInterval, Timetable

    class Moody(Timetable):
        def infer_manual_data_interval(self, *, run_after):
            mood = Variable.get("mood")
            if mood == "raises":
                mask_secret("a-long-password")
                raise KeyError("a-long-password")
            while mood == "hangs":
                time.sleep(1)
            if mood == "exits":
                sys.exit(3)
            if mood == "dies":
                os._exit(4)
            return DataInterval(run_after - timedelta(seconds=os.getpid()), run_after)

        def next_dagrun_info(self, **_):
            return None

    class Plugin(AirflowPlugin):
        name = "moody"
        timetables = [Moody]
"""


@pytest.fixture(scope="module")
def dag(world):
    return world.load(
        "EmptyOperator(task_id='a'); dag.timetable = Moody()", "from moody import Moody", plugins__moody=PLUGIN
    )


async def asking(world, dag, seconds=None):
    question = ManualRun(dag.spec.dag_id, None, WHEN, infer_at=WHEN)
    return (await world.runtime.evaluate(dag.code, question, seconds=seconds)).interval


def test_one_process_answers_again_and_reads_variables_anew(world, dag):
    world.store_variable("mood", "fine")
    first = world.wait(asking(world, dag))
    world.store_variable("mood", "raises")
    with pytest.raises(Unanswered) as raised:
        world.wait(asking(world, dag))
    world.store_variable("mood", "fine")

    assert first[1] == WHEN
    assert first[1] - first[0] > timedelta(0)
    assert world.wait(asking(world, dag)) == first
    assert raised.value.message == "The timetable raised KeyError: '***' (at moody.py:14)."
    assert "a-long-password" not in raised.value.traceback


@pytest.mark.parametrize(
    ("mood", "message"),
    [
        ("hangs", "The timetable took more than 1 s, and was stopped at moody.py:16."),
        ("exits", "The timetable raised SystemExit: 3 (at moody.py:18)."),
        ("dies", "The timetable gave no answer: its process exited with code 4."),
    ],
)
def test_a_failure_says_what_happened_and_the_next_question_is_answered(world, dag, mood, message):
    world.store_variable("mood", "fine")
    world.wait(asking(world, dag))  # so that the short limit does not cover the loading of plugins
    world.store_variable("mood", mood)
    with pytest.raises(Unanswered) as raised:
        world.wait(asking(world, dag, seconds=1 if mood == "hangs" else None))
    world.store_variable("mood", "fine")

    assert raised.value.message == message
    assert world.wait(asking(world, dag))[1] == WHEN


def test_a_dag_that_the_file_no_longer_gives_is_named(world, dag):
    with pytest.raises(Unanswered, match="no longer gives `gone`"):
        world.wait(world.runtime.evaluate(dag.code, ManualRun("gone", None, WHEN, infer_at=WHEN)))


def test_questions_at_the_same_time_are_all_answered(world, dag):
    async def many():
        return await asyncio.gather(*(asking(world, dag) for _ in range(10)))

    world.store_variable("mood", "fine")
    assert [end for _, end in world.wait(many())] == [WHEN] * 10
