"""Many rows at once, without SQLAlchemy's cost for each row."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, TypeVar

from sqlalchemy import Connection, Table
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import DBAPIError

T = TypeVar("T")

ROWS_A_STATEMENT = 1000  # SQLite takes 32,766 values in one


def insert_many(connection: Connection, table: Table, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Insert tuples of plain Python values, in the order of `columns`."""
    quote = connection.dialect.identifier_preparer.quote
    target = f"{quote(table.name)} ({', '.join(map(quote, columns))})"
    driver_error = connection.dialect.loaded_dbapi.Error
    cursor: Any = connection.connection.cursor()
    try:
        if connection.dialect.name == "sqlite":
            # Not `executemany`: it gives up the interpreter's lock for each row, and a busy server keeps it long.
            blanks = f"({','.join('?' * len(columns))})"
            for batch in batches(rows, ROWS_A_STATEMENT):
                cursor.execute(f"INSERT INTO {target} VALUES {','.join([blanks] * len(batch))}", [*chain(*batch)])
        else:
            with cursor.copy(f"COPY {target} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
    except driver_error as error:
        raise DBAPIError.instance(target, None, error, driver_error) from error
    finally:
        cursor.close()


def upsert(connection: Connection, table: Table) -> postgresql.Insert | sqlite.Insert:
    """An INSERT that takes `on_conflict_do_nothing` and `on_conflict_do_update`."""
    return sqlite.insert(table) if connection.dialect.name == "sqlite" else postgresql.insert(table)


def batches(values: Iterable[T], size: int = 10_000) -> Iterator[list[T]]:
    """Split values for `IN (...)`: both databases limit the number of parameters."""
    remaining = iter(values)
    while batch := list(islice(remaining, size)):
        yield batch
