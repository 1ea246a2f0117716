"""The private names of Airflow that the runtime reads or calls, and why. See also `private_for_tasks`."""

from verdag.extractor.targets import Target, name_of, value_of

_MASKER = "airflow.sdk._shared.secrets_masker"
_INTERNAL = "airflow.sdk.definitions._internal"
_RUNNER = "airflow.sdk.execution_time.task_runner"
_CONTEXT = "airflow.sdk.execution_time.context"
_OPERATOR = "airflow.sdk:BaseOperator"
_STANDARD = "airflow.providers.standard"

# Secrets and logs. See also `masking`.
redact = value_of(f"{_MASKER}:redact", "Masks the fields of a log record, which may be Kubernetes objects.")
configure_logging = value_of("airflow.sdk._shared.logging.structlog:configure_logging", "Sets the SDK's log levels.")
SET_CONNECTION_CLASS = name_of(
    "airflow.sdk.bases.secrets_backend:BaseSecretsBackend._set_connection_class",
    "Has a secrets backend make the SDK's Connection, and not the ORM's.",
)

# Importing and compiling.
parsing_context = value_of(
    f"{_INTERNAL}.dag_parsing_context:_airflow_parsing_context_manager", "Tells a file which task it is imported for."
)
allow_declared_classes = value_of(
    f"{_RUNNER}:_register_deserialization_allowed_classes",
    "Lets XComs hold the classes that a DAG's operators declare.",
)
PARAMETER_NAMES = name_of(f"{_OPERATOR}.__init__._BaseOperatorMeta__param_names", "The arguments that a class takes.")

# Known by name, without an import.
STUB_OPERATOR = Target(f"{_STANDARD}.decorators.stub:_StubOperator", "`@task.stub` is refused.", lazy=True)
# An import that calls one of these is not repeatable. Each `why` is what the user is told.
LOOKUPS = (
    Target(f"{_CONTEXT}:_get_variable", "reads the Variable `{key}`"),
    Target(f"{_CONTEXT}:_async_get_variable", "reads the Variable `{key}`", since_3_4=True),
    Target(f"{_CONTEXT}:_get_variable_keys", "reads the names of the Variables"),
    Target(f"{_CONTEXT}:_async_get_variable_keys", "reads the names of the Variables", since_3_4=True),
    Target(f"{_CONTEXT}:_get_connection", "reads the Connection `{conn_id}`"),
    Target(f"{_CONTEXT}:_async_get_connection", "reads the Connection `{conn_id}`"),
    Target("airflow.sdk.definitions.context:get_parsing_context", "asks which task it is imported for"),
)
