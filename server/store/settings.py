"""What the researcher has chosen for the campaign, and other single values."""

import json
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta
from sqlalchemy import Connection, bindparam, select

from earmark.game.rules import Rules
from earmark.server.errors import InputError
from earmark.server.store import revisions
from earmark.server.store.bulk import upsert
from earmark.server.store.schema.operation import settings

_VALUE = select(settings.c.value).where(settings.c.name == bindparam("name"))


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    title: Annotated[str, Meta(min_length=1, max_length=80)] = "Earmark"
    instructions: Annotated[str, Meta(max_length=5000)] = ""
    consent_text: Annotated[str, Meta(max_length=50_000)] = ""
    consent_version: int = 0  # 0 while no consent is asked
    game_seconds: Annotated[int, Meta(ge=10, le=1800)] = 180
    verify_every: Annotated[int, Meta(ge=0, le=20)] = 3  # 0: no verification rounds
    bonus_rounds: bool = True
    fixed_vocabulary: bool = False
    invitation_only: bool = False
    catalogue_open: bool = False
    features: Literal["auto", "audio", "imported", "both"] = "auto"
    prolific_minutes: Annotated[float, Meta(gt=0, le=240)] = 15
    completion_code: Annotated[str, Meta(pattern=r"^[A-Za-z0-9_-]{0,64}\Z")] = ""  # empty: the Prolific link is off
    no_consent_code: Annotated[str, Meta(pattern=r"^[A-Za-z0-9_-]{0,64}\Z")] = ""
    no_sound_code: Annotated[str, Meta(pattern=r"^[A-Za-z0-9_-]{0,64}\Z")] = ""

    @property
    def rules(self) -> Rules:
        return Rules(self.game_seconds, self.verify_every, self.bonus_rounds)

    @property
    def prolific_seconds(self) -> float:
        return self.prolific_minutes * 60


def load(connection: Connection) -> Settings:
    return msgspec.convert(read_value(connection, "campaign") or {}, Settings)


def change(connection: Connection, **changes: Any) -> Settings:
    """Change some settings. Values may be text, as a form or a command line gives them."""
    chosen = (read_value(connection, "campaign") or {}) | changes
    try:
        changed = msgspec.convert(chosen, Settings, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"Not a valid setting: {error}") from error
    write_value(connection, "campaign", {name: getattr(changed, name) for name in chosen})
    revisions.bump(connection, "settings")
    return changed


def read_value(connection: Connection, name: str) -> Any:
    return json.loads(connection.scalar(_VALUE, {"name": name}) or "null")


def write_value(connection: Connection, name: str, value: Any, *, replace: bool = True) -> None:
    text = json.dumps(value)
    insert = upsert(connection, settings).values(name=name, value=text)
    connection.execute(
        insert.on_conflict_do_update(index_elements=["name"], set_={"value": text})
        if replace
        else insert.on_conflict_do_nothing()
    )
