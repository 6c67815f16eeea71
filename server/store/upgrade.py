"""Bring a database to this version's format, or refuse it untouched."""

from sqlalchemy import inspect, text
from sqlalchemy.exc import DatabaseError

from earmark.server.errors import InputError
from earmark.server.locations import MIGRATIONS
from earmark.server.store.database import Database, plain_errors

MIGRATION_LOCK = 0x4541524D  # any fixed number: nodes that start together migrate one after the other


def known_versions() -> list[str]:
    """Each migration's file name starts with its revision, so the usual start need not import Alembic."""
    return sorted(path.name.partition("_")[0] for path in (MIGRATIONS / "versions").glob("[0-9]*.py"))


def upgrade(database: Database) -> None:
    version = stored_version(database)
    known = known_versions()
    if version == known[-1]:
        return
    if version is not None and version not in known:
        raise InputError(
            f"The database has format {version}, from a newer Earmark; this one reads up to {known[-1]}. "
            "Nothing was changed. Upgrade Earmark to open it."
        )
    _migrate(database)


def stored_version(database: Database) -> str | None:
    """None if the database has no campaign's tables."""
    try:
        with database.read() as connection:
            if not inspect(connection).has_table("alembic_version"):
                return None
            version: str | None = connection.scalar(text("SELECT version_num FROM alembic_version"))
            return version
    except DatabaseError as error:
        raise InputError(f"The database cannot be read: {error.orig}. Restore a backup.") from error


def _migrate(database: Database) -> None:
    from alembic import command
    from alembic.config import Config

    if database.is_sqlite:
        with plain_errors(), database.engine.connect() as connection:
            connection.exec_driver_sql("PRAGMA journal_mode=WAL")
    with database.write() as connection:
        if not database.is_sqlite:
            connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({MIGRATION_LOCK})")
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        command.upgrade(config, "head")
