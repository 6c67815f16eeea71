"""Exports that wait on the server to be downloaded.

An archive's name starts with how many withdrawals there had been when its export began. After another withdrawal it
may hold that person's words, so it is never served again, and is deleted.
"""

import secrets
from pathlib import Path

from earmark.server.store import revisions
from earmark.server.store.campaign import Campaign

KEPT = 5
LOCK = "archives"  # held while a draft is written, as a second worker may be clearing drafts away


def folder(campaign: Campaign) -> Path:
    return campaign.folder / "exports"


def new_path(campaign: Campaign) -> Path:
    """Ask for it before reading anything that goes into the archive."""
    folder(campaign).mkdir(exist_ok=True)
    return folder(campaign) / f"{_withdrawals(campaign)}-{secrets.token_hex(8)}.zip"


def available(campaign: Campaign) -> dict[str, Path]:
    return {path.name: path for path in folder(campaign).glob(f"{_withdrawals(campaign)}-*.zip")}


def prune(campaign: Campaign) -> None:
    """Delete all but the newest few that may be served."""
    present = list(folder(campaign).glob("*.zip"))
    kept = sorted(available(campaign).values(), key=lambda path: path.stat().st_mtime_ns)[-KEPT:]
    for path in set(present) - set(kept):
        path.unlink(missing_ok=True)


def _withdrawals(campaign: Campaign) -> int:
    with campaign.db.read() as connection:
        return revisions.current(connection)["withdrawals"]
