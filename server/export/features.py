"""The feature vectors, a table for each kind, with every digit that a 32-bit float needs."""

from pathlib import Path

import numpy as np

from earmark.engine.arrays import Floats
from earmark.server.errors import InputError
from earmark.server.export.columns import cell, line
from earmark.server.export.dataset import Dataset
from earmark.server.store import features

_MEANINGS = {
    "ness": "the 64 features of Ness et al. (2009)",
    "descriptors": "Earmark's timbre, rhythm and tonal descriptors",
    features.IMPORTED: "the features that were imported",
}


def write_features(dataset: Dataset, folder: Path, *, parquet: bool) -> dict[str, str]:
    """What each file holds."""
    contents = {}
    for kind in sorted(features.counts(dataset.connection)):
        ids, matrix = features.load(dataset.connection, kind)
        places = dataset.clip_places[ids]
        clips = [dataset.clips[place].name for place in places[places >= 0].tolist()]
        imported = features.imported_names(dataset.connection) if kind == features.IMPORTED else None
        columns = imported or [f"{kind}_{number}" for number in range(matrix.shape[1])]
        name = f"features_{kind}.{'parquet' if parquet else 'csv'}"
        (_as_parquet if parquet else _as_csv)(folder / name, clips, columns, matrix[places >= 0])
        contents[name] = f"`clip_id`, and {_MEANINGS[kind]}."
    if not contents:
        raise InputError("No clip has features to export. Import audio or features, or leave features out.")
    return contents


def _as_csv(path: Path, clips: list[str], columns: list[str], matrix: Floats) -> None:
    numbers = ",%.9g" * len(columns) + "\n"
    with path.open("w", encoding="utf-8", newline="") as file:
        file.write(line(["clip_id", *columns]))
        file.writelines(cell(clip) + numbers % tuple(row.tolist()) for clip, row in zip(clips, matrix, strict=True))


def _as_parquet(path: Path, clips: list[str], columns: list[str], matrix: Floats) -> None:
    import pyarrow as pa  # slow to import, and large
    import pyarrow.parquet as pq

    table = pa.table([pa.array(clips, pa.string()), *np.ascontiguousarray(matrix.T)], ["clip_id", *columns])
    with path.open("wb") as file:
        pq.write_table(table, file, use_dictionary=False)
