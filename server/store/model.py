"""The current model's arrays, memory-mapped. Reading them needs numpy alone.

Each model is a folder under `models/` that never changes, and the file `current` names the newest. A reader sees the
old model or the new one, never a part, and a model that is open stays readable after it has been replaced.
"""

import os
import secrets
import shutil
from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from earmark.engine.arrays import Floats, Indices
from earmark.server.store.campaign import Campaign

ORIGINS = ("", "svm", "neighbours", "both")
_PREFIX = "run-"


@dataclass(frozen=True)
class Model:
    """Clips and tags may have been retired, merged or blocked since it was trained. With no labels it has no tags."""

    clips: Indices
    """Ascending ids of the clips that have features."""
    tags: Indices
    """Ascending ids of the tags that people have given enough to learn from."""
    affinities: Floats
    """(tags, clips): the probability from the audio, by a model that was not trained on that clip's own evidence."""
    estimates: Floats
    """(tags, clips): the best estimate, which joins the affinity with people's evidence."""
    origins: NDArray[np.uint8]
    """(tags, clips): places in `ORIGINS`; 0 where the tag is not suggested."""
    embedding: Floats
    """(clips, at most 64): unit vectors whose inner product is the similarity of sound."""
    neighbours: Indices
    """(clips, at most 10): the ids of the nearest labelled clips, nearest first, padded with -1."""
    join: Floats
    """The weights of `earmark.engine.estimate`."""
    name: str = ""

    def clip_places(self, ids: ArrayLike) -> Indices:
        """Each clip's place in the arrays, or -1."""
        return _places(self.clips, ids)

    def tag_places(self, ids: ArrayLike) -> Indices:
        return _places(self.tags, ids)


_ARRAYS = [field.name for field in fields(Model) if field.name != "name"]


def current_name(campaign: Campaign) -> str:
    """Changes with each model; empty while there is none. Cheap enough to ask on every request."""
    try:
        return (campaign.models / "current").read_text()
    except FileNotFoundError:
        return ""


def load(campaign: Campaign) -> Model | None:
    """None before the first training, and while no clip has features."""
    while name := current_name(campaign):
        try:
            arrays = {key: np.load(campaign.models / name / f"{key}.npy", mmap_mode="r") for key in _ARRAYS}
            return Model(**{key: np.asarray(array) for key, array in arrays.items()}, name=name)
        except FileNotFoundError:
            if current_name(campaign) == name:  # not replaced just now, but removed by hand
                break
    return None


def tagger_path(campaign: Campaign) -> Path:
    """What `earmark.engine.saved` reads, to tag audio from outside the collection."""
    return campaign.models / "tagger.npz"


def replace(campaign: Campaign, model: Model | None) -> str:
    """Make this the current model, delete all others, and return its name. One process at a time may call it."""
    campaign.models.mkdir(exist_ok=True)
    name = _PREFIX + secrets.token_hex(6) if model else ""
    if model:
        (campaign.models / name).mkdir()
        for key in _ARRAYS:
            _write(campaign.models / name / f"{key}.npy", np.ascontiguousarray(getattr(model, key)))
    draft = campaign.models / "next"
    draft.write_text(name)
    draft.replace(campaign.models / "current")
    for folder in campaign.models.glob(f"{_PREFIX}*"):
        if folder.name != name:
            shutil.rmtree(folder, ignore_errors=True)  # Windows keeps a mapped file; the next training tries again
    return name


def _write(path: Path, array: np.ndarray) -> None:
    with path.open("wb") as file:
        np.save(file, array, allow_pickle=False)
        file.flush()
        os.fsync(file.fileno())  # or a power cut could leave `current` naming empty files


def _places(known: Indices, ids: ArrayLike) -> Indices:
    wanted = np.asarray(ids, dtype=np.intp)
    if not len(known):
        return np.full(wanted.shape, -1)
    places = np.minimum(np.searchsorted(known, wanted), len(known) - 1)
    return np.where(known[places] == wanted, places, -1)
