"""Names and passwords of members and researchers.

Hashing takes tens of milliseconds, so it never happens inside a transaction.
"""

import secrets
import unicodedata
from functools import cache
from typing import NamedTuple

from sqlalchemy import Connection, select
from werkzeug.security import check_password_hash, generate_password_hash

from earmark.server.errors import InputError
from earmark.server.store import players
from earmark.server.store.database import Database
from earmark.server.store.players import Player
from earmark.server.store.schema.people import players as rows

NAME_LENGTHS = range(2, 31)
PASSWORD_LENGTHS = range(8, 257)
NAME_PUNCTUATION = " .-_'@"


class BadName(InputError):
    pass


class BadPassword(InputError):
    pass


class Credentials(NamedTuple):
    """The columns of someone who can sign in."""

    name: str
    login: str
    password: str  # hashed


def credentials(name: str, password: str) -> Credentials:
    """Check a new name and password, and hash the password."""
    name = _tidy(name)
    if len(name) not in NAME_LENGTHS:
        raise BadName(f"A name has {NAME_LENGTHS[0]} to {NAME_LENGTHS[-1]} characters.")
    if not any(map(str.isalnum, name)) or not all(map(_fits_a_name, name)):
        raise BadName("A name is made of letters and digits, with spaces and . - _ ' @ between them.")
    return Credentials(name, login_of(name), hashed(password))


def login_of(name: str) -> str:
    """Names that differ only in case, spacing or Unicode form are one name."""
    return _tidy(name).casefold()


def hashed(password: str) -> str:
    if len(password) not in PASSWORD_LENGTHS:
        raise BadPassword(f"A password has {PASSWORD_LENGTHS[0]} to {PASSWORD_LENGTHS[-1]} characters.")
    return generate_password_hash(unicodedata.normalize("NFKC", password))


def create(connection: Connection, given: Credentials, role: str) -> Player:
    _require_free(connection, given)
    return players.create(connection, role=role, **given._asdict())


def register(connection: Connection, guest: int, given: Credentials) -> Player:
    """Make a guest a member, with all that they have earned and said."""
    _require_free(connection, given)
    return _change(connection, guest, role="member", **given._asdict())


def set_password(connection: Connection, player: int, password_hash: str) -> Player:
    return _change(connection, player, password=password_hash)


def find(connection: Connection, name: str) -> Player | None:
    login = login_of(name)
    if not all(map(_fits_a_name, login)):  # PostgreSQL would refuse a NUL
        return None
    player = connection.scalar(select(rows.c.id).where(rows.c.login == login))
    return None if player is None else players.find(connection, player)


def authenticate(db: Database, name: str, password: str) -> Player | None:
    """The owner of this name and password. An unknown name takes as long as a wrong password."""
    with db.read() as connection:
        player = find(connection, name)
        stored = connection.scalar(select(rows.c.password).where(rows.c.id == player.id)) if player else None
    return player if check_password_hash(stored or _decoy(), unicodedata.normalize("NFKC", password)) else None


def _change(connection: Connection, player: int, **columns: str) -> Player:
    """Raising the epoch ends every session of the player; the caller signs the present one in again."""
    connection.execute(rows.update().where(rows.c.id == player).values(epoch=rows.c.epoch + 1, **columns))
    if changed := players.find(connection, player):
        return changed
    raise InputError("This account no longer exists.")


def _require_free(connection: Connection, given: Credentials) -> None:
    if find(connection, given.name):
        raise BadName(f"The name “{given.name}” is taken.")


def _tidy(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).split())


def _fits_a_name(character: str) -> bool:
    return character in NAME_PUNCTUATION or unicodedata.category(character)[0] in "LMN"


@cache
def _decoy() -> str:
    return generate_password_hash(secrets.token_hex())
