"""The model's probability for every tag, on every clip that has features."""

from pathlib import Path

import numpy as np

from earmark.engine.arrays import Floats, batches
from earmark.server.errors import InputError
from earmark.server.export.columns import cell, line
from earmark.server.export.dataset import Dataset
from earmark.server.export.tables import write_clips
from earmark.server.export.written import Written
from earmark.server.store import tags

DECIMALS = 6  # with fewer, the clips of a rare tag would tie
_CELLS_AT_ONCE = 500_000


def write(dataset: Dataset, folder: Path) -> Written:
    model = dataset.model
    if model is None:
        raise InputError("There is no model: it needs features. Use `earmark import audio` or `import features`.")
    names = {tag.id: tag.name for tag in tags.all_tags(dataset.connection) if dataset.wanted_tags[tag.id]}
    kept = [place for place, tag in enumerate(model.tags.tolist()) if tag in names]
    if not kept:
        raise InputError("The model has no tags to export: it needs labels, and a filter that leaves some.")
    places = model.clip_places([clip.id for clip in dataset.clips])
    clips = [cell(clip.name).encode() for clip, place in zip(dataset.clips, places, strict=True) if place >= 0]
    places = places[places >= 0]
    with (folder / "affinities.csv").open("wb") as file:
        file.write(line(["clip_id", *(names[tag] for tag in model.tags[kept].tolist())]).encode())
        for part in batches(len(clips), max(1, _CELLS_AT_ONCE // len(kept))):
            rows = _as_text(model.affinities[np.ix_(np.array(kept), places[part])].T)
            file.writelines(b"%b%b\n" % pair for pair in zip(clips[part], rows, strict=True))
    about = (
        "`clip_id`, and for each tag the model's probability from the clip's features. These are the machine's "
        "guesses, not labels. A labelled clip's come from a model that was not trained on it."
    )
    return Written({"affinities.csv": about} | write_clips(dataset, folder), len(kept))


def _as_text(probabilities: Floats) -> list[bytes]:
    """Each row as `,0.123456,1.000000`, by arithmetic on all digits at once."""
    remaining = np.rint(probabilities.astype(np.float64) * 10**DECIMALS).astype(np.int32)
    text = np.empty((*remaining.shape, DECIMALS + 3), np.uint8)
    text[..., 0], text[..., 2] = b",."
    for place in (*range(DECIMALS + 2, 2, -1), 1):
        remaining, digits = np.divmod(remaining, 10)
        text[..., place] = digits + ord("0")
    return [row.tobytes() for row in text]
