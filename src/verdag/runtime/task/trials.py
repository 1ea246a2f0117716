"""What only `verdag tasks test` and `verdag tasks render` do with a task."""

from typing import Any

from airflow.sdk import Param

from verdag.core.model.attempts import Assignment
from verdag.core.model.questions import RenderedFields
from verdag.core.model.wire import TrialOptions
from verdag.runtime import failures
from verdag.runtime.compiler import LoadedFile
from verdag.runtime.sdk.masking import secrets
from verdag.runtime.task import instances
from verdag.runtime.task.attempt import Attempt


def run(attempt: Attempt, loaded: LoadedFile, options: TrialOptions) -> bool:
    """As `Attempt.run`."""
    _set_params(attempt.assignment, loaded, options.params)
    is_fit = attempt.run()
    if options.post_mortem and attempt.failure and attempt.failure.__traceback__:
        import pdb

        pdb.post_mortem(attempt.failure.__traceback__)
    return is_fit


def _set_params(assignment: Assignment, loaded: LoadedFile, given: dict[str, Any]) -> None:
    """Each keeps its schema, against which the SDK checks it as the task starts."""
    dag = loaded.dags.get(assignment.run.dag_id)
    if not (given and dag and (operator := dag.task_dict.get(assignment.task_id))):
        return
    params: Any = operator.params
    for name, value in given.items():
        known = next((each.get_param(name) for each in (params, dag.params) if name in each), None)
        params[name] = Param(value, known.description, **known.schema) if known else Param(value)


def rendered_fields(question: RenderedFields, loaded: LoadedFile) -> dict[str, str]:
    assignment = question.assignment
    _set_params(assignment, loaded, question.params)
    ti = instances.task_instance(assignment, instances.operator_of(assignment, loaded))
    context = ti.get_template_context()
    ti.task = context["task"] = ti.task.prepare_for_execution()
    ti.render_templates(context)  # it puts an instance of its own in the place of a mapped task
    values = {name: secrets.hide(getattr(ti.task, name), name) for name in ti.task.template_fields}
    return {name: failures.storable(secrets.hide(str(value))) for name, value in values.items()}
