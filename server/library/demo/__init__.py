"""The demo: a collection of generated music, half of it tagged with what the generator put into it."""

import csv
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path

from earmark.server.errors import InputError
from earmark.server.library.audio import import_audio
from earmark.server.library.cores import on_all_cores
from earmark.server.library.demo.pieces import PIECES, write_piece
from earmark.server.library.playable import encode_clips
from earmark.server.library.tags import import_tags
from earmark.server.progress import Progress, unwatched
from earmark.server.store import Campaign, settings
from earmark.server.store.counts import counts

LICENCE = "CC0 (generated music)"


def prepare(campaign: Campaign, progress: Progress = unwatched) -> bool:
    """Fill an empty campaign, or finish doing so; False if that was done before. Other music is left alone."""
    with campaign.db.write() as connection:
        state = settings.read_value(connection, "demo")
        if state is None:
            if counts(connection)["clips"]:
                raise InputError(f"{campaign.folder} holds a campaign of its own. Give the demo another --data folder.")
            settings.write_value(connection, "demo", "begun")
            settings.change(connection, catalogue_open=True)
    if state == "ready":
        return False
    folder = campaign.folder / "generated"
    write_collection(folder, _third(progress, 0))
    import_audio(campaign, [folder], _third(progress, 1), metadata=folder / "clips.csv")
    import_tags(campaign, folder / "tags.csv")
    encode_clips(campaign, _third(progress, 2))
    with campaign.db.write() as connection:
        settings.write_value(connection, "demo", "ready")
    shutil.rmtree(folder)
    return True


def _third(progress: Progress, before: int) -> Progress:
    """Each piece is generated, analysed and encoded: three passes that fill one bar."""
    return lambda done, _total: progress(before * len(PIECES) + done, 3 * len(PIECES))


def write_collection(folder: Path, progress: Progress = unwatched) -> None:
    """The pieces as WAV files, with a clips table and a tags table."""
    folder.mkdir(parents=True, exist_ok=True)
    for done, _ in enumerate(on_all_cores(write_piece, [(piece, folder) for piece in PIECES]), 1):
        progress(done, len(PIECES))
    clips = [(piece.name, piece.file, piece.artist, piece.title, LICENCE) for piece in PIECES]
    _write_table(folder / "clips.csv", ("clip_id", "path", "artist", "title", "licence"), clips)
    tags = [(piece.name, tag, answer) for piece in PIECES if piece.tagged for tag, answer in piece.answers().items()]
    _write_table(folder / "tags.csv", ("clip_id", "tag", "answer"), tags)


def _write_table(path: Path, heading: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([heading, *rows])
