"""Who a player is, whether they may play, and their points."""

import secrets
import time
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from sqlalchemy import Connection, bindparam, select, text

from earmark.server.store.schema.people import players
from earmark.server.store.settings import Settings

DAY_SECONDS = 86_400

OBSTACLES = {
    "consent": "Please read and accept the consent form first.",
    "invitation": "This campaign is by invitation only. Open the link that you were sent.",
    "excluded": "You can no longer take part in this campaign.",
}


class Player(NamedTuple):
    id: int
    name: str
    role: str
    epoch: int
    points: int
    consent: int
    invited: bool
    excluded: bool

    @property
    def is_researcher(self) -> bool:
        return self.role == "researcher"

    @property
    def is_invited(self) -> bool:
        return self.invited or self.is_researcher

    def obstacle(self, settings: Settings) -> Literal["excluded", "invitation", "consent"] | None:
        """Why this player may give no evidence yet, if anything stands in the way."""
        if self.excluded:
            return "excluded"
        if settings.invitation_only and not self.is_invited:
            return "invitation"
        if self.consent < settings.consent_version:
            return "consent"
        return None


_FIND = select(*(players.c[field] for field in Player._fields)).where(
    players.c.id == bindparam("player"), ~players.c.withdrawn
)
# As text, which both databases read alike: building an upsert for each commit costs more than running it.
_ADD_TO_TOTAL = text("UPDATE players SET points = points + :more WHERE id = :who")
_ADD_TO_DAY = text(
    "INSERT INTO scores (player_id, day, points) VALUES (:who, :day, :more) "
    "ON CONFLICT (player_id, day) DO UPDATE SET points = scores.points + excluded.points"
)


def new_pseudonym() -> str:
    return f"p{secrets.token_hex(6)}"


def create(connection: Connection, name: str, role: str = "guest", **columns: Any) -> Player:
    values = {"pseudonym": new_pseudonym(), "name": name, "role": role, "created_at": time.time(), **columns}
    return Player(*connection.execute(players.insert().returning(*_FIND.selected_columns), values).one())


def find(connection: Connection, player: int) -> Player | None:
    row = connection.execute(_FIND, {"player": player}).first()
    return Player(*row) if row else None


def identify(connection: Connection, session: Mapping[str, Any]) -> Player | None:
    """The player whom a session names, unless they have withdrawn or their sessions were ended."""
    player = find(connection, session["player"]) if "player" in session else None
    return player if player and player.epoch == session.get("epoch") else None


def award(connection: Connection, points: Mapping[int, int], at: float) -> None:
    """Add to each player's total and to their score of the day."""
    if rows := [{"who": who, "more": more, "day": int(at // DAY_SECONDS)} for who, more in sorted(points.items())]:
        connection.execute(_ADD_TO_TOTAL, rows)
        connection.execute(_ADD_TO_DAY, rows)
