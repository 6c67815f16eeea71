"""What players report about a clip or a partner. Sending a report again adds nothing."""

from sqlalchemy import Connection, select

from earmark.server.store.schema.people import reports
from earmark.server.store.schema.play import seats


def tablemates(connection: Connection, game: int) -> list[int]:
    """Everyone who has sat in the game: those still there first, then the latest to leave."""
    order = seats.c.left_at.desc().nulls_first()
    return list(connection.scalars(select(seats.c.player_id).where(seats.c.game_id == game).order_by(order)))


def file(
    connection: Connection, player: int, reason: str, at: float, game: int | None, partner: int | None, clip: int | None
) -> None:
    report = {"player_id": player, "reason": reason, "game_id": game, "partner_id": partner, "clip_id": clip}
    waiting = select(reports.c.id).filter_by(**report, handled=False)
    if connection.scalar(waiting.limit(1)) is None:
        connection.execute(reports.insert().values(at=at, **report))
