"""Copying a whole campaign's rows into another database, from one consistent snapshot."""

import sqlite3
from contextlib import closing
from pathlib import Path

from sqlalchemy import Connection, Table, func, select

from earmark.server.errors import InputError
from earmark.server.progress import Progress
from earmark.server.store.bulk import insert_many
from earmark.server.store.database import Database, file_url
from earmark.server.store.schema import metadata
from earmark.server.store.upgrade import upgrade

ROWS_AT_ONCE = 5000


def copy_to_file(source: Database, path: Path, progress: Progress) -> None:
    """Write a SQLite database at `path`, whichever kind the source is."""
    if not source.is_sqlite:
        with closing(Database(file_url(path))) as target:
            copy_rows(source, target, progress)
        return
    with source.read() as connection, closing(sqlite3.connect(path)) as file:
        driver = connection.connection.driver_connection
        assert driver is not None
        driver.backup(file)  # in one step, so that writers meanwhile never make it start over


def copy_rows(source: Database, target: Database, progress: Progress) -> int:
    """All or nothing, into an empty database. Returns the number of rows."""
    upgrade(target)
    tables, done = metadata.sorted_tables, 0
    with source.read() as reading, target.write() as writing:
        if any(_count(writing, table) for table in tables):
            raise InputError("That database already holds a campaign. Nothing was changed; name an empty one.")
        total = sum(_count(reading, table) for table in tables)
        for table in tables:
            # A merged tag refers to another tag, which must be there first.
            order = [key.parent.is_not(None) for key in table.foreign_keys if key.column.table is table]
            rows = reading.execute(
                select(table).order_by(*order, *table.primary_key).execution_options(yield_per=ROWS_AT_ONCE)
            )
            for batch in rows.partitions():
                insert_many(writing, table, table.c.keys(), map(tuple, batch))
                progress(done := done + len(batch), total)
            if not target.is_sqlite and (serial := table.autoincrement_column) is not None:
                sequence = func.pg_get_serial_sequence(table.name, serial.name)
                writing.execute(select(func.setval(sequence, func.max(serial))))
        if not target.is_sqlite:  # or the first pages and jobs are planned for empty tables
            writing.exec_driver_sql(f"ANALYZE {', '.join(table.name for table in tables)}")
    return done


def _count(connection: Connection, table: Table) -> int:
    return connection.execute(select(func.count()).select_from(table)).scalar_one()
