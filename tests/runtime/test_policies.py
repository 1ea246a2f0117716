"""Weight strategies and `task_instance_mutation_hook`, in the real processes."""

PLUGIN = """
    from airflow.plugins_manager import AirflowPlugin
    from airflow.task.priority_strategy import PriorityWeightStrategy
    class ByIndex(PriorityWeightStrategy):
        def get_weight(self, ti): return 100 + 10 * ti.map_index + (ti.try_number or 0)
    class Broken(PriorityWeightStrategy):
        def get_weight(self, ti): return "heavy"
    class Plugin(AirflowPlugin):
        name, priority_weight_strategies = "weights", [ByIndex, Broken]
"""


def test_a_strategy_decides_the_order_of_each_index_and_try(world):
    ended = world.run(
        """
        @task(weight_rule=weights.ByIndex(), retries=1, retry_delay=0)
        def work(n, ti):
            with open(HERE / "order", "a") as file: print(n, file=file)
            assert (n, ti.try_number) != ("c", 1)
        work.expand(n=task(lambda: ["a", "b", "c"], task_id="items")())
        BashOperator(task_id="by_name", bash_command="true", weight_rule="weights.ByIndex")
        BashOperator(task_id="broken", bash_command="true", weight_rule=weights.Broken())
        """,
        above="import weights",
        options="max_active_tasks=1",
        plugins__weights=PLUGIN,
    )
    assert ended.wrote("order").split() == ["c", "c", "b", "a"]
    weights = {label: each.mutation.priority_weight for label, each in ended.instances.items() if each.mutation}
    # As on Airflow, the first index keeps the weight that the task had before it expanded.
    assert weights == {"by_name": 90, "work[0]": 90, "work[1]": 110, "work[2]": 121}
    assert ended["broken"].state == "failed"
    assert "strategy gave 'heavy' for `priority_weight`. It must be a whole number." in ended["broken"].reason.detail
