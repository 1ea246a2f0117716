"""What each instance of a mapped task gets, and how little it fetches."""

from verdag.engine.taskapi import TaskApi

EVERY_WAY = """
    @task
    def letters():
        return ["a", "b", "c"]

    @task
    def numbers():
        return [{"x": 1}, {"x": (2, 3)}]

    @task
    def other(value):
        return eval(value)

    @task
    def show(x, y=None):
        return repr(x if y is None else (x, y))

    @task_group
    def group(x):
        show(x)

    abc, rows, pairs = letters(), numbers(), other("{'k': 1, 'a': (2, {3})}")
    show.override(task_id="plain").expand(x=abc)
    show.override(task_id="product").expand(x=abc, y=rows.map(lambda row: row["x"]))
    show.override(task_id="zipped").expand(x=abc.zip(rows, fillvalue=0))
    show.override(task_id="joined").expand(x=rows.concat(abc))
    show.override(task_id="keywords").expand_kwargs(rows)
    show.override(task_id="whole").partial(y=abc).expand(x=[0])
    show.override(task_id="of_a_dict").expand(x=pairs)
    show.override(task_id="keys_of_a_dict").expand(x=pairs.concat(abc))
    show.override(task_id="dict_as_keywords").expand_kwargs([other("{'x': 5}")])
    show.override(task_id="of_a_tuple").expand(x=other("(7, 8)"))
    group.expand(x=abc)
"""


def test_each_instance_gets_its_item_without_fetching_the_list(world, monkeypatch):
    whole, answer = [], TaskApi.answer

    def noting(api, assignment, request):
        reply = answer(api, assignment, request)
        if request["type"] == "GetXCom" and isinstance(reply.get("value"), list | dict):
            whole.append(assignment.task_id)
        return reply

    monkeypatch.setattr(TaskApi, "answer", noting)
    ended = world.run(EVERY_WAY)
    expected = {
        "plain": ["a", "b", "c"],
        "product": [(letter, number) for letter in "abc" for number in (1, (2, 3))],
        "zipped": [("a", {"x": 1}), ("b", {"x": (2, 3)}), ("c", 0)],
        "joined": [{"x": 1}, {"x": (2, 3)}, "a", "b", "c"],
        "keywords": [1, (2, 3)],
        "whole": [(0, ["a", "b", "c"])],
        "of_a_dict": [("k", 1), ("a", (2, {3}))],
        "keys_of_a_dict": ["k", "a", "a", "b", "c"],
        "dict_as_keywords": [5],
        "of_a_tuple": [7, 8],
        "group.show": ["a", "b", "c"],
    }
    for task_id, values in expected.items():
        assert [ended.result(f"{task_id}[{index}]") for index in range(len(values))] == list(map(repr, values))
    assert set(whole) == {"whole", "keys_of_a_dict", "dict_as_keywords"}
