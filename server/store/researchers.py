"""Researchers, and the one-time link that creates the first of them."""

import secrets
from hmac import compare_digest

from sqlalchemy import Connection, select

from earmark.server.store.schema.operation import settings
from earmark.server.store.schema.people import players
from earmark.server.store.settings import read_value, write_value

OWNER_PATH = "/owner/"
_TOKEN = "owner token"


def names(connection: Connection) -> list[str]:
    """Those who can sign in to the researcher's area, oldest first."""
    query = select(players.c.name).where(players.c.role == "researcher", players.c.login.is_not(None))
    return list(connection.scalars(query.order_by(players.c.id)))


def owner_link(connection: Connection) -> str | None:
    """The path that creates the owner's account, or None once there is a researcher. Needs a `write`."""
    if names(connection):
        return None
    write_value(connection, _TOKEN, secrets.token_urlsafe(24), replace=False)
    return OWNER_PATH + str(read_value(connection, _TOKEN))


def is_owner_token(connection: Connection, token: str) -> bool:
    stored = read_value(connection, _TOKEN)
    return bool(stored) and compare_digest(stored.encode(), token.encode()) and not names(connection)


def spend_owner_token(connection: Connection, token: str) -> bool:
    """True for one caller only, even when two come at once."""
    spend = settings.delete().where(settings.c.name == _TOKEN)
    return is_owner_token(connection, token) and connection.execute(spend).rowcount == 1
