"""All that Verdag needs of Airflow beyond its public names. A test fails on any such use elsewhere.

private          the private names that are read or called
variables        the private environment variables
import_patches   the patches that importing a DAG file needs
task_patches     the patches that running a task needs
masking          the patches that give the SDK's masker Verdag's names and forms
xcom_backend     the patch that puts the configured XCom backend in place
listener_models  Airflow's models for listeners, and the patches that let them do without a database
openlineage      the patches that the OpenLineage provider needs for the events of runs
comms, messages  what stands in for the SDK's supervisor

Each name and patch is a `targets.Target`. The patches that only speed needs are in `runtime.speedups`.
"""
