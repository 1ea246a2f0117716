"""The part of a spec that is for people: what Airflow's API and UI show, places, and the prover's hints."""

from collections.abc import Iterator, Mapping
from typing import Any

from airflow.sdk import DAG, TaskGroup
from airflow.sdk.configuration import conf
from airflow.sdk.definitions.param import Param, ParamsDict
from airflow.sdk.definitions.taskgroup import MappedTaskGroup

from verdag.core.model.about import DagAbout, GroupAbout, Params, TaskAbout
from verdag.runtime.compiler import schedule
from verdag.runtime.compiler.hints import Hints
from verdag.runtime.compiler.places import Places
from verdag.runtime.compiler.values import Operator, argument, build, class_of, classpath, plain, text
from verdag.runtime.sdk.masking import secrets
from verdag.runtime.sdk.private import IS_SENSOR, is_arg_set


def dag_about(dag: DAG, places: Places, hints: Hints, source_sha256: str) -> DagAbout:
    file, line = places.of(dag)
    summary, description = schedule.describe(dag.timetable)
    paused = dag.is_paused_upon_creation
    if paused is None and not conf.getboolean("core", "dags_are_paused_at_creation"):
        paused = False
    return build(
        DagAbout,
        file=file,
        line=line,
        source_sha256=source_sha256,
        display_name=None if dag.dag_display_name == dag.dag_id else text(dag.dag_display_name),
        description=_prose(dag.description),
        doc_md=_prose(dag.doc_md),
        owners=tuple(sorted({str(task.owner) for task in dag.tasks})),
        owner_links=plain(dag.owner_links),
        tags=tuple(sorted(str(plain(tag)) for tag in dag.tags)),
        timetable_summary=summary,
        timetable_description=description,
        is_paused_upon_creation=None if paused is None else bool(paused),
        rerun_with_latest_version=dag.rerun_with_latest_version,
        render_template_as_native_obj=dag.render_template_as_native_obj,
        template_search_path=tuple(map(str, dag.template_searchpath or ())),
        default_args=secrets.hide(plain(dag.default_args)),
        params=_params(dag.params, {}),
        callbacks=_callbacks(dag, "success", "failure"),
        asset_extras=schedule.asset_extras(dag),
        edge_labels=dict(_edge_labels(dag)),
        groups={group.node_id: _group_about(group) for group in _groups(dag.task_group)},
        tasks={task.task_id: _task_about(task, dag, places, hints) for task in dag.tasks},
    )


def _task_about(task: Operator, dag: DAG, places: Places, hints: Hints) -> TaskAbout:
    file, line = places.of(task)
    code = hints.of_code(task)
    return build(
        TaskAbout,
        file=file,
        line=line,
        operator=text(task.operator_name),
        classpath=classpath(class_of(task)),
        group_id=task.task_group.group_id if task.task_group else None,
        display_name=None if task.task_display_name == task.task_id else text(task.task_display_name),
        label=None if task.label == task.task_id else text(task.label),
        owner=text(task.owner),
        doc_md=_prose(task.doc_md),
        ui_color=str(task.ui_color),
        ui_fgcolor=str(task.ui_fgcolor),
        template_fields=tuple(task.template_fields),
        extra_links=_links(task),
        params=_params(task.params, _declared(dag.params)),
        is_dag_result=task.returns_dag_result,
        triggers_dag=_named_dag(task, "trigger_dag_id"),
        waits_for_dag=_named_dag(task, "external_dag_id") if getattr(task, IS_SENSOR) else None,
        callbacks=_callbacks(task, "failure", "retry", "success"),
        can_skip=_prose(code.can_skip),
        skip_is_declared=code.skip_is_declared,
        unfollowed=_prose(code.unfollowed),
        never_succeeds=code.never_succeeds,
        can_raise=code.can_raise,
        choices=hints.choices(task),
        takes_results_of=hints.results_taken(task),
    )


def _prose(value: object) -> str | None:
    """An example such as `password=yours` is meant to be read, so only known secrets are masked."""
    written = text(value)
    return written and secrets.hide_known(written)


def _groups(parent: TaskGroup) -> Iterator[TaskGroup]:
    for child in parent.children.values():
        if isinstance(child, TaskGroup):
            yield child
            yield from _groups(child)


def _group_about(group: TaskGroup) -> GroupAbout:
    return build(
        GroupAbout,
        parent_id=group.parent_group.group_id if group.parent_group else None,
        label=text(group.group_display_name or group.label),
        tooltip=_prose(group.tooltip),
        doc_md=_prose(group.doc_md),
        ui_color=group.ui_color,
        ui_fgcolor=group.ui_fgcolor,
        is_mapped=isinstance(group, MappedTaskGroup),
        upstream_group_ids=tuple(sorted(filter(None, group.upstream_group_ids))),
        upstream_task_ids=tuple(sorted(group.upstream_task_ids)),
        downstream_task_ids=tuple(sorted(group.downstream_task_ids)),
    )


def _edge_labels(dag: DAG) -> Iterator[tuple[str, dict[str, str]]]:
    for upstream, edges in sorted(dag.edge_info.items()):
        if labels := {to: str(info["label"]) for to, info in sorted(edges.items()) if info.get("label")}:
            yield upstream, labels


def _params(params: Mapping[str, Any], inherited: Mapping[str, Param]) -> Params:
    described = {}
    for name, param in _declared(params).items():
        if name not in inherited or _meaning(inherited[name]) != _meaning(param):
            default = {"value": plain(param.value)} if is_arg_set(param.value) else {}
            described[name] = {**default, "description": text(param.description), "schema": plain(param.schema)}
    return described


def _meaning(param: Param) -> object:
    return [param.value] if is_arg_set(param.value) else [], param.schema


def _declared(params: Mapping[str, Any]) -> dict[str, Param]:
    declared = params if isinstance(params, ParamsDict) else ParamsDict(params)
    return {name: declared.get_param(name) for name in declared}


def _callbacks(owner: object, *events: str) -> tuple[str, ...]:
    return tuple(event for event in events if getattr(owner, f"on_{event}_callback"))


def _links(task: Operator) -> dict[str, str]:
    links = task.operator_extra_links  # on a mapped task, this may be its class's property
    return {} if isinstance(links, property) else {str(link.name): str(link.xcom_key) for link in links}


def _named_dag(task: Operator, name: str) -> str | None:
    dag_id = argument(task, name)
    return dag_id if isinstance(dag_id, str) else None
