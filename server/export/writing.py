"""One export, from the snapshot to the checksums. The same data and options give the same bytes."""

import pkgutil
from pathlib import Path
from typing import Any

import msgspec

from earmark.server.errors import InputError
from earmark.server.export.audio import copy_audio
from earmark.server.export.dataset import Dataset
from earmark.server.export.destination import MANIFEST, drafted, files_in
from earmark.server.export.formats import FORMATS
from earmark.server.export.options import Options
from earmark.server.progress import Progress, unwatched
from earmark.server.store import Campaign, model

_STEPS = 100


def export(campaign: Campaign, folder: Path, options: Options, progress: Progress = unwatched) -> dict[str, Any]:
    """Write the data set, and count what it holds. Games go on meanwhile, and nothing in the campaign changes."""
    if options.format not in FORMATS:
        raise InputError(f"There is no format {options.format!r}. Choose from {', '.join(FORMATS)}.")
    write = pkgutil.resolve_name(f"{__package__}.{FORMATS[options.format].module}:write")
    progress(0, _STEPS)
    with drafted(folder.resolve(), options.format) as draft:
        trained = model.load(campaign)  # before the snapshot, so that the snapshot has all of the model's clips
        with campaign.db.read() as connection:
            dataset = Dataset(campaign, connection, options, trained)
            if not dataset.clips:
                raise InputError("There are no clips to export. Add some with `earmark import audio FOLDER`.")
            progress(30, _STEPS)
            write(dataset, draft)
        progress(60, _STEPS)
        if options.audio:
            copy_audio(dataset, draft, lambda done, total: progress(60 + 35 * done // total, _STEPS))
        counts = {
            "clips": len(dataset.clips),
            "tags": len(dataset.tags),
            "labels": len(dataset.labels.clips),
            "suggestions": len(dataset.suggestions.clips),
            "votes": len(dataset.votes.rows),
        }
        (draft / MANIFEST).write_bytes(msgspec.json.format(msgspec.json.encode({"earmark": options} | counts)) + b"\n")
        sizes = [(draft / name).stat().st_size for name in files_in(draft)]
    return {"folder": str(folder), "format": options.format, "files": len(sizes) + 1, "bytes": sum(sizes)} | counts
