"""One JAMS file for each clip, with its yes labels as a `tag_open` annotation that spans the clip.

A reader takes every observation for a tag that applies, so the no labels are kept apart, in the annotation's sandbox.
"""

from pathlib import Path

import numpy as np

from earmark.server.export.audio import audio_files, stems
from earmark.server.export.dataset import Dataset
from earmark.server.export.destination import write_json
from earmark.server.export.splits import SPLITS
from earmark.server.export.tables import durations, source_column
from earmark.server.export.written import Written

JAMS_VERSION = "0.3.4"


def write(dataset: Dataset, folder: Path) -> Written:
    labels, files = dataset.labels, audio_files(dataset)
    yes = labels.labels > 0
    confidences, column = labels.confidence[yes].round(4).tolist(), source_column(labels.sources[yes])
    sources = [column.values[code] for code in column.codes.tolist()]
    spans, present, absent = dataset.spans(labels.clips[yes]), dataset.tags_by_clip(1), dataset.tags_by_clip(-1)
    about = {"corpus": dataset.settings.title, "annotation_tools": "Earmark", "data_source": "people's consensus"}
    (folder / "jams").mkdir()
    for place, (clip, stem, seconds) in enumerate(
        zip(dataset.clips, stems(dataset.clips), durations(dataset), strict=True)
    ):
        whole = {"time": 0.0, "duration": seconds}
        given = zip(present[place], confidences[spans[place]], strict=True)
        annotation = whole | {
            "namespace": "tag_open",
            "annotation_metadata": about,
            "data": [whole | {"value": tag, "confidence": confidence} for tag, confidence in given],
            "sandbox": {
                "sources": dict(zip(present[place], sources[spans[place]], strict=True)),
                "absent_tags": absent[place],
            },
        }
        document = {
            "file_metadata": {
                "title": clip.title,
                "artist": clip.artist,
                "release": clip.album,
                "duration": seconds,
                "identifiers": {"clip_id": clip.name},
                "jams_version": JAMS_VERSION,
            },
            "annotations": [annotation],
            "sandbox": {
                "split": SPLITS[dataset.splits[place]],
                "path": files.get(clip.id, clip.path),
                "licence": clip.licence,
            },
        }
        write_json(folder / "jams" / f"{stem}.jams", document)
    contents = {
        "jams/*.jams": "One for each clip; `identifiers` holds its `clip_id`, and the sandbox its split, path and "
        "licence. The `tag_open` annotation holds the yes labels, and its sandbox their `sources` and the no labels, "
        "as `absent_tags`. A duration of 0 is unknown."
    }
    return Written(contents, len(np.unique(labels.tags[labels.labels != 0])), int(np.count_nonzero(labels.labels)))
