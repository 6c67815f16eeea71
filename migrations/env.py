"""Alembic's entry point. The store passes in a connection whose transaction it commits itself."""

from alembic import context

from earmark.server.store.schema import metadata

context.configure(connection=context.config.attributes["connection"], target_metadata=metadata, render_as_batch=True)
context.run_migrations()
