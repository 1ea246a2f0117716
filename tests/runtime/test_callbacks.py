"""What a callback that is called outside the task's own process sees of its task."""

import json

import pytest

ABOVE = """
import json

def note(name):
    def callback(context):
        ti = context["ti"]
        seen = [ti.task_id, ti.state, ti.try_number, context["dag_run"].state, ti.start_date, ti.end_date]
        (HERE / name).write_text(json.dumps(seen, default=lambda moment: moment.timestamp()))
    return callback
"""
OPTIONS = "on_success_callback=note('dag'), on_failure_callback=note('dag'), "
FAILS = "first = task(task_id='fails')(lambda: 1 / 0)()\n"


def times(instance):
    return [moment and moment.timestamp() for moment in (instance.start_date, instance.end_date)]


@pytest.mark.parametrize(
    ("rule", "expected"),
    [("all_success", ["fails", "failed", 1, "failed"]), ("all_done", ["below", "success", 1, "success"])],
)
def test_a_dags_callback_sees_its_task_as_it_ended(world, rule, expected):
    ended = world.run(FAILS + f"first >> task(task_id='below', trigger_rule={rule!r})(lambda: 1)()", ABOVE, OPTIONS)
    assert json.loads(ended.wrote("dag")) == [*expected, *times(ended[expected[0]])]


def test_after_a_timeout_it_sees_the_task_that_was_cut_off(world):
    body = "task(task_id='slow')(lambda: time.sleep(600))()"
    ended = world.run(body, ABOVE, OPTIONS + "dagrun_timeout=timedelta(seconds=0.5)")
    assert json.loads(ended.wrote("dag")) == ["slow", "skipped", 1, "failed", *times(ended["slow"])]


def test_the_callbacks_of_a_task_that_died_see_each_try_as_it_ended(world):
    options = "retries=1, retry_delay=0, on_retry_callback=note('retry'), on_failure_callback=note('failure')"
    ended = world.run(f"task(task_id='dies', {options})(lambda: os._exit(1))()", ABOVE)
    assert json.loads(ended.wrote("retry"))[:4] == ["dies", "up_for_retry", 1, "running"]
    task_id, state, try_number, _, *moments = json.loads(ended.wrote("failure"))
    assert [task_id, state, try_number, moments] == ["dies", "failed", 2, times(ended["dies"])]
