"""What an experiment is run on."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from earmark.engine.arrays import Floats, Indices, Mask

Progress = Callable[[int, int], None]
FEWEST_CLIPS = 10
SMALL_COLLECTION = 5000
"""Up to this many clips, experiments are repeated with other draws and averaged."""


class TooLittleData(ValueError):
    """The collection cannot support the experiment. The message says what is lacking."""


@dataclass(frozen=True)
class Collection:
    """Clips and their labels. `artists` and `albums` are codes from `arrays.group_codes`."""

    features: Floats
    labels: Mask
    tags: tuple[str, ...]
    artists: Indices
    albums: Indices
    blocks: tuple[int, ...] | None = None
    ness_features: Floats | None = None
    """What Ness's method is given in place of `features`, where the clips have audio."""
    audible: Mask | None = None
    """Which tags may be propagated. By default `vocabulary.is_audible` decides."""

    def tagged(self) -> "Collection":
        """Only the clips that have a tag and the tags that have a clip, commonest tag first."""
        counts = self.labels.sum(axis=0)
        return self.part(self.labels.sum(axis=1) > 0, np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)])

    def part(self, clips: Mask, tags: Indices) -> "Collection":
        return replace(
            self,
            features=self.features[clips],
            labels=self.labels[clips][:, tags],
            tags=tuple(self.tags[tag] for tag in tags),
            artists=self.artists[clips],
            albums=self.albums[clips],
            audible=None if self.audible is None else self.audible[tags],
            ness_features=None if self.ness_features is None else self.ness_features[clips],
        )

    def require_enough(self) -> None:
        if len(self.labels) < FEWEST_CLIPS:
            raise TooLittleData(
                f"Evaluation needs at least {FEWEST_CLIPS} clips with features and a label, "
                f"and this collection has {len(self.labels)}."
            )

    def sizes(self) -> dict[str, int]:
        return {
            "clips": len(self.labels),
            "tags": len(self.tags),
            "artists": len(np.unique(self.artists)),
            "features": self.features.shape[1],
        }


def artist_folds(artists: Indices, folds: int, shuffles: int, seed: int = 0) -> Iterator[Mask]:
    """The test clips of each fold of each shuffle. No artist is on both sides."""
    names, codes = np.unique(artists, return_inverse=True)
    if len(names) < folds:
        raise TooLittleData(
            f"{folds} folds by artist need {folds} artists with labelled clips, and this collection has {len(names)}."
        )
    for shuffle in range(shuffles):
        fold_of = (np.random.default_rng(seed + shuffle).permutation(len(names)) % folds)[codes]
        yield from (fold_of == fold for fold in range(folds))


def annotated_share(count: int, share: float, seed: int) -> Mask:
    """A random share of the clips: at least one, and not all."""
    return np.asarray(np.random.default_rng(seed).permutation(count) < np.clip(round(share * count), 1, count - 1))
