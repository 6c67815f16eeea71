"""One export, from the snapshot to the checksums. The same data and options give the same bytes."""

import pkgutil
from importlib.metadata import version
from pathlib import Path
from typing import Any

from earmark.server.errors import InputError
from earmark.server.export.audio import copy_audio
from earmark.server.export.citation import citation_file
from earmark.server.export.dataset import Dataset
from earmark.server.export.datasheet import datasheet
from earmark.server.export.destination import drafted, files_in, seal
from earmark.server.export.features import write_features
from earmark.server.export.formats import FORMATS
from earmark.server.export.options import Options
from earmark.server.export.written import Written
from earmark.server.progress import Progress, unwatched
from earmark.server.store import Campaign, model, snapshot

_STEPS = 100
_COUNTS = ("tags", "labels", "suggestions", "votes")


def export(campaign: Campaign, folder: Path, options: Options, progress: Progress = unwatched) -> dict[str, Any]:
    """Write the data set, and count what it holds. Games go on meanwhile, and nothing in the campaign changes."""
    if options.format not in FORMATS:
        raise InputError(f"There is no format {options.format!r}. Choose from {', '.join(FORMATS)}.")
    format = FORMATS[options.format]
    write = pkgutil.resolve_name(f"{__package__}.{format.module}:write")
    progress(0, _STEPS)
    with drafted(folder.resolve(), options.format) as draft:
        trained = model.load(campaign)  # before the snapshot, so that the snapshot has all of the model's clips
        with snapshot.opened(campaign.db) as connection:
            dataset = Dataset(campaign, connection, options, trained)
            if not dataset.clips:
                raise InputError("There are no clips to export. Add some with `earmark import audio FOLDER`.")
            progress(30, _STEPS)
            written: Written = write(dataset, draft)
            progress(50, _STEPS)
            features = write_features(dataset, draft, parquet=format.parquet) if options.features else {}
            audio = copy_audio(dataset, draft, lambda done, total: progress(60 + 30 * done // total, _STEPS))
            written = written._replace(files=written.files | features | audio.files, notes=written.notes + audio.notes)
            (draft / "DATASHEET.md").write_bytes(datasheet(dataset, written).encode())
            (draft / "CITATION.cff").write_bytes(citation_file(dataset).encode())
        progress(90, _STEPS)
        counts = {"clips": len(dataset.clips)} | {name: getattr(written, name) for name in _COUNTS}
        seal(draft, {"earmark": version("earmark"), "options": options, "counts": counts})
        sizes = [(draft / name).stat().st_size for name in files_in(draft)]
    place = {"folder": str(folder), "format": options.format, "files": len(sizes), "bytes": sum(sizes)}
    return place | counts | {"notes": list(written.notes)}
