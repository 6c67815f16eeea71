"""A folder for `datasets.load_dataset`: a folder of audio for each split, with a row for each clip.

The rows are Parquet, since a typed list stays a list of text in a split where every list is empty.
"""

import json
from pathlib import Path

import numpy as np

from earmark.server.export.audio import audio_files
from earmark.server.export.citation import markdown, summary
from earmark.server.export.columns import listed
from earmark.server.export.dataset import Dataset
from earmark.server.export.parquet import write_parquet
from earmark.server.export.splits import SPLITS
from earmark.server.export.tables import clips, described
from earmark.server.export.written import Written


def write(dataset: Dataset, folder: Path) -> Written:
    labels, files = dataset.labels, audio_files(dataset)
    yes = labels.labels > 0
    confidences = labels.confidence[yes].round(4).tolist()
    by_clip = [confidences[span] for span in dataset.spans(labels.clips[yes])]
    table = [
        *(column for column in clips(dataset) if column.name != "split"),
        listed("tags", "The tags that people labelled yes.", dataset.tags_by_clip(1), "texts"),
        listed("confidences", "The probability of each of those.", by_clip, "numbers"),
        listed(
            "absent_tags", "The tags that people labelled no. Any other is unknown.", dataset.tags_by_clip(-1), "texts"
        ),
    ]
    if files:
        names = [files[clip.id].partition("/")[2] if clip.id in files else None for clip in dataset.clips]
        table.insert(0, listed("file_name", "Read as `audio`. Missing where a clip has none.", names))
    name = "metadata.parquet" if files else "clips.parquet"
    patterns = {}
    for number in np.unique(dataset.splits).tolist():
        (folder / (split := SPLITS[number])).mkdir()
        rows = dataset.splits == number
        write_parquet(folder / split / name, [column._replace(codes=column.codes[rows]) for column in table])
        patterns[split] = [f"{split}/*"]
        # `datasets` infers each split's format from its files, and refuses a mixture. The rows come from the table.
        if files and not any(path.startswith(split) for path in files.values()):
            patterns[split].append(min(files.values()))
    (folder / "README.md").write_bytes(_card(dataset, patterns).encode())
    contents = {"README.md": "The data set's card.", f"SPLIT/{name}": described("Every clip of the split.", table)}
    return Written(contents, len(np.unique(labels.tags[labels.labels != 0])), int(np.count_nonzero(labels.labels)))


def _card(dataset: Dataset, patterns: dict[str, list[str]]) -> str:
    lines = [
        "---",
        f"pretty_name: {json.dumps(dataset.settings.title, ensure_ascii=False)}",
        "task_categories: [audio-classification]",
        "tags: [music]",
        "configs:",
        "- config_name: default",
        "  data_files:",
        *(f"  - {{split: {split}, path: {json.dumps(paths)}}}" for split, paths in patterns.items()),
        "---",
        "",
        f"# {markdown(dataset.settings.title)}",
        "",
        f"{summary(dataset)} The [datasheet](DATASHEET.md) says how it was made, and how to cite it.",
    ]
    return "\n".join(lines) + "\n"
