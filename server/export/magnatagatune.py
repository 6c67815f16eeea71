"""MagnaTagATune's three files, in its dialect: tab-separated, every field quoted, CRLF."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from earmark.engine.arrays import batches
from earmark.server.export.audio import audio_files
from earmark.server.export.columns import coded, listed, quoted, write_csv
from earmark.server.export.dataset import Dataset
from earmark.server.export.splits import SPLITS
from earmark.server.export.tables import details_of
from earmark.server.export.written import Written
from earmark.server.store import comparisons

_CLIP_COLUMNS = "clip_id track_number title artist album url segmentStart segmentEnd original_url mp3_path"
_CELLS_AT_ONCE = 1_000_000
_ZERO = np.frombuffer(b'\t"0"', np.uint8)


def write(dataset: Dataset, folder: Path) -> Written:
    files = audio_files(dataset)
    paths = [files.get(clip.id, clip.path) for clip in dataset.clips]
    _write(folder / "clip_info_final.csv", _CLIP_COLUMNS.split(), _clip_rows(dataset, paths))
    headings = [f"clip{n}_{what}" for what in ("id", "numvotes", "mp3_path") for n in (1, 2, 3)]
    _write(folder / "comparisons_final.csv", headings, _comparison_rows(dataset, paths))
    given, lost = _write_annotations(folder / "annotations_final.csv", dataset, paths)
    names = listed("clip_id", "", [clip.name for clip in dataset.clips])
    write_csv(folder / "splits.csv", [names, coded("split", "", SPLITS, dataset.splits)])
    contents = {
        "annotations_final.csv": "Each clip that has a path, with 1 under the tags that people labelled yes. "
        "A 0 means no, unsure or, most often, that nobody said.",
        "clip_info_final.csv": "Every clip.",
        "comparisons_final.csv": "For each three clips of a bonus round, how many players found each the odd one out.",
        "splits.csv": "Each clip's split, comma-separated.",
    }
    note = f"Labels left out, as this format annotates only clips that have a path: {lost:,}."
    return Written(contents, len(dataset.labelled_tags), given, notes=(note,) if lost else ())


def _line(cells: Iterable[str]) -> str:
    return "\t".join(map(quoted, cells)) + "\r\n"


def _write(path: Path, headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        file.write(_line(headings))
        file.writelines(map(_line, rows))


def _clip_rows(dataset: Dataset, paths: list[str]) -> Iterator[Sequence[str]]:
    for clip, details, path in zip(dataset.clips, details_of(dataset), paths, strict=True):
        start, end = details.get("segmentStart", ""), details.get("segmentEnd", "")
        if not start and clip.start is not None and clip.seconds is not None:
            start, end = str(round(clip.start)), str(round(clip.start + clip.seconds))
        number, url, original = details.get("track_number", ""), details.get("url", ""), details.get("original_url", "")
        yield clip.name, number, clip.title, clip.artist, clip.album, url, start, end, original, path


def _comparison_rows(dataset: Dataset, paths: list[str]) -> Iterator[Sequence[str]]:
    votes = dataset.clip_places[comparisons.votes(dataset.connection)]
    odd_ones: dict[tuple[int, ...], Counter[int]] = {}
    for vote in votes[(votes >= 0).all(axis=1)].tolist():
        odd_ones.setdefault(tuple(sorted(vote)), Counter())[vote[0]] += 1
    for three, counts in sorted(odd_ones.items()):
        yield [dataset.clips[c].name for c in three] + [str(counts[c]) for c in three] + [paths[c] for c in three]


def _write_annotations(path: Path, dataset: Dataset, paths: list[str]) -> tuple[int, int]:
    """How many yes labels it holds, and how many it cannot."""
    tags, yes = dataset.labelled_tags, dataset.labels.labels > 0
    rows = dataset.clip_places[dataset.labels.clips[yes]]
    columns = np.searchsorted([tag.id for tag in tags], dataset.labels.tags[yes])
    with path.open("wb") as file:
        file.write(_line(["clip_id", *(tag.name for tag in tags), "mp3_path"]).encode())
        for part in batches(len(paths), max(1, _CELLS_AT_ONCE // max(1, len(tags)))):
            clips, own = dataset.clips[part], slice(*np.searchsorted(rows, (part.start, part.stop)))
            cells = np.tile(_ZERO, (len(clips), len(tags)))
            cells[rows[own] - part.start, len(_ZERO) * columns[own] + 2] = ord("1")
            file.writelines(
                b"%b%b\t%b\r\n" % (quoted(clip.name).encode(), marks.data, quoted(audio).encode())
                for clip, marks, audio in zip(clips, cells, paths[part], strict=True)
                if audio
            )
    given = int(np.array(list(map(bool, paths)))[rows].sum())
    return given, len(rows) - given
