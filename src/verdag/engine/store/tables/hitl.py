"""What tasks have asked of people, and the answers."""

from sqlalchemy import Boolean, Column, Integer, Table, Text

from verdag.core.model.hitl import Person
from verdag.engine.store.tables.columns import Json, MaskedProse, Moment, Prose, instance_key, metadata

# The latest request of each try. Whoever writes here holds the run's lock.
hitl_detail = Table(
    "hitl_detail",
    metadata,
    *instance_key(),
    Column("try_number", Integer, primary_key=True),
    Column("token_sha256", Text, nullable=False),  # of the attempt that asked
    Column("created_at", Moment, nullable=False),
    Column("subject", MaskedProse, nullable=False),
    Column("options", Json(tuple[str, ...]), nullable=False),
    Column("body", MaskedProse),
    Column("defaults", Json(tuple[str, ...])),
    Column("multiple", Boolean, nullable=False),
    Column("params", Json(), nullable=False),
    Column("assigned_users", Json(tuple[Person, ...]), nullable=False),
    Column("responded_at", Moment),
    Column("responded_by_id", Prose),
    Column("responded_by_name", Prose),
    Column("chosen_options", Json(tuple[str, ...])),
    Column("params_input", Json()),  # not masked, since the task reads it from here
)
