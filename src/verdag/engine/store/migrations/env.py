"""Alembic's entry point. `verdag.engine.store.schema.migrate` hands it an open transaction."""

from alembic import context

from verdag.engine.store.schema import stamp
from verdag.engine.store.tables import metadata

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=metadata,
    version_table=stamp.name,
    render_as_batch=True,  # SQLite alters a table by copying it
)
context.run_migrations()
