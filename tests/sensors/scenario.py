"""The DAGs of tests/airflows/dags/sensor.py, driven through the API of any Airflow, or of Verdag's server."""

from time import sleep

from tests.support.services import wait_for

MODES = ("poke", "reschedule", "deferrable")
RUN, DEADLINE = "/dags/sensing/dagRuns/waits", 600


def check_every_mode(api, url, username, password):
    def start(dag_id, run_id, day):
        run = {"dag_run_id": run_id, "logical_date": f"2025-01-0{day}T00:00:00+00:00"}
        api.patch(f"/dags/{dag_id}", json={"is_paused": False}).raise_for_status()
        api.post(f"/dags/{dag_id}/dagRuns", json=run).raise_for_status()

    def once(condition, what):
        def seen():
            rows = {row["task_id"]: row for row in api.get(f"{RUN}/taskInstances").json()["task_instances"]}
            if condition({task_id: row["state"] for task_id, row in rows.items()}):
                return rows
            return sleep(0.5)  # each request costs the server much

        return wait_for(seen, what, DEADLINE)

    def log_of(task_id):
        return api.get(f"{RUN}/taskInstances/{task_id}/logs/1?full_content=true").text

    connection = {"connection_id": "sensed", "conn_type": "http", "host": url, "login": username, "password": password}
    api.post("/connections", json=connection).raise_for_status()
    start("sensed_false_green", "lied", 1)
    start("sensing", "waits", 2)
    waiting = {"accept_poke": "running", "accept_reschedule": "up_for_reschedule", "accept_deferrable": "deferred"}
    once(lambda states: waiting.items() <= states.items(), "the sensors to wait for a run that does not exist yet")
    start("sensed_sound", "sound", 2)
    rows = once(lambda states: set(states.values()) <= {"success", "failed", "up_for_retry"}, "the sensors to end")

    ends = {f"accept_{mode}": "success" for mode in MODES} | {f"refuse_{mode}": "failed" for mode in MODES}
    ends["time_out"] = "failed"
    states = {task_id: row["state"] for task_id, row in rows.items()}
    assert states == ends, (states, [log_of(task_id) for task_id, state in states.items() if state != ends[task_id]])
    assert {row["try_number"] for row in rows.values()} == {1}, rows
    for mode in MODES:
        result = str(api.get(f"{RUN}/taskInstances/accept_{mode}/xcomEntries/return_value").json()["value"])
        assert "'decision': 'ACCEPT'" in result
        assert "'run_id': 'sound'" in result
        assert "REPAIR for `lied` of `sensed_false_green`. `load` failed." in log_of(f"refuse_{mode}")
    assert "No run was accepted in 12 s. HOLD for `no_2025-01-02`" in log_of("time_out")
    assert "cannot watch" not in log_of("accept_deferrable")
