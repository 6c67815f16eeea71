"""A large generated campaign for timing the catalogue: made-up names, labels and model, written straight to the store.

Half of the clips have labels, 3.5 on average of 188 tags whose frequencies fall off as in real collections, and every
clip has about four suggestions. Nothing in it says anything about accuracy.
"""

from itertools import zip_longest

import numpy as np

from earmark.game.categories import CATEGORIES, COMMON
from earmark.game.spelling import dictionary
from earmark.server.store import Campaign, model, revisions, settings, tags
from earmark.server.store.bulk import insert_many
from earmark.server.store.schema import metadata

_BY_CATEGORY = [[tag for tag in COMMON if COMMON[tag] == category] for category in CATEGORIES]
TAGS = [tag for row in zip_longest(*_BY_CATEGORY) for tag in row if tag][:188]
CLIPS_AN_ARTIST = 12


def fill(campaign: Campaign, count: int) -> list[tuple[str, str, str]]:
    """Returns each clip's id, artist and title."""
    random = np.random.default_rng(0)
    words = random.permutation(sorted(dictionary()))

    def names(number: int, length: int) -> list[str]:
        drawn = (len(words) ** random.random((number, length))).astype(int) - 1  # Zipf's law
        return [" ".join(name).title() for name in words[drawn].tolist()]

    artists, albums = names(count // CLIPS_AN_ARTIST + 1, 2), names(count // CLIPS_AN_ARTIST + 1, 2)
    clips = [
        (f"c{number}", artists[number // CLIPS_AN_ARTIST], title, albums[number // CLIPS_AN_ARTIST], True)
        for number, title in enumerate(names(count, 3))
    ]
    shares = 1 / np.arange(4, len(TAGS) + 4)
    shares = (3.5 * shares / shares.sum()).astype(np.float32)[:, None]
    estimates = random.standard_exponential((len(TAGS), count), np.float32) * shares
    np.minimum(estimates, 0.99, out=estimates)
    labelled = (random.random(estimates.shape, np.float32) < estimates) & (np.arange(count) % 2 == 0)
    suggested = (estimates > 0.135) & ~labelled
    with campaign.db.write() as connection:
        tags.ids_for(connection, TAGS, imported=True)
        said, guessed = ((np.argwhere(mask.T) + 1).tolist() for mask in (labelled, suggested))
        pair = ("clip_id", "tag_id")
        for table, columns, rows in (
            ("clips", ("name", "artist", "title", "album", "ready"), clips),
            ("evidence", (*pair, "source", "answer", "at"), ((*ids, "imported", 1, 0.0) for ids in said)),
            ("labels", (*pair, "label", "confidence", "source"), ((*ids, "yes", 0.99, "imported") for ids in said)),
            ("suggestions", (*pair, "probability", "origin"), ((*ids, 0.3, "both") for ids in guessed)),
        ):
            insert_many(connection, metadata.tables[table], columns, rows)
        settings.change(connection, catalogue_open=True)
        revisions.bump(connection, "collection", "labels", "model")
    embedding = random.standard_normal((count, 64), np.float32)
    made = model.Model(
        clips=np.arange(1, count + 1),
        tags=np.arange(1, len(TAGS) + 1),
        affinities=estimates,
        estimates=estimates,
        origins=suggested.astype(np.uint8),
        embedding=embedding / np.linalg.norm(embedding, axis=1, keepdims=True),
        neighbours=2 * random.integers(0, count // 2, (count, 10)) + 1,
        join=np.zeros(1, np.float32),
    )
    model.replace(campaign, made)
    return [clip[:3] for clip in clips]
