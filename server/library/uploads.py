"""Files that came through the browser, in batches under the campaign's folder.

A batch fills under `uploads/incoming/` and moves up to `uploads/` when it is sealed, after which it cannot change.
Of a batch that has been imported, only the audio that became tracks is kept.
"""

import re
import secrets
import shutil
import time
from hashlib import blake2b
from pathlib import Path
from typing import NamedTuple

from werkzeug.security import safe_join

from earmark.server.errors import InputError
from earmark.server.store import Campaign, tracks

AUDIO, TABLE = "audio", "table"
ABANDONED_SECONDS = 86_400
FILE_BYTES = 2**30
PATH_CHARACTERS = 1000
SPARE_BYTES = 256 * 2**20  # an upload must never take the room that games need to store their moves
_BATCH = "[0-9a-f]{16}"


def begin(campaign: Campaign) -> str:
    for folder in _incoming(campaign).glob("*"):
        if folder.stat().st_mtime < time.time() - ABANDONED_SECONDS:
            shutil.rmtree(folder, ignore_errors=True)
    batch = secrets.token_hex(8)
    (_incoming(campaign) / batch).mkdir(parents=True)
    return batch


class Piece(NamedTuple):
    """Some bytes of a file."""

    part: str  # AUDIO or TABLE
    path: str  # from the folder that was chosen
    size: int  # of the whole file
    offset: int
    content: bytes


def store(campaign: Campaign, batch: str, piece: Piece) -> None:
    """A file's pieces come in order, and it joins the batch with its last. Starting it again replaces it."""
    folder, path, end = _filling(campaign, batch), piece.path, piece.offset + len(piece.content)
    name = f"“{path[:80]}”"
    place = safe_join(str(folder / piece.part), path) if path.strip("./") and "\0" not in path else None
    if place is None or len(path) > PATH_CHARACTERS:
        raise InputError(f"{name} cannot be the name of a file.")
    if piece.size > FILE_BYTES:
        raise InputError(f"{name} is larger than the limit of {FILE_BYTES >> 20:,} MB.")
    if shutil.disk_usage(folder).free < piece.size - piece.offset + SPARE_BYTES:
        raise InputError(f"The server's disk is too full for {name}. Make room there.")
    draft = folder / blake2b(place.encode(), digest_size=16).hexdigest()
    if end > piece.size or piece.offset not in (0, draft.exists() and draft.stat().st_size):
        raise InputError(f"A piece of {name} came out of turn.")
    try:
        Path(place).parent.mkdir(parents=True, exist_ok=True)
        with draft.open("ab" if piece.offset else "wb") as file:
            file.write(piece.content)
        if end == piece.size:
            draft.replace(place)
    except OSError as error:
        draft.unlink(missing_ok=True)
        raise InputError(f"{name} cannot be stored: {error.strerror}.") from error


def seal(campaign: Campaign, batch: str, part: str) -> str:
    """Returns a name for the batch, from the part that it must have."""
    folder = _filling(campaign, batch)
    names = sorted(path.name for path in (folder / part).glob("*"))
    if not names:
        raise InputError(f"No {part} file was uploaded.")
    folder.rename(sealed(campaign, batch))
    return names[0] + (f" and {len(names) - 1:,} more" if names[1:] else "")


def sealed(campaign: Campaign, batch: str) -> Path:
    return campaign.folder / "uploads" / batch


def whereabouts(campaign: Campaign, source: Path) -> Path:
    """Where a track's file is now. An uploaded one goes with the data folder, when that is moved or restored."""
    if upload := re.search(f"/uploads/({_BATCH})/({AUDIO}/.+)", source.as_posix(), re.DOTALL):
        here = sealed(campaign, upload[1]) / upload[2]
        return here if here.exists() else source
    return source


def tidy(campaign: Campaign, batch: str) -> None:
    """After an import, delete its table and the audio that was skipped."""
    with campaign.db.read() as connection:
        sources = {track.source for track in tracks.all_tracks(connection)}
    folder = sealed(campaign, batch)
    for path in sorted([folder, *folder.rglob("*")], reverse=True):
        if path.is_file() and path not in sources:
            path.unlink()
        elif path.is_dir() and not any(path.iterdir()):
            path.rmdir()


def _incoming(campaign: Campaign) -> Path:
    return campaign.folder / "uploads" / "incoming"


def _filling(campaign: Campaign, batch: str) -> Path:
    if not (re.fullmatch(_BATCH, batch) and (_incoming(campaign) / batch).is_dir()):
        raise InputError("This upload has expired or is being imported already. Choose the files again.")
    return _incoming(campaign) / batch
