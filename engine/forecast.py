"""What a number of listens is expected to yield, and how many a goal takes. A closed form; it runs no simulation.

A clip has a Poisson number of fitting tags, and each describer types each of them with one chance. Dealing visits
clips evenly, and a third of the visits bring two listeners, since half of the rounds are on one clip. A tag is
labelled when two people type it, or by a verification round.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

MOST_LISTENS_A_CLIP = 200
_PAIRED_VISITS = 1 / 3


@dataclass(frozen=True)
class Rates:
    seconds_per_listen: float = 30.0
    """A whole round, with its reveal."""
    describing_share: float = 2 / 3
    verifying_share: float = 1 / 3
    """Of all rounds. The rest are bonus rounds."""
    tags_per_clip: float = 3.85
    recall: float = 0.4
    """The chance that a describer types a tag that fits."""
    labels_per_verification: float = 1.5
    """Yes labels from one round, which costs two listens."""


class Yield(NamedTuple):
    heard: float
    covered: float
    """The shares of clips that someone has described, and that have a yes label."""
    labels: float
    """Yes labels a clip."""


def expected(listens_per_clip: float, rates: Rates) -> Yield:
    visits = listens_per_clip * rates.describing_share / (1 + _PAIRED_VISITS)
    fewer, more = int(visits), visits % 1
    labels = bare = 0.0
    for count, share in ((fewer, 1 - more), (fewer + 1, more)):
        for paired in range(count + 1):
            chance = (
                share * math.comb(count, paired) * _PAIRED_VISITS**paired * (1 - _PAIRED_VISITS) ** (count - paired)
            )
            listens, missed = count + paired, 1 - rates.recall
            agreed = rates.tags_per_clip * (1 - missed**listens - listens * rates.recall * missed ** (listens - 1))
            labels += chance * agreed
            bare += chance * math.exp(-agreed)
    rounds = listens_per_clip * rates.verifying_share / 2
    # Verification finds less as less is left to find.
    left = max(rates.tags_per_clip - labels, 0)
    labels += left * -math.expm1(-rounds * rates.labels_per_verification / rates.tags_per_clip)
    failed = math.exp(-rates.labels_per_verification)
    bare *= failed ** int(rounds) * (1 - rounds % 1 * (1 - failed))
    return Yield(min(visits, 1.0), 1 - bare, labels)


def listens_for(covered: float, rates: Rates) -> float | None:
    """The listens a clip at which that share of clips has a label. None if these rates never get there."""
    low, high = 0.0, float(MOST_LISTENS_A_CLIP)
    if expected(high, rates).covered < covered:
        return None
    for _ in range(30):
        middle = (low + high) / 2
        low, high = (middle, high) if expected(middle, rates).covered < covered else (low, middle)
    return low
