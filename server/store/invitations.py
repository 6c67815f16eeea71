"""Links that admit a set number of people to a campaign that is by invitation only."""

import secrets
from typing import Any

from sqlalchemy import Connection, Row, select

from earmark.server.errors import InputError
from earmark.server.store.paging import Page, page_of
from earmark.server.store.schema.people import invitations, players

MOST_PLACES = 100_000
CLOSED = "This invitation is used up or was revoked. Ask the researchers for a new one."

_OPEN = ~invitations.c.revoked & (invitations.c.used < invitations.c.places)


def create(connection: Connection, note: str, places: int) -> None:
    if not 1 <= places <= MOST_PLACES:
        raise InputError(f"An invitation has from 1 to {MOST_PLACES:,} places.")
    connection.execute(invitations.insert().values(token=secrets.token_urlsafe(12), note=note, places=places))


def page(connection: Connection, number: int) -> Page:
    return page_of(connection, select(invitations).order_by(invitations.c.id.desc()), number)


def find(connection: Connection, token: str) -> Row[Any] | None:
    return connection.execute(select(_OPEN.label("open")).where(invitations.c.token == token)).first()


def accept(connection: Connection, token: str, player: int) -> None:
    take = invitations.update().where(invitations.c.token == token, _OPEN).values(used=invitations.c.used + 1)
    if connection.execute(take).rowcount != 1:
        raise InputError(CLOSED)
    connection.execute(players.update().where(players.c.id == player).values(invited=True))


def set_revoked(connection: Connection, invitation: int, revoked: bool) -> None:
    """Those who have already come in by it stay."""
    connection.execute(invitations.update().where(invitations.c.id == invitation).values(revoked=revoked))
