"""Adds to a spec what a server needs to ask its custom timetable, or why that cannot be scheduled."""

from airflow.sdk import DAG
from msgspec.structs import replace

from verdag.core.model.about import CustomTimetable
from verdag.core.model.schedule import CustomSchedule
from verdag.core.model.spec import DagSpec
from verdag.core.timetables.custom import HOW_TO_REGISTER
from verdag.extractor.load import LoadedFile
from verdag.extractor.problems import Objection, placed
from verdag.runtime import failures
from verdag.runtime.sdk.masking import secrets


def with_timetable(spec: DagSpec, loaded: LoadedFile) -> DagSpec:
    """A fault is only a warning here, since `verdag run` needs no schedule."""
    if not isinstance(spec.schedule, CustomSchedule):
        return spec
    dag = loaded.dags[spec.dag_id]
    try:
        if not _groups_asset_events(dag):
            return _examined(spec, dag)
        fault = "Verdag would not call its `group_asset_events`"
    except (Exception, SystemExit) as error:
        if type(error).__name__ == "TimetableNotRegistered":
            fault = "no plugin registers it"
        else:
            fault = f"it cannot be serialized and rebuilt ({failures.headline(error)})"
    message = f"`verdag serve` refuses the timetable {spec.schedule.classpath}: {fault}."
    objection = Objection("custom_timetable", f"{message} `verdag run` does not use it.", HOW_TO_REGISTER, fatal=False)
    loaded.warnings += placed([objection], dag, loaded.places)
    return replace(spec, about=replace(spec.about, timetable=CustomTimetable(fault=fault)))


def _groups_asset_events(dag: DAG) -> bool:
    """Airflow 3.4 lets a timetable say which events go to which run."""
    owners = [kind for kind in type(dag.timetable).__mro__ if "group_asset_events" in vars(kind)]
    return len(owners) > 1  # the first is Airflow's base class


def _examined(spec: DagSpec, dag: DAG) -> DagSpec:
    from verdag.runtime import timetables  # it imports much of Airflow

    serialized = timetables.serialized(dag)
    rebuilt = timetables.rebuilt(dag, serialized)
    kept = serialized if secrets.hide(serialized) == serialized else None
    summary, description = (
        None if text is None else failures.storable(secrets.hide(str(text)))
        for text in (rebuilt.summary, rebuilt.description)
    )
    timetable = CustomTimetable(serialized=kept, periodic=bool(rebuilt.periodic))
    about = replace(spec.about, timetable=timetable, timetable_summary=summary, timetable_description=description)
    return replace(spec, about=about)
