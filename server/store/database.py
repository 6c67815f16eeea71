"""Transactions on SQLite or PostgreSQL, with the same meaning on both.

`read` sees one consistent snapshot and blocks nobody. `write` commits durably or not at all. SQLite has one writer
at a time and games wait for it, so compute first and keep a `write` short.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError, IntegrityError, InterfaceError, OperationalError

from earmark.server.errors import InputError

CACHE_MEGABYTES = 32  # for each SQLite connection
WRITER_PATIENCE_SECONDS = 300  # longer than the largest import holds SQLite's write lock
URGENT_TRIES = 500

_SNAPSHOT = "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY"


class StoreUnavailable(Exception):
    """The database cannot be reached or cannot store more. Nothing of the transaction was kept."""


class Conflict(Exception):
    """Another transaction got there first. Nothing of this one was kept."""


class Database:
    def __init__(self, url: str | URL, cache_megabytes: int = CACHE_MEGABYTES) -> None:
        try:
            address = make_url(url)
        except ArgumentError as error:
            raise InputError("EARMARK_DATABASE_URL is not a database URL, such as postgresql://host/name.") from error
        backend = address.get_backend_name()
        if backend not in ("sqlite", "postgres", "postgresql"):
            raise InputError(f"Earmark stores its data in SQLite or PostgreSQL, not {backend}.")
        self.is_sqlite = backend == "sqlite"
        # Parameters stay out of error messages and logs: they hold players' words and password hashes.
        options: dict[str, Any] = {"pool_size": 8, "max_overflow": 24, "hide_parameters": True}
        if self.is_sqlite:
            self.engine = create_engine(address, connect_args={"timeout": WRITER_PATIENCE_SECONDS}, **options)
            event.listen(self.engine, "connect", lambda connection, _: _prepare_sqlite(connection, cache_megabytes))
            return
        try:
            self.engine = create_engine(
                address.set(drivername="postgresql+psycopg"),
                connect_args={"connect_timeout": 5, "tcp_user_timeout": 5000},
                pool_pre_ping=True,
                **options,
            )
        except ImportError as error:
            raise InputError('PostgreSQL needs the "cluster" extra: pip install ".[cluster]"') from error
        event.listen(self.engine, "connect", _prepare_postgresql)

    def twin(self, cache_megabytes: int) -> "Database":
        """The same database, through connections of its own."""
        return Database(self.engine.url, cache_megabytes)

    @contextmanager
    def read(self) -> Iterator[Connection]:
        with plain_errors(), self.engine.begin() as connection:
            connection.exec_driver_sql("BEGIN" if self.is_sqlite else _SNAPSHOT)
            yield connection

    @contextmanager
    def write(self, *, urgent: bool = False) -> Iterator[Connection]:
        """Waiting SQLite writers poll, ever more slowly. An `urgent` one keeps polling every millisecond."""
        with plain_errors(), self.engine.begin() as connection:
            if self.is_sqlite:
                _take_write_lock(connection, urgent)
            yield connection

    def close(self) -> None:
        self.engine.dispose()


def file_url(path: Path) -> URL:
    return URL.create("sqlite", database=str(path))


@contextmanager
def plain_errors() -> Iterator[None]:
    """Turn the drivers' errors into the two that callers can act on."""
    try:
        yield
    except IntegrityError as error:
        raise Conflict(str(error.orig)) from error
    except (OperationalError, InterfaceError) as error:
        raise StoreUnavailable(f"The database is not available: {str(error.orig).splitlines()[0]}") from error


def _take_write_lock(connection: Connection, urgent: bool) -> None:
    """At the start: a transaction that reads and then writes fails at once when another writer got in between."""
    if urgent:
        driver: Any = connection.connection.driver_connection
        driver.execute("PRAGMA busy_timeout=1")
        for _ in range(URGENT_TRIES):
            with suppress(sqlite3.OperationalError):  # the usual way below reports a lasting one
                driver.execute("BEGIN IMMEDIATE")
                break
        driver.execute(f"PRAGMA busy_timeout={1000 * WRITER_PATIENCE_SECONDS}")
        if driver.in_transaction:
            return
    connection.exec_driver_sql("BEGIN IMMEDIATE")


def _prepare_sqlite(connection: sqlite3.Connection, cache_megabytes: int) -> None:
    connection.isolation_level = None  # `Database` issues its own BEGIN
    # secure_delete: a withdrawn person's words must not linger in free pages.
    for pragma in ("synchronous=FULL", "foreign_keys=ON", "secure_delete=ON", f"cache_size=-{1000 * cache_megabytes}"):
        connection.execute(f"PRAGMA {pragma}")


def _prepare_postgresql(connection: Any, _record: Any) -> None:
    connection.execute("SET jit = off")  # it spends half a second compiling queries that run in a tenth
    connection.commit()
