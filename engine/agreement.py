"""Krippendorff's alpha for yes-or-no judgements, for all tags at once.

The units are clips and the coders are people. With two values, alpha needs only each unit's counts:

    alpha = 1 - (n - 1) * sum(yes * no / (yes + no - 1)) / (sum(yes) * sum(no))

over the units that at least two people judged, which hold n judgements in all. 1 is full agreement and 0 is chance.
Alpha is NaN where it is undefined: when no clip was judged twice, or every judgement is the same.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Counts = NDArray[np.integer[Any]]


class Agreement(NamedTuple):
    alpha: NDArray[np.float64]  # (tags,)
    clips: NDArray[np.int64]  # (tags,) the units behind it, not counting those on which all were silent


def answer_alpha(tag: Counts, yes: Counts, no: Counts, *, tags: int) -> Agreement:
    """Agreement on questions. The arrays have one entry for each pair of clip and tag that anyone answered."""
    return _alpha(tag, yes, no, np.zeros(tags))


def typing_alpha(
    tag: Counts, clip: Counts, typed: Counts, copied: Counts, listeners: Counts, *, tags: int
) -> Agreement:
    """Agreement on free description, where a listener who does not type a tag says no to it.

    `listeners` has one entry for each clip; the others have one for each pair of clip and tag that anyone typed. Those
    who `copied` the tag from a partner are not independent coders, so their judgement is missing.
    """
    pairable = np.where(listeners > 1, listeners, 0)
    on_other_clips = pairable.sum() - np.bincount(tag, pairable[clip], tags)
    return _alpha(tag, typed, listeners[clip] - typed - copied, on_other_clips)


def _alpha(tag: Counts, yes: Counts, no: Counts, further_no: NDArray[Any]) -> Agreement:
    paired = yes + no > 1
    tag, yes, no, tags = tag[paired], yes[paired], no[paired], len(further_no)
    observed = np.bincount(tag, yes * (no / (yes + no - 1)), tags)
    all_yes, all_no = np.bincount(tag, yes, tags), np.bincount(tag, no, tags) + further_no
    with np.errstate(invalid="ignore"):
        alpha = 1 - (all_yes + all_no - 1) * observed / (all_yes * all_no)
    return Agreement(alpha, np.bincount(tag, minlength=tags))
