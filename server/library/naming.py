"""Which clips a table's cell means: it may give a clip's id, or the name of its file."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Literal
from unicodedata import normalize

import numpy as np

from earmark.engine.arrays import Indices
from earmark.server.errors import InputError
from earmark.server.library.table import Faults, quoted
from earmark.server.store import Campaign, clips
from earmark.server.store.clips import Clip, Description
from earmark.server.store.pacing import alone, write_in_turns

Unknown = Literal["refuse", "skip", "add"]

COLLECTION_LOCK = "import-collection"
SKIPS_LISTED = 100

_ADVICE = "Import the audio or the clips first, or choose --unknown skip or --unknown add."


def file_key(path: str) -> str:
    """A path as it is compared: systems differ in their slashes, case and composition of accents."""
    return normalize("NFC", path).replace("\\", "/").casefold().removeprefix("./")


def file_stem(path: str) -> str:
    return file_key(path).rpartition("/")[2].rsplit(".", 1)[0]


def endings(path: str) -> Iterator[str]:
    """`a/b/c.mp3`, `b/c.mp3`, `c.mp3`."""
    parts = file_key(path).split("/")
    return ("/".join(parts[first:]) for first in range(len(parts)))


class FileIndex:
    """Finds clips by their path, however much of its beginning either side leaves out."""

    def __init__(self, known: Iterable[Clip]) -> None:
        self._whole: defaultdict[str, list[Clip]] = defaultdict(list)
        self._ending: defaultdict[str, list[Clip]] = defaultdict(list)
        for clip in known:
            if path := clip.description.path:
                self._whole[file_key(path)].append(clip)
                for ending in endings(path):
                    self._ending[ending].append(clip)

    def find(self, path: str) -> list[Clip]:
        """The clips with exactly this path; else those whose path ends with it; else those that it ends with."""
        key = file_key(path)
        longer = (self._whole[ending] for ending in endings(path) if ending in self._whole)
        return self._whole.get(key) or self._ending.get(key) or next(longer, [])


def one_file(found: list[Clip]) -> bool:
    return len({(clip.track_id, clip.description.path) for clip in found}) == 1


class ClipNames:
    """Turns cells into row ids. Clips that are yet to be added get negative stand-ins, which `add_new` replaces."""

    def __init__(self, campaign: Campaign, faults: Faults, unknown: Unknown) -> None:
        self._campaign, self._faults, self._unknown = campaign, faults, unknown
        with campaign.db.read() as connection:
            self._ids = clips.ids_by_name(connection)
        self._new: dict[str, int] = {}
        self._skipped: list[dict[str, object]] = []

    def find(self, row: int, cell: str) -> tuple[int, ...]:
        """A file's name stands for all of its clips. Empty if the row is at fault or skipped."""
        if (clip := self._ids.get(cell)) and cell[0] != "'":
            return (clip,)
        return self._resolve(row, self._faults.name(row, cell, "clip_id"))

    def check(self, any_found: bool) -> None:
        """Raise `InputError` for the table's faults, or if every row was skipped."""
        self._faults.check()
        if self._skipped and not any_found:
            raise InputError(f"{self._faults.file} names no clip that is here. Import the audio or the clips first.")

    def add_new(self, found: Indices) -> Indices:
        """Add the unknown clips, and return what `find` gave with row ids in place of the stand-ins."""
        if not self._new:
            return found
        database = self._campaign.db
        with alone(self._campaign, COLLECTION_LOCK):
            with database.read() as connection:
                present = clips.ids_by_name(connection)
            write_in_turns(database, [Description(name) for name in self._new if name not in present], clips.add)
        with database.read() as connection:
            present = clips.ids_by_name(connection)
        ids = np.array([present[name] for name in self._new], np.intp)
        return np.where(found < 0, ids[np.maximum(-1 - found, 0)], found)

    def summary(self, skipped_rows: int) -> dict[str, object]:
        return {"new_clips": len(self._new), "skipped": self._skipped, "skipped_rows": skipped_rows}

    def _resolve(self, row: int, name: str) -> tuple[int, ...]:
        if not name:
            return ()
        if name in self._ids:
            return (self._ids[name],)
        if found := self._files.find(name) or self._stems.get(file_key(name)):
            if one_file(found):
                return tuple(clip.id for clip in found)
            self._faults.add(row, f"{quoted(name)} fits several files", "Give more of the path, or the clip_id.")
            return ()
        if self._unknown == "add":
            return (self._new.setdefault(name, -1 - len(self._new)),)
        if len(alike := self._loose.get(_loosely(name), [])) == 1 and not re.match(r"0\d+$", name):
            return (alike[0],)
        if self._unknown == "refuse":
            self._faults.add(row, f"no clip is called {quoted(name)}", _ADVICE)
        elif len(self._skipped) < SKIPS_LISTED:
            self._skipped.append({"file": self._faults.file, "row": row, "reason": f"no clip is called {quoted(name)}"})
        return ()

    @cached_property
    def _clips(self) -> list[Clip]:
        with self._campaign.db.read() as connection:
            return clips.all_clips(connection)

    @cached_property
    def _files(self) -> FileIndex:
        return FileIndex(self._clips)

    @cached_property
    def _stems(self) -> dict[str, list[Clip]]:
        stems = defaultdict(list)
        for clip in self._clips:
            if path := clip.description.path:
                stems[file_stem(path)].append(clip)
        return stems

    @cached_property
    def _loose(self) -> dict[str, list[int]]:
        loose = defaultdict(list)
        for name, clip in self._ids.items():
            loose[_loosely(name)].append(clip)
        return loose


def _loosely(name: str) -> str:
    """An id as it may come back from a spreadsheet or a data frame: 007 as 7 or 7.0."""
    digits = name.removesuffix(".0")
    return digits.lstrip("0") if digits.isdecimal() else normalize("NFC", name)
