"""A small catalogue whose labels and model are written by hand, so that each test knows the right answer."""

import io
import time
from functools import cache

import av
import numpy as np

from earmark.game.evidence import Evidence
from earmark.server.store import model, revisions, settings, tags, testimony
from earmark.server.store.bulk import insert_many
from earmark.server.store.schema.collection import clips
from earmark.server.store.schema.derived import labels, suggestions
from earmark.server.store.schema.testimony import evidence

# name: (artist, title, its sound as an angle in degrees, people's labels, the model's probabilities)
CLIPS = {
    "nocturne": ("Clara Wieck", "Nocturne", 0, "piano,slow", {}),
    "lied": ("Clara Wieck", "Liebeszauber", 6, "piano,slow,vocals", {}),
    "etude": ("Édouard Lalo", "Étude No. 2", 20, "piano,fast,-slow", {"slow": 0.6}),
    "untagged": ("Anna Bon", "Andante", 10, "", {"piano": 0.8, "slow": 0.7}),
    "syrinx": ("Anna Bon", "Syrinx", 50, "flute,slow", {}),
    "riff": ("No Doubt", "Riff", 150, "rock,electric guitar,vocals,fast", {}),
    "quarry": ("Field Recordings", "Quarry", 100, "stone", {}),
    "sakura": ("宮城道雄", "さくら変奏曲", 60, "koto", {}),
    "a/b?c=<d>": ("<b>Bold</b>", "<script>alert(1)</script>", 170, "rock", {}),
}
IDS = {name: number for number, name in enumerate(CLIPS, 1)}
MODELLED = ("piano", "slow", "vocals", "fast", "flute", "rock")


def catalogue(campaign, *, filler=0, is_open=True):
    """`filler` adds that many drones by one artist, with no features."""
    rows = [(name, artist, title) for name, (artist, title, *_) in CLIPS.items()]
    rows += [(f"drone{number}", "Hum", f"Hum {number}") for number in range(filler)]
    said = [(IDS[name], word) for name, clip in CLIPS.items() for word in clip[3].split(",") if word]
    said += [(len(CLIPS) + number + 1, "drone") for number in range(filler)]
    with campaign.db.write() as connection:
        columns = ("name", "artist", "title", "seconds", "ready")
        insert_many(connection, clips, columns, [(*row, 30.0, True) for row in rows])
        ids = tags.ids_for(connection, [*MODELLED, *(word.lstrip("-") for _, word in said)], imported=True)
        pairs = [(clip, ids[word.lstrip("-")], not word.startswith("-")) for clip, word in said]
        words = [(clip, tag, "imported", 1 if yes else -1, 0.0) for clip, tag, yes in pairs]
        insert_many(connection, evidence, ("clip_id", "tag_id", "source", "answer", "at"), words)
        verdicts = [(clip, tag, "yes" if yes else "no", 0.99 if yes else 0.01, "imported") for clip, tag, yes in pairs]
        insert_many(connection, labels, ("clip_id", "tag_id", "label", "confidence", "source"), verdicts)
        guesses = [(IDS["untagged"], ids[tag], p, "both") for tag, p in CLIPS["untagged"][4].items()]
        insert_many(connection, suggestions, ("clip_id", "tag_id", "probability", "origin"), guesses)
        settings.change(connection, catalogue_open=is_open)
        revisions.bump(connection, "collection", "labels", "model")
    model.replace(campaign, _model([ids[tag] for tag in MODELLED]))
    for number in range(1, len(rows) + 1):
        campaign.audio_path(number).parent.mkdir(parents=True, exist_ok=True)
        campaign.audio_path(number).write_bytes(_silence())
    return campaign


def say(campaign, player, clip, tag, answer=1, source="typed", **more):
    with campaign.db.write() as connection:
        testimony.append(connection, [Evidence(tag, IDS[clip], player.id, source, answer, time.time(), **more)])


def _model(tag_ids):
    estimates = np.array([[clip[4].get(tag, 0.001) for clip in CLIPS.values()] for tag in MODELLED], np.float32)
    angles = np.radians([clip[2] for clip in CLIPS.values()])
    embedding = np.stack([np.cos(angles), np.sin(angles)], axis=1).astype(np.float32)
    return model.Model(
        clips=np.array(list(IDS.values())),
        tags=np.array(tag_ids),
        affinities=estimates,
        estimates=estimates,
        origins=np.zeros(estimates.shape, np.uint8),
        embedding=embedding,
        neighbours=np.argsort(-embedding @ embedding.T, axis=1)[:, 1:5] + 1,
        join=np.zeros(1, np.float32),
    )


@cache
def _silence(seconds=30, rate=8000):
    sound = io.BytesIO()
    with av.open(sound, "w", format="mp3") as file:
        stream = file.add_stream("mp3", rate=rate, layout="mono")
        frame = av.AudioFrame.from_ndarray(np.zeros((1, seconds * rate), np.float32), format="fltp", layout="mono")
        frame.rate = rate
        file.mux([*stream.encode(frame), *stream.encode(None)])
    return sound.getvalue()
