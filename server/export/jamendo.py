"""MTG-Jamendo's files: a row for each clip, ending in as many `category---tag` cells as it has yes labels.

That data set's reader needs ids that end in a number and knows three categories, so `clips.csv` and `tags.csv` lead
back to the campaign's own names.
"""

import csv
import re
from collections.abc import Hashable, Iterable, Sequence
from pathlib import Path

from earmark.game.categories import category_of
from earmark.server.export.audio import audio_files
from earmark.server.export.columns import listed, write_csv
from earmark.server.export.dataset import Dataset
from earmark.server.export.splits import SPLITS
from earmark.server.export.tables import clips, described, durations
from earmark.server.export.written import Written
from earmark.server.spreadsheets import guarded

_CATEGORIES = {"genre": "genre", "instrumentation": "instrument", "gender": "instrument"}
_ANY_OTHER = "mood/theme"


def write(dataset: Dataset, folder: Path) -> Written:
    spelt, files, collection = _spellings(dataset), audio_files(dataset), dataset.clips
    tracks = _ids("track", [clip.name for clip in collection])
    # An unknown artist or album is nobody else's.
    artists = _ids("artist", [clip.artist or (clip.track_id, clip.path or clip.name) for clip in collection])
    albums = _ids(
        "album",
        [
            clip.album if _is_id("album", clip.album) else (artist, clip.album)
            for clip, artist in zip(collection, artists, strict=True)
        ],
    )
    paths = [guarded(files.get(clip.id, clip.path)) for clip in collection]
    described_clips = zip(tracks, artists, albums, paths, durations(dataset), dataset.tags_by_clip(1), strict=True)
    rows = [[*row, f"{seconds:.1f}", *sorted(map(spelt.__getitem__, tags))] for *row, seconds, tags in described_clips]
    _write(folder / "autotagging.tsv", rows)
    for number, split in enumerate(SPLITS):
        _write(
            folder / f"autotagging-{split}.tsv",
            (row for row, own in zip(rows, dataset.splits, strict=True) if own == number),
        )
    table = [*clips(dataset), listed("jamendo_id", "The clip's `TRACK_ID`.", tracks)]
    write_csv(folder / "clips.csv", table)
    write_csv(folder / "tags.csv", [listed("tag", "", list(spelt)), listed("jamendo_tag", "", list(spelt.values()))])
    contents = {
        "autotagging.tsv": "Every clip with its yes labels. A tag that is neither a genre nor an instrument or voice "
        "is under `mood/theme`. A duration of 0 is unknown.",
        "autotagging-SPLIT.tsv": "The same, for one split.",
        "clips.csv": described("Every clip.", table),
        "tags.csv": "Each tag, and how the other files write it.",
    }
    return Written(contents, len(spelt), int((dataset.labels.labels > 0).sum()))


def _write(path: Path, rows: Iterable[Sequence[object]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, delimiter="\t")
        writer.writerow(["TRACK_ID", "ARTIST_ID", "ALBUM_ID", "PATH", "DURATION", "TAGS"])
        writer.writerows(rows)


def _is_id(kind: str, name: Hashable) -> bool:
    return isinstance(name, str) and re.fullmatch(f"{kind}_[0-9]+", name) is not None


def _ids(kind: str, names: Sequence[Hashable]) -> list[str]:
    """The names themselves if they came from such a file; else serial numbers."""
    if all(_is_id(kind, name) for name in names):
        return list(map(str, names))
    serials: dict[Hashable, int] = {}
    return [f"{kind}_{serials.setdefault(name, len(serials) + 1):07d}" for name in names]


def _spellings(dataset: Dataset) -> dict[str, str]:
    """By name. Each is different, and holds `---` once."""
    taken: dict[str, str] = {}
    for tag in dataset.labelled_tags:
        category, mark, word = tag.name.partition("---")
        if not mark or category not in (*_CATEGORIES.values(), _ANY_OTHER):
            category, word = _CATEGORIES.get(category_of(tag.name, tag.category) or "", _ANY_OTHER), tag.name
        spelling = f"{category}---{re.sub('-{3,}', '--', word)}"
        while spelling in taken:
            spelling += "_"
        taken[spelling] = tag.name
    return {name: spelling for spelling, name in taken.items()}
