"""The clips that are most like a clip: by sound, by tags, or by both in equal parts."""

from typing import Literal

import numpy as np

from earmark.engine.arrays import Floats
from earmark.server.library.search.clouds import Mark
from earmark.server.library.search.index import Index
from earmark.server.library.search.ranking import Filters
from earmark.server.store import Connection, catalogue
from earmark.server.store.catalogue import LABELLED, SUGGESTED, Clip

By = Literal["both", "sound", "tags"]

MOST_TAGS = 16  # of the seed: the heaviest decide, and each costs a pass over its clips
MOST_WITNESSES = 4


def likeness(
    index: Index, seed: int, cloud: list[Mark], by: By, *, other_artists: bool = False, playable: bool = False
) -> Floats:
    """By clip id, from 0 to 1. With "both", a seed that lacks features or tags is compared by what it has."""
    sound = _by_sound(index, seed) if by != "tags" else None
    tags = _by_tags(index, cloud) if by != "sound" else None
    if sound is not None and tags is not None:
        found = np.add(sound, tags, out=sound)
        found /= 2
    elif (either := tags if sound is None else sound) is not None:
        found = either
    else:
        return np.zeros(index.size, np.float32)
    found *= Filters(playable=playable).mask(index)
    if seed < index.size:
        found[seed] = 0
        if other_artists:
            group = index.names.artist if index.names.artist[seed] else index.names.track
            found *= group != group[seed]
    return found


def witnesses(connection: Connection, index: Index, clip: int, cloud: list[Mark]) -> dict[str, list[Clip]]:
    """For each suggested tag, the clips that sound most like this one and that people labelled with it."""
    place = int(index.model.clip_places(clip)) if index.model else -1
    near = index.model.neighbours[place].tolist() if index.model and place >= 0 else []
    clips, labels = catalogue.clips_by_id(connection, near), catalogue.labels_on(connection, near)
    carried = {pair for pair, label in labels.items() if label.label == "yes" and pair[0] in clips}
    return {
        mark.tag: [clips[other] for other in near if (other, mark.tag_id) in carried][:MOST_WITNESSES]
        for mark in cloud
        if mark.kind == "suggestion"
    }


def _by_sound(index: Index, seed: int) -> Floats | None:
    """The embeddings' cosine, moved to lie between 0 and 1."""
    if index.model is None or (place := int(index.model.clip_places(seed))) < 0:
        return None
    cosines = index.model.embedding @ (index.model.embedding[place] / 2)
    cosines += 0.5
    return index.by_clip(cosines, 0)


def _by_tags(index: Index, cloud: list[Mark]) -> Floats | None:
    """The cosine of two clips' labels and suggestions, each weighted by its probability and by the tag's rarity."""
    pairs = index.pairs
    seed = {
        place: (mark.confidence or mark.probability or 0.5) * float(pairs.rarity[place])
        for mark in cloud
        if mark.holds and (place := pairs.places.get(mark.tag_id)) is not None
    }
    if not seed:
        return None
    length = float(np.linalg.norm(list(seed.values())))
    products = np.zeros(index.size, np.float32)
    for place in sorted(seed, key=lambda place: -seed[place])[:MOST_TAGS]:
        for kind in (LABELLED, SUGGESTED):
            clips, probabilities = pairs.run(place, kind, index.size)
            np.add.at(products, clips, probabilities * np.float32(seed[place] * pairs.rarity[place] / length))
    products *= index.reciprocal_lengths
    return products
