"""What learning has found out beside the labels. Plain values, quick to read in the web process."""

from typing import Any

from sqlalchemy import Connection

from earmark.server.store.settings import read_value, write_value


def save(connection: Connection, **findings: Any) -> None:
    for name, value in findings.items():
        write_value(connection, f"findings:{name}", value)


def audit(connection: Connection) -> dict[str, Any]:
    """The suggestions' `precision`, `low`, `high` and `asked`: `overall` (or None), by `tags` and by `origins`."""
    return read_value(connection, "findings:audit") or {"overall": None, "tags": {}, "origins": {}}


def players(connection: Connection) -> dict[int, dict[str, float]]:
    """By player id: the estimated `accuracy` of their `answers`, and the `precision` of the tags that they `typed`."""
    rows = read_value(connection, "findings:players") or []
    return {
        player: dict(zip(("accuracy", "answers", "precision", "typed"), rest, strict=True)) for player, *rest in rows
    }


def rates(connection: Connection) -> dict[str, float]:
    """Those fields of `earmark.engine.forecast.Rates` that there is enough evidence for."""
    return read_value(connection, "findings:rates") or {}
