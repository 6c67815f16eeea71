"""The collections that the engine's benchmark runs on: three real ones, and generated features for timing."""

import csv
import gzip
import os
from pathlib import Path

import numpy as np

from earmark.engine import decode, extract
from earmark.engine.arrays import group_codes
from earmark.engine.evaluation.collection import Collection

DATA = Path(os.environ.get("EARMARK_RESEARCH_DATA", Path(__file__).resolve().parents[2] / "shared" / "data"))


def read_rows(path: Path, delimiter: str = ",") -> list[list[str]]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8", newline="") as file:
        return list(csv.reader(file, delimiter=delimiter))


def real_collection(name: str) -> Collection:
    """The tagged clips of emotify, described from their audio; or of majorminer or cal500, with their own features."""
    folder = DATA / name
    header, *rows = read_rows(folder / "clips.csv")
    pairs = {(clip, tag) for clip, tag, *_ in read_rows(folder / "tags.csv")[1:]}
    tagged, tags = {clip for clip, _ in pairs}, tuple(sorted({tag for _, tag in pairs}))
    clips = [dict(zip(header, row, strict=True)) for row in rows if row[0] in tagged]
    ness = None
    if "path" in header:
        ness, features = map(np.array, zip(*(extract(decode(folder / clip["path"])) for clip in clips), strict=True))
    else:
        vectors = {clip: values for clip, *values in read_rows(next(folder.glob("features.csv*")))}
        features = np.array([vectors[clip["clip_id"]] for clip in clips], dtype=np.float32)
    labels = np.array([[(clip["clip_id"], tag) in pairs for tag in tags] for clip in clips])
    artists, albums = (group_codes([clip.get(key) for clip in clips], len(clips)) for key in ("artist", "album"))
    return Collection(features, labels, tags, artists, albums, ness_features=ness)


def magnatagatune(count: int, like: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Generated features, with MagnaTagATune's real labels and albums, repeated under new names up to `count` clips.

    The features have the correlations of `like`. A sixth of their variance follows the tags and a quarter the album.
    The rest is Gaussian noise in all dimensions, which makes neighbours hard to find. They serve for timing alone.
    """
    rows = [row for row in read_rows(DATA / "magnatagatune" / "annotations_final.csv.gz", "\t")[1:] if "1" in row[1:-1]]
    labels = np.array([[cell == "1" for cell in row[1:-1]] for row in rows])
    albums = group_codes([row[-1].rsplit("-", 4)[0] for row in rows], len(rows))
    copy, source = np.divmod(np.arange(count), len(rows))
    groups = albums[source] + copy * (albums.max() + 1)
    random = np.random.default_rng(0)

    def normal(size: int) -> np.ndarray:
        return random.standard_normal((size, like.shape[1]), dtype=np.float32)

    signal = labels @ normal(labels.shape[1])
    hidden = 0.4 * (signal / signal.std())[source] + 0.5 * normal(groups.max() + 1)[groups] + 0.77 * normal(count)
    return hidden @ np.linalg.cholesky(np.corrcoef(like.T)).T.astype(np.float32), labels[source], groups
