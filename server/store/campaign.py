"""One campaign: its database and the folder that holds its audio and models."""

import secrets
from functools import cached_property
from pathlib import Path

from earmark.server.errors import InputError
from earmark.server.store.database import CACHE_MEGABYTES, Database, file_url
from earmark.server.store.locks import AdvisoryLocks, FileLocks, Locks
from earmark.server.store.settings import read_value, write_value
from earmark.server.store.upgrade import upgrade

DATABASE_FILE = "earmark.db"
MOVED_FILE = "moved-to-postgresql.db"


class Campaign:
    """Opening a campaign creates or migrates it. Without a URL, its database is a SQLite file in the folder."""

    def __init__(self, folder: Path, database_url: str | None = None, cache_megabytes: int = CACHE_MEGABYTES) -> None:
        self.folder = folder.resolve()
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # it holds the secret key and people's data
        except OSError as error:
            raise InputError(f"{folder} cannot be the data folder: {error.strerror}.") from error
        if not database_url and (self.folder / MOVED_FILE).exists():
            raise InputError(f"The campaign in {folder} was moved to PostgreSQL. Set EARMARK_DATABASE_URL.")
        if not (database_url or (self.folder / DATABASE_FILE).exists()):
            (self.folder / DATABASE_FILE).touch(0o600)  # the folder may be an old one that others can read
        self.database_url = database_url
        self.db = Database(database_url or file_url(self.folder / DATABASE_FILE), cache_megabytes)
        upgrade(self.db)

    def audio_path(self, clip: int) -> Path:
        """The playable clip, by the clip's row id."""
        return self.folder / f"audio/{clip // 1000}/{clip}.mp3"

    @property
    def models(self) -> Path:
        return self.folder / "models"

    @cached_property
    def secret(self) -> bytes:
        """Made on first use. It is in the database, so that all nodes share it."""
        with self.db.write() as connection:
            if read_value(connection, "secret") is None:
                write_value(connection, "secret", secrets.token_hex(32), replace=False)
            return bytes.fromhex(read_value(connection, "secret"))

    def locks(self) -> Locks:
        """A new holder of named locks."""
        return FileLocks(self.folder / "locks") if self.db.is_sqlite else AdvisoryLocks(self.db)

    def close(self) -> None:
        self.db.close()
