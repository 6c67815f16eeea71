"""An export as one ZIP file, for the browser. Like the files in it, the same data gives the same bytes."""

import shutil
import tempfile
import zipfile
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from earmark.server.errors import InputError
from earmark.server.export.formats import FORMATS
from earmark.server.export.options import Options
from earmark.server.export.writing import export
from earmark.server.jobs.learning.catch_up import catch_up
from earmark.server.library.playable import encode_clips
from earmark.server.progress import Progress
from earmark.server.store import Campaign, archives
from earmark.server.store.pacing import alone

COMPRESSED_ALREADY = (".mp3", ".parquet", ".npz")


def run(campaign: Campaign, progress: Progress, *, options: dict[str, Any]) -> dict[str, Any]:
    archive, chosen = archives.new_path(campaign), msgspec.convert(options, Options)
    if FORMATS[chosen.format].uses_model:
        catch_up(campaign)
    if chosen.audio or FORMATS[chosen.format].audio_by_split:
        with suppress(InputError):  # the other clips are ready, and the summary counts these
            encode_clips(campaign)
    with alone(campaign, archives.LOCK), tempfile.TemporaryDirectory(dir=archive.parent) as draft:
        folder, packed = Path(draft, "files"), Path(draft, "packed")
        summary = export(campaign, folder, chosen, progress)
        _pack(folder, packed)
        size = packed.stat().st_size
        packed.replace(archive)
    archives.prune(campaign)
    return {name: value for name, value in summary.items() if name != "folder"} | {
        "archive": archive.name,
        "bytes": size,
    }


def _pack(folder: Path, archive: Path) -> None:
    with zipfile.ZipFile(archive, "w") as packed:
        for path in sorted(path for path in folder.rglob("*") if path.is_file()):
            entry = zipfile.ZipInfo(path.relative_to(folder).as_posix())  # dated 1980, whenever it was written
            entry.compress_type = zipfile.ZIP_STORED if path.suffix in COMPRESSED_ALREADY else zipfile.ZIP_DEFLATED
            entry.file_size = path.stat().st_size  # decides whether the entry needs ZIP64
            entry.external_attr = 0o100644 << 16
            with path.open("rb") as source, packed.open(entry, "w") as target:
                shutil.copyfileobj(source, target, 2**20)
