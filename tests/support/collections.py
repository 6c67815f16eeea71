"""Generated collections whose tags really depend on their features."""

import numpy as np

from earmark.engine.evaluation.collection import Collection


def generated(clips=300, tags=6, width=12, seed=0):
    """Five clips an artist. Each tag is a noisy half-space of three hidden traits, on 20% to 50% of the clips."""
    random = np.random.default_rng(seed)
    artists = np.arange(clips) // 5
    traits = random.normal(size=(artists.max() + 1, 3))[artists] + random.normal(size=(clips, 3))
    features = traits @ random.normal(size=(3, width)) + 0.5 * random.normal(size=(clips, width))
    scores = traits @ random.normal(size=(3, tags))
    scores = scores / scores.std(axis=0) + 0.4 * random.normal(size=(clips, tags))
    names = tuple(f"tag {number}" for number in range(tags))
    return Collection(features.astype(np.float32), scores > np.linspace(0, 0.9, tags), names, artists, artists // 2)
