"""`import audio`: from files and folders to tracks, clips, features and genre labels.

A file is known by the digest of its bytes. All that comes of one file is stored in one transaction.
"""

import os
import time
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from earmark.server.digests import digest_of
from earmark.server.errors import InputError
from earmark.server.library import limits
from earmark.server.library.analysis import Analysis, Order, analyse
from earmark.server.library.clips import Listed, read_clips
from earmark.server.library.cores import GAVE_UP, on_all_cores
from earmark.server.library.folders import Found, survey
from earmark.server.library.naming import COLLECTION_LOCK, FileIndex, one_file
from earmark.server.library.sheets import shown
from earmark.server.library.shelf import Shelf
from earmark.server.progress import Progress, unwatched
from earmark.server.store import Campaign
from earmark.server.store.clips import Clip
from earmark.server.store.pacing import alone

COMMIT_SECONDS = 0.5
COMMIT_FILES = 16
SIFTS_A_FILE = 10  # taking the digests is about a tenth of the work, and the progress must not run backwards


def import_audio(
    campaign: Campaign,
    paths: Sequence[Path],
    progress: Progress = unwatched,
    *,
    metadata: Path | None = None,
    seconds: float = 30,
    clips_per_track: int = 1,
    genres: bool = True,
    encoding: str | None = None,
) -> dict[str, Any]:
    """Files that cannot be used are listed under `skipped`. `added + present + copies` is 0 if none could."""
    if not (
        limits.SHORTEST_SECONDS <= seconds <= limits.CLIP_SECONDS and 1 <= clips_per_track <= limits.CLIPS_PER_TRACK
    ):
        raise InputError(
            f"A clip lasts {limits.SHORTEST_SECONDS} to {limits.CLIP_SECONDS} seconds, "
            f"and a track gives 1 to {limits.CLIPS_PER_TRACK} clips."
        )
    found = survey(paths, leave_out=campaign.audio_path(0).parent.parent)
    rows = _rows_by_file(metadata, read_clips(metadata, encoding), found.files) if metadata else {}
    with alone(campaign, COLLECTION_LOCK):
        shelf = Shelf(campaign, rows, genres=genres)
        for folder, reason in found.unreadable:
            shelf.skip(folder, reason)
        fresh = _sift(shelf, found.files, lambda done, total: progress(done // SIFTS_A_FILE, total))
        orders = [_order(file, rows.get(file.path, []), seconds, clips_per_track) for file, _ in fresh]
        ready: list[tuple[Found, str, Analysis]] = []
        stored_at = time.monotonic()
        for done, ((file, digest), result) in enumerate(zip(fresh, on_all_cores(analyse, orders), strict=True), 1):
            if isinstance(result, Analysis):
                ready.append((file, digest, result))
            else:
                shelf.skip(file.label, result or GAVE_UP)
            if len(ready) >= COMMIT_FILES or time.monotonic() > stored_at + COMMIT_SECONDS:
                shelf.store(ready)
                ready, stored_at = [], time.monotonic()
            progress(len(found.files) - (len(fresh) - done) * (SIFTS_A_FILE - 1) // SIFTS_A_FILE, len(found.files))
        shelf.store(ready)
    unlisted = sum(file.path not in rows for file in found.files) if metadata else 0
    return shelf.summary() | {"other_files": found.others, "not_in_metadata": unlisted}


def _sift(shelf: Shelf, files: list[Found], progress: Progress) -> list[tuple[Found, str]]:
    """The files with bytes that are new, and their digests."""

    def digest(file: Found) -> str | OSError:
        try:
            if file.path.is_file() and file.path.stat().st_size:
                return digest_of(file.path)
        except OSError as error:
            return error
        return shown(file.path)  # the analysis will say what is wrong with it

    fresh = []
    with ThreadPoolExecutor(2) as threads:
        for done, (file, result) in enumerate(zip(files, threads.map(digest, files), strict=True), 1):
            if isinstance(result, OSError):
                shelf.skip(file.label, str(result.strerror).lower())
            elif shelf.is_new(file, result):
                fresh.append((file, result))
            progress(done, len(files))
    shelf.redescribe()
    return fresh


def _rows_by_file(table: Path, listed: list[Listed], files: list[Found]) -> dict[Path, list[Listed]]:
    """A row's path is relative to the table. Where no file lies there, the end of the path or the id may name one."""
    given = {file.path for file in files}
    index = FileIndex(Clip(at, at, listed[0].description._replace(path=file.label)) for at, file in enumerate(files))
    stems = defaultdict(list)
    for file in files:
        stems[Path(file.label).stem].append(file.path)
    rows: defaultdict[Path, list[Listed]] = defaultdict(list)
    guessed: defaultdict[Path, list[Listed]] = defaultdict(list)
    for entry in listed:
        name, path = entry.description[:2]
        place = Path(os.path.realpath(table.parent / path.replace("\\", "/")))
        if path and os.path.isfile(place):  # noqa: PTH113 (Path.is_file raises on a name that is too long)
            if place in given:
                rows[place].append(entry)
        elif one_file(fits := index.find(path or name)):
            guessed[files[fits[0].id].path].append(entry)
        elif not path and len(stems.get(name, ())) == 1:
            guessed[stems[name][0]].append(entry)
    sure = {path: entries for path, entries in guessed.items() if len({e.description.path for e in entries}) == 1}
    if files and not (rows or sure):
        raise InputError(f"No row of {shown(table)} names one of these files. Its paths start from its own folder.")
    return sure | rows


def _order(file: Found, rows: list[Listed], seconds: float, most: int) -> Order:
    if rows and all(row.start is not None for row in rows):
        places = tuple((row.start or 0.0, min(row.seconds or seconds, limits.CLIP_SECONDS)) for row in rows)
        return Order(file.path, seconds, len(rows), places)
    return Order(file.path, seconds, len(rows) if len(rows) > 1 else most)
