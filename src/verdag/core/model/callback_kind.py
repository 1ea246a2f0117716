"""What the payloads of all callbacks have in common. `verdag.core.model.callbacks` lists them."""

from typing import ClassVar

from msgspec import Struct


class CallbackKind(Struct, frozen=True, kw_only=True, omit_defaults=True, tag_field="kind"):
    """A payload is stored, and crosses releases, so its tag stays and a new field needs a default.

    One with a field `assignment` speaks for that try, and writes to that try's log.
    """

    imports_dag: ClassVar[bool] = False  # whether the file of its DAG version is imported first
    needs_dag: ClassVar[bool] = True  # or else it is called without that file, if the import fails
