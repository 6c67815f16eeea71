"""The consent text's versions, and who agreed to which. A version never changes, and its number is never reused."""

import re
import time
from typing import Any

from sqlalchemy import Connection, Row, func, select

from earmark.server.errors import InputError
from earmark.server.locations import TEMPLATES
from earmark.server.store import settings
from earmark.server.store.bulk import upsert
from earmark.server.store.schema.people import consent_texts, consents, players
from earmark.server.store.settings import Settings

OUTLINE = TEMPLATES / "research" / "consent_outline.txt"


def configure(connection: Connection, changes: dict[str, Any]) -> Settings:
    """Change settings as a researcher may: a new consent text is a new version, which everyone is asked to accept."""
    if "consent_version" in changes:
        raise InputError("consent_version cannot be set: it rises by itself when consent_text changes.")
    changes = {name: _tidy(value) if isinstance(value, str) else value for name, value in changes.items()}
    before = settings.load(connection).consent_text
    if (text := changes.get("consent_text", before)) != before:
        changes["consent_version"] = _add_version(connection, text) if text else 0
    changed = settings.change(connection, **changes)
    codes = [code for code in (changed.completion_code, changed.no_consent_code, changed.no_sound_code) if code]
    if len(set(codes)) < len(codes):
        raise InputError("The Prolific codes must differ, or someone who stops early is paid as if they had finished.")
    if changed.completion_code and not changed.consent_text:
        raise InputError("Prolific participants must be asked for consent, so a completion code needs a consent text.")
    return changed


def accept(connection: Connection, player: int, version: int) -> None:
    if not version or version != settings.load(connection).consent_version:
        raise InputError("The consent text changed while you were reading it. Go back and read the new one.")
    record = upsert(connection, consents).values(player_id=player, version=version, at=time.time())
    connection.execute(record.on_conflict_do_nothing())
    connection.execute(players.update().where(players.c.id == player).values(consent=version))


def versions(connection: Connection) -> list[Row[Any]]:
    """Newest first, each with how many people `accepted` it."""
    accepted = select(func.count()).where(consents.c.version == consent_texts.c.version).scalar_subquery()
    query = select(consent_texts, accepted.label("accepted")).order_by(consent_texts.c.version.desc())
    return list(connection.execute(query))


def _add_version(connection: Connection, text: str) -> int:
    if unfilled := [blank for blank in re.findall(r"\[.*?\]", OUTLINE.read_text("utf-8")) if blank in text]:
        raise InputError(f"Fill in the consent text where it says {' and '.join(unfilled)}.")
    version = (connection.scalar(select(func.max(consent_texts.c.version))) or 0) + 1
    connection.execute(consent_texts.insert().values(version=version, at=time.time(), text=text))
    return version


def _tidy(text: str) -> str:
    """A browser sends line ends as CRLF, which must not count as a change."""
    return "\n".join(text.strip().splitlines())
