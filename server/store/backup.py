"""A consistent copy of a running campaign, and the move from SQLite to PostgreSQL."""

import os
import shutil
import tempfile
from contextlib import closing, suppress
from pathlib import Path

from earmark.server.errors import InputError
from earmark.server.progress import Progress
from earmark.server.store import model
from earmark.server.store.campaign import DATABASE_FILE, MOVED_FILE, Campaign
from earmark.server.store.copying import copy_rows, copy_to_file
from earmark.server.store.database import Database

# Files here never change once a row names them, so copying them after the database misses none.
LASTING = ("audio", "uploads")


def back_up(campaign: Campaign, target: Path, progress: Progress) -> None:
    """`target` becomes a data folder of its own, on SQLite. It appears whole or not at all."""
    target = target.resolve()
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise InputError(f"{target} exists already. Name a new folder for the backup.")
    if any(target.is_relative_to(campaign.folder / name) for name in (*LASTING, "models")):
        raise InputError(f"{target} is inside the folders that it would copy. Name a folder elsewhere.")
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=f".{target.name}-", dir=target.parent) as scratch:
        draft = Path(scratch) / "backup"
        draft.mkdir(mode=0o700)
        copy_to_file(campaign.db, draft / DATABASE_FILE, progress)
        for name in LASTING:
            _copy_folder(campaign.folder / name, draft / name)
        while True:
            current = model.current_name(campaign)
            _copy_folder(campaign.models, draft / "models")
            if model.current_name(campaign) == current:
                break
            shutil.rmtree(draft / "models")  # a training ended meanwhile
        if target.exists():
            target.rmdir()
        draft.rename(target)


def move_to_postgresql(campaign: Campaign, url: str, progress: Progress) -> int:
    """Copy all rows, and set the SQLite file aside so that nothing goes on writing to it. Returns their number."""
    with closing(Database(url)) as target, closing(campaign.locks()) as locks:
        if target.is_sqlite or not campaign.db.is_sqlite:
            raise InputError(
                "This moves a SQLite campaign to PostgreSQL. Unset EARMARK_DATABASE_URL, and name a postgresql:// URL."
            )
        if not locks.take("lobby"):
            raise InputError("The campaign is being served. Stop the server first, or new games would be left behind.")
        rows = copy_rows(campaign.db, target, progress)
        copy_to_file(campaign.db, campaign.folder / MOVED_FILE, progress)
        (campaign.folder / MOVED_FILE).chmod(0o600)
        campaign.close()
        for file in campaign.folder.glob(f"{DATABASE_FILE}*"):
            file.unlink()
    return rows


def _copy_folder(source: Path, target: Path) -> None:
    """Like `shutil.copytree`, but a file that the worker removes meanwhile is no error."""
    for folder, _, names in os.walk(source):
        place = target / Path(folder).relative_to(source)
        place.mkdir(parents=True, exist_ok=True)
        for name in names:
            with suppress(FileNotFoundError):
                shutil.copy2(Path(folder) / name, place / name)
