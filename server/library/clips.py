"""`import clips`: a table that names and describes clips, with or without audio."""

import json
import os
from collections import Counter
from functools import cache
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

from earmark.server.library import limits
from earmark.server.library.naming import COLLECTION_LOCK, FileIndex, file_key, file_stem
from earmark.server.library.numbers import parse_number
from earmark.server.library.table import Faults, Table, quoted
from earmark.server.progress import Progress, unwatched
from earmark.server.spreadsheets import unguarded
from earmark.server.store import Campaign, clips
from earmark.server.store.clips import Clip, Description
from earmark.server.store.pacing import alone, write_in_turns

# MagnaTagATune's further columns, kept so that its clip file can be written again.
DETAILS = ("track_number", "url", "segmentStart", "segmentEnd", "original_url")

_ADVICE = "Use `earmark import audio FOLDER --metadata TABLE`; in a new campaign, unless the files were only renamed."


class Listed(NamedTuple):
    """A row of a clips table. `start` and `seconds` say where to cut, if the table does."""

    faults: Faults  # its table's
    row: int
    description: Description
    start: float | None = None
    seconds: float | None = None


def import_clips(
    campaign: Campaign, path: Path, progress: Progress = unwatched, *, encoding: str | None = None
) -> dict[str, Any]:
    """Add the table's clips, and update those that exist. An empty cell erases nothing. No other file is opened."""
    return store_clips(campaign, read_clips(path, encoding, progress))


def read_clips(path: Path, encoding: str | None = None, progress: Progress = unwatched) -> list[Listed]:
    table = Table(path, encoding)
    texts = [table.find(field) for field in ("path", "artist", "album", "title", "licence")]
    details = {name: at for name in DETAILS if (at := table.find(name)) is not None}
    start, seconds = table.find("start"), table.find("seconds")
    listed: dict[str, Listed] = {}
    pick = itemgetter(*(-1 if at is None else at for at in texts), *details.values())
    for row, cells in table.rows(progress):
        name = table.faults.name(row, cells[table.clip], "clip_id")
        values = [*map(str.strip, pick([*cells, ""]))]
        joined = "".join(values)
        if "'" in joined:
            values = [*map(unguarded, values)]
        if len(joined) > limits.TEXT_CHARACTERS and len(longest := max(values, key=len)) > limits.TEXT_CHARACTERS:
            table.faults.add(row, f"{quoted(longest)} is longer than {limits.TEXT_CHARACTERS:,} characters")
        further = json.dumps(dict(zip(details, values[len(texts) :], strict=True))) if details else ""
        entry = Listed(
            table.faults,
            row,
            Description._make([name, *values[: len(texts)], further]),
            None if start is None else _seconds(table, row, cells[start], start, 0),
            None if seconds is None else _seconds(table, row, cells[seconds], seconds, limits.SHORTEST_SECONDS),
        )
        if (first := listed.setdefault(name, entry)) is not entry and name and first[2:] != entry[2:]:
            table.faults.add(row, f"{quoted(name)} is described differently in row {first.row}")
    return list(listed.values())


def listed_files(table: Path, listed: list[Listed]) -> list[Path]:
    """The files that a clips table names and that are there."""
    is_folder = cache(lambda name: os.path.isdir(table.parent / name))  # noqa: PTH112 (Path raises on a long name)
    names = dict.fromkeys(entry.description.path.replace("\\", "/") for entry in listed)
    places = (table.parent / name for name in names if name and is_folder(name[: name.rfind("/") + 1]))
    return [place for place in places if os.path.isfile(place)]  # noqa: PTH113


def store_clips(campaign: Campaign, listed: list[Listed]) -> dict[str, Any]:
    with alone(campaign, COLLECTION_LOCK):
        with campaign.db.read() as connection:
            known = clips.all_clips(connection)
        matched = match_clips(known, [entry.description for entry in listed])
        _check_audio(known, listed)
        new, changes = [], []
        for entry in listed:
            if (clip := matched.get(entry.description.name)) is None:
                new.append(entry.description)
            elif entry.description == clip.description:
                continue
            elif (merged := entry.description.over(clip.description)) != clip.description:
                changes.append((clip.id, merged))
        write_in_turns(campaign.db, changes, clips.describe, weight=4)
        write_in_turns(campaign.db, new, clips.add)
    return {"added": len(new), "updated": len(changes), "present": len(listed) - len(new) - len(changes), "skipped": []}


def _check_audio(known: list[Clip], listed: list[Listed]) -> None:
    """Audio that came without a table has its file's name for an id, which the table may give to another file."""
    heard = {clip.description.name: clip for clip in known if clip.track_id is not None}
    files = cache(lambda: FileIndex(heard.values()))
    for entry in listed if heard else ():
        name, path = entry.description[:2]
        if path and (clip := heard.get(name)) and path != (own := clip.description.path):
            fits = files().find(path)
            if clip not in fits and (fits or file_stem(path) != file_stem(own)):
                entry.faults.add(
                    entry.row, f"the audio of {quoted(name)} is {quoted(own)}, not {quoted(path)}", _ADVICE
                )
    listed[0].faults.check()


def match_clips(known: list[Clip], descriptions: list[Description]) -> dict[str, Clip]:
    """The existing clip that each description means: the one with its id, or else the only clip of its audio file."""
    by_name = {clip.description.name: clip for clip in known}
    matched = {new.name: by_name[new.name] for new in descriptions if new.name in by_name}
    unclaimed = [clip for clip in known if clip.track_id is not None and clip.description.name not in matched]
    if unclaimed:
        files = FileIndex(unclaimed)
        mentions = Counter(file_key(new.path) for new in descriptions)
        others = [
            new
            for new in descriptions
            if new.name not in matched and (not new.path or mentions[file_key(new.path)] == 1)
        ]
        found = {new.name: fits[0] for new in others if len(fits := files.find(new.path or new.name)) == 1}
        claims = Counter(clip.id for clip in found.values())
        matched |= {name: clip for name, clip in found.items() if claims[clip.id] == 1}
    return matched


def _seconds(table: Table, row: int, cell: str, column: int, least: int) -> float | None:
    number = parse_number(cell)
    if cell.strip() and (number is None or not least <= number <= limits.TRACK_SECONDS):
        span = f"from {least} to {limits.TRACK_SECONDS:,}"
        table.faults.add(row, f"{quoted(cell)} under {quoted(table.headings[column])} is not seconds {span}")
    return number
