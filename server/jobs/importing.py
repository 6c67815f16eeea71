"""Importing a batch that was uploaded in the browser."""

from collections.abc import Callable
from typing import Any

from earmark.server.errors import InputError
from earmark.server.library import uploads
from earmark.server.library.audio import import_audio
from earmark.server.library.clips import import_clips
from earmark.server.library.features import import_features
from earmark.server.library.tags import import_tags
from earmark.server.library.votes import import_votes
from earmark.server.progress import Progress
from earmark.server.store import Campaign

SKIPS_KEPT = 5000

_TABLES: dict[str, Callable[..., dict[str, Any]]] = {
    "clips": import_clips,
    "tags": import_tags,
    "features": import_features,
    "votes": import_votes,
}


def run(
    campaign: Campaign, progress: Progress, *, batch: str, content: str, name: str, options: dict[str, Any]
) -> dict[str, Any]:
    """The library's summary, with files named as the person who uploaded them knows them."""
    folder = uploads.sealed(campaign, batch)
    table = next((folder / uploads.TABLE).glob("*"), None)

    def shorten(text: str) -> str:
        return text.replace(f"{folder / uploads.TABLE}/", "").replace(f"{folder / uploads.AUDIO}/", "")

    try:
        if content == "audio":
            summary = import_audio(campaign, [folder / uploads.AUDIO], progress, metadata=table, **options)
        elif table:
            summary = _TABLES[content](campaign, table, progress, **options)
        else:
            raise InputError(f"{name} is no longer on the server. Upload it again.")
    except InputError as error:
        uploads.tidy(campaign, batch)
        raise InputError(shorten(str(error))) from error
    uploads.tidy(campaign, batch)  # not after any other failure, when the job may be run again
    skipped = summary.get("skipped", [])
    listed = [entry | {"file": shorten(entry["file"])} for entry in skipped[:SKIPS_KEPT]]
    return summary | {"skipped": listed, "skipped_count": max(len(skipped), summary.get("skipped_rows", 0))}
