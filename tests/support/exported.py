"""A small campaign with every kind of evidence and with awkward names, and short ways to export and read it."""

import csv

from earmark.game.evidence import Comparison
from earmark.server.export.options import Options
from earmark.server.export.writing import export
from earmark.server.jobs.learning.catch_up import catch_up
from earmark.server.store import testimony
from earmark.server.store.schema.collection import clips
from support.taught import Taught, genre_of

NAMES = {1: "007", 2: "night_train", 3: "../up", 4: "NA", 5: "=1+1", 6: "C7"}
TITLE = '=HYPERLINK("http://example.invalid"), Süß;\tand\nmore'
ODD_TAGS = ["null", "nan", "=sum(a1)", 'say "hi", twice', "a---b"]
AUDITED = (20, "jazz")
SILENT = 24  # the one clip without audio

# The labels that people settled, as (clip_id, tag).
YES = (
    {(NAMES.get(clip, f"c{clip}"), genre_of(clip)) for clip in range(1, 13)}
    | {("007", tag) for tag in ODD_TAGS}
    | {("c13", "warm"), ("c20", "jazz"), ("c21", "jazz")}
)
NO = {("c14", "rock")}
UNSURE = {("c13", "lonely")}
VOTES = 9


def awkward(campaign):
    """24 clips, two to an artist. The last three have no evidence."""
    taught = Taught(campaign)
    for clip in range(1, 25):
        about = {
            "name": NAMES.get(clip, f"c{clip}"),
            "artist": f"Artist {(clip + 1) // 2}",
            "path": f"music/{clip}.wav",
        }
        taught.change(clips, clips.c.id == clip, **about, start=10.0, seconds=30.0, ready=clip != SILENT)
        campaign.audio_path(clip).parent.mkdir(parents=True, exist_ok=True)
        campaign.audio_path(clip).write_bytes(b"sound of %d" % clip)
    taught.change(clips, clips.c.id == 1, title=TITLE)
    taught.trust([(clip, genre_of(clip)) for clip in range(1, 13)] + [(1, tag) for tag in ODD_TAGS])
    taught.describe(13, {1: ["warm", "lonely"], 2: ["warm"]})
    taught.answer(14, "rock", {3: -1, 4: -1}, chosen="uncertain", origin="svm", probability=0.4)
    taught.answer(*AUDITED, {5: 1, 6: 1}, chosen="audit", origin="both", probability=0.75)
    taught.answer(21, "jazz", {7: 1, 8: 1}, source="solo", chosen="uncertain")
    odd_ones = [
        Comparison(player, *three, 300.0, 9, 1) for player, three in enumerate([(9, 7, 8), (9, 8, 7), (7, 8, 9)], 1)
    ]
    with campaign.db.write() as connection:
        testimony.append(connection, comparisons=odd_ones)
    catch_up(campaign)
    return taught


def exported(campaign, folder, **options):
    export(campaign, folder, Options(**options))
    return folder


def rows(path, delimiter=","):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter=delimiter))


def pairs(table, **having):
    return {(row["clip_id"], row["tag"]) for row in table if having.items() <= row.items()}


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
