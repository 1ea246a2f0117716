"""A listener that writes down each call, with what it could read of the arguments."""

import json
import os
import sys
from pathlib import Path

from airflow.listeners import hookimpl
from airflow.plugins_manager import AirflowPlugin

OF_RUN = """dag_id run_id state run_type triggered_by triggering_user_name conf note logical_date data_interval_start
    data_interval_end run_after queued_at start_date end_date duration clear_number version_number backfill_id"""
OF_INSTANCE = "dag_id run_id task_id map_index state try_number max_tries"
OF_STORED_INSTANCE = "operator operator_name pool queue priority_weight start_date end_date duration log_url"
OF_EVENT = "extra source_dag_id source_run_id source_task_id source_map_index partition_key"


def read(thing, names):
    return {"type": type(thing).__name__, **{name: getattr(thing, name) for name in names.split()}}


def write(about, hook, **seen):
    line = json.dumps({"about": about, "hook": hook, **seen}, default=lambda value: getattr(value, "value", str(value)))
    with (Path(os.environ["LISTENED_FOLDER"]) / "calls").open("a") as calls:
        calls.write(line + "\n")


def of_run(hook, run, msg):
    dag = run.get_dag()
    write(
        f"run {run.dag_id} {run.run_id}",
        hook,
        msg=msg,
        run=read(run, OF_RUN),
        dag={**read(dag, "dag_id description owner fileloc"), "tags": sorted(dag.tags), "tasks": sorted(dag.task_ids)},
        versions=[read(each, "dag_id version_number bundle_name") for each in run.dag_versions],
        states=dict(sorted((f"{each.task_id} {each.map_index}", each.state) for each in run.task_instances)),
        consumed=[read(each, f"uri {OF_EVENT}") for each in run.consumed_asset_events],
    )


def of_instance(hook, previous_state, instance, error=None):
    seen = read(instance, OF_INSTANCE)
    if seen["type"] == "TaskInstance":
        seen |= read(instance, OF_STORED_INSTANCE)
        seen |= {"dag_run": read(instance.dag_run, "run_id state"), "has_task": instance.task is not None}
    about = f"task {instance.dag_id} {instance.run_id} {instance.task_id} {instance.map_index} {instance.try_number}"
    write(about, hook, previous_state=previous_state, instance=seen, error=error and [type(error).__name__, str(error)])


def described(asset):
    return read(asset, "name uri group extra")


@hookimpl
def on_dag_run_running(dag_run, msg):
    of_run("on_dag_run_running", dag_run, msg)


@hookimpl
def on_dag_run_success(dag_run, msg):
    of_run("on_dag_run_success", dag_run, msg)


@hookimpl
def on_dag_run_failed(dag_run, msg):
    of_run("on_dag_run_failed", dag_run, msg)


@hookimpl
def on_task_instance_running(previous_state, task_instance):
    of_instance("on_task_instance_running", previous_state, task_instance)


@hookimpl
def on_task_instance_success(previous_state, task_instance):
    of_instance("on_task_instance_success", previous_state, task_instance)


@hookimpl
def on_task_instance_skipped(previous_state, task_instance):
    of_instance("on_task_instance_skipped", previous_state, task_instance)


@hookimpl
def on_task_instance_failed(previous_state, task_instance, error):
    of_instance("on_task_instance_failed", previous_state, task_instance, error)


@hookimpl
def on_asset_created(asset):
    write(f"asset {asset.name}", "on_asset_created", asset=described(asset))


@hookimpl
def on_asset_alias_created(asset_alias):
    write(f"alias {asset_alias.name}", "on_asset_alias_created", alias=read(asset_alias, "name group"))


@hookimpl
def on_asset_changed(asset):
    write(f"asset {asset.name}", "on_asset_changed", asset=described(asset))


@hookimpl
def on_asset_event_emitted(asset_event):
    write(
        f"asset {asset_event.asset.name}",
        "on_asset_event_emitted",
        asset=described(asset_event.asset),
        event=read(asset_event, OF_EVENT),
        aliases=[read(each, "name group") for each in asset_event.source_aliases],
    )


@hookimpl
def on_new_dag_import_error(filename, stacktrace):
    write(f"file {filename}", "on_new_dag_import_error", names_cause="ValueError: this file is broken" in stacktrace)


@hookimpl
def on_existing_dag_import_error(filename, stacktrace):
    write(f"file {filename}", "on_existing_dag_import_error", names_cause="ValueError: this file is" in stacktrace)


class Witness(AirflowPlugin):
    name = "witness"
    listeners = (sys.modules[__name__],)
