"""Providers make objects of Airflow's ORM classes with no database, as the Kubernetes hook does for its default."""


def test_a_task_can_make_a_connection_of_airflow_models(world):
    ended = world.run("""
        @task
        def make():
            from airflow.models import Connection
            return Connection(conn_id="made", uri="http://host:81").port
        make()
    """)
    assert ended.result("make") == 81
