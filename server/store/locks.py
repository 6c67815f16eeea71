"""Named locks that end with the process that holds them, however it dies.

They decide which process runs a game, the lobby or a job. SQLite campaigns use the operating system's file locks,
PostgreSQL campaigns its advisory locks, so Earmark keeps no membership of its own.
"""

from hashlib import blake2b
from pathlib import Path
from typing import Protocol

from filelock import FileLock, Timeout
from sqlalchemy import func, select

from earmark.server.store.database import Database, plain_errors

# A machine that vanishes closes no connection. With these, PostgreSQL frees its locks within about five seconds.
KEEPALIVE = "SET tcp_keepalives_idle = 2; SET tcp_keepalives_interval = 1; SET tcp_keepalives_count = 3"


class Locks(Protocol):
    """One holder. Use it from one thread at a time."""

    def take(self, name: str) -> bool:
        """Take the lock if it is free or ours, without waiting. Raises `StoreUnavailable` if our locks were lost."""

    def release(self, name: str) -> None: ...

    def close(self) -> None:
        """Release all."""


class FileLocks:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._held: dict[str, FileLock] = {}

    def take(self, name: str) -> bool:
        if name not in self._held:
            lock = FileLock(self._folder / name, thread_local=False)
            try:
                lock.acquire(blocking=False)
            except Timeout:
                return False
            self._held[name] = lock
        return True

    def release(self, name: str) -> None:
        self._held.pop(name).release()

    def close(self) -> None:
        for name in list(self._held):
            self.release(name)


class AdvisoryLocks:
    def __init__(self, database: Database) -> None:
        with plain_errors():
            self._connection = database.engine.connect().execution_options(isolation_level="AUTOCOMMIT")
            self._connection.exec_driver_sql(KEEPALIVE)
        self._held: set[str] = set()

    def take(self, name: str) -> bool:
        with plain_errors():
            if name in self._held:
                self._connection.scalar(select(1))  # the locks live exactly as long as this connection
            elif self._connection.scalar(select(func.pg_try_advisory_lock(_number(name)))):
                self._held.add(name)
        return name in self._held

    def release(self, name: str) -> None:
        self._held.remove(name)
        with plain_errors():
            self._connection.scalar(select(func.pg_advisory_unlock(_number(name))))

    def close(self) -> None:
        if not self._connection.closed:
            self._connection.invalidate()  # back in the pool, it would keep its locks
        self._connection.close()


def _number(name: str) -> int:
    return int.from_bytes(blake2b(name.encode(), digest_size=8).digest(), signed=True)
