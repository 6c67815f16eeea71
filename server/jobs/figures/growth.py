"""How today's labels came about over time. Derived from the evidence, so moderation rewrites the past too."""

import time

import numpy as np

from earmark.game.evidence import UNSURE, YES
from earmark.server.jobs.figures.words import of_source, one_each, pairs
from earmark.server.store.arrays import Records
from earmark.server.store.census import PLAYED
from earmark.server.store.figures import Coverage, Harvest

POINTS = 80
STRETCHES = 24
LISTENS_IN_A_STRETCH = 20
GROUPS = {
    "imported": ("imported", "votes", "choice"),
    "typed": ("typed",),
    "verified": ("verified", "solo"),
    "curated": ("researcher", "catalogue"),
}


def coverage(words: Records, labelled: Records, suggested: Records, clips: int) -> Coverage:
    """A label dates from the second person to say yes, or from a trusted word. A clip dates from its first label."""
    said = one_each(words[(words["answer"] == YES) & np.isin(pairs(words), pairs(labelled))])
    said = said[np.lexsort((said["at"], pairs(said)))]
    first, last = np.diff(pairs(said), prepend=-1) != 0, np.diff(pairs(said), append=-1) != 0
    deciding = said[~first | last | of_source(said, ("imported", "researcher"))]
    deciding = deciding[np.argsort(deciding["at"], kind="stable")]
    covering = deciding[np.sort(np.unique(deciding["clip"], return_index=True)[1])]
    only_suggested = len(np.setdiff1d(suggested["clip"], covering["clip"]))
    if not len(covering):
        return Coverage(clips=clips, suggested_only=only_suggested)
    start = words["at"].min()
    times = np.linspace(start, max(words["at"].max(), min(start + 60, time.time())), POINTS)
    dates = {name: covering["at"][of_source(covering, sources)] for name, sources in GROUPS.items()}
    sources = {name: np.searchsorted(at, times, side="right").tolist() for name, at in dates.items() if len(at)}
    return Coverage(times.tolist(), sources, clips, len(covering), only_suggested)


def harvest(words: Records, hearings: Records, settled: Records) -> Harvest:
    if not hearings["seconds"].sum():
        return Harvest()
    played = words[of_source(words, PLAYED) & (words["answer"] != UNSURE)]
    trusted = words[of_source(words, ("imported", "researcher")) & (words["answer"] != UNSURE)]
    earned = np.isin(pairs(settled), pairs(played)) & ~np.isin(pairs(settled), pairs(trusted))
    hearings = hearings[np.argsort(hearings["at"])]
    minutes = np.cumsum(hearings["seconds"]) / 60
    stretches = np.clip(len(hearings) // LISTENS_IN_A_STRETCH, 1, STRETCHES)
    ends = np.unique(minutes[np.searchsorted(minutes, minutes[-1] * (np.arange(1, stretches + 1) / stretches))])
    # A word belongs to the last listen that had begun when it was said.
    listened = minutes[np.maximum(np.searchsorted(hearings["at"], played["at"], side="right") - 1, 0)]
    rates = np.bincount(np.searchsorted(ends, listened), minlength=len(ends)) / np.diff(ends, prepend=0)
    return Harvest(float(minutes[-1]), len(played), int(earned.sum()), (ends / 60).tolist(), rates.tolist())
