"""Which judgements enter Krippendorff's alpha. A person counts once for a clip and tag.

Catalogue votes are left out, since the voter sees the others' verdict; so are known answers and trusted imports.
"""

import numpy as np

from earmark.engine.agreement import Agreement, answer_alpha, typing_alpha
from earmark.game.evidence import NO, YES
from earmark.server.jobs.figures.words import of_source, one_each, pairs
from earmark.server.store.arrays import Records


def agreement_by_tag(words: Records, hearings: Records, tags: int) -> tuple[Agreement, Agreement]:
    """On typing and on answering, indexed by tag id."""
    return _on_typing(words, hearings, tags), _on_answers(words, tags)


def _on_typing(words: Records, hearings: Records, tags: int) -> Agreement:
    free = words[of_source(words, ("typed", "choice"))]  # a forced choice is a yes to one tag and silence on the rest
    listening = np.union1d(pairs(hearings[hearings["free"]], "player"), pairs(free, "player"))
    said = one_each(free[free["answer"] == YES])
    pair, place = np.unique(pairs(said), return_inverse=True)
    typed, copied = (np.bincount(place[chosen], minlength=len(pair)) for chosen in (~said["echo"], said["echo"]))
    return typing_alpha(pair & 0xFFFFFFFF, pair >> 32, typed, copied, np.bincount(listening >> 32), tags=tags)


def _on_answers(words: Records, tags: int) -> Agreement:
    said = one_each(words[of_source(words, ("verified", "solo", "votes"))][::-1])
    pair, place = np.unique(pairs(said), return_inverse=True)
    yes, no = (np.bincount(place[said["answer"] == answer], minlength=len(pair)) for answer in (YES, NO))
    return answer_alpha(pair & 0xFFFFFFFF, yes, no, tags=tags)
