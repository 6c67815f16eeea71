"""Tags that are probably one tag, for the researcher to merge. Nothing is merged until they agree."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from earmark.game.categories import COMMON
from earmark.game.spelling import REMEMBERED, Speller, fold, is_english, joined, singular

# Words that players use for one thing. The first stands for the rest.
_SYNONYMS = """
    vocal voice singer singing sung; female woman lady; male man guy; synth synthesizer synthesiser; sax saxophone;
    violin fiddle; fast quick; strange weird odd; choir choral; chant chanting; opera operatic; jazz jazzy; funk funky;
    orchestra orchestral; electronic electronica electro; india indian; space spacey spacy; no not without;
    talking speech; clapping clap handclap; calm calming; scary frightening; relaxing relaxed"""
_STANDS_FOR = {word: group.split()[0] for group in _SYNONYMS.split(";") for word in group.split()}
_GENDER_OF_VOICE = re.compile(r"\b((?:fe)?male) vocal$")


class Merge(NamedTuple):
    tag: str
    into: str
    reason: str  # spelling (case, spacing or plural), misspelling or synonym


def propose(uses: Mapping[str, int]) -> list[Merge]:
    """Merges among tags, given how often each is used; the surest first. No proposal's target is itself merged."""
    folded = {tag: fold(tag) for tag in uses}
    words = {word for name in (*folded.values(), *map(fold, COMMON)) for word in name.split()}
    speller = Speller(word for word in words if word in COMMON or is_english(word))
    corrected = {tag: " ".join(map(speller.correct, name.split())) for tag, name in folded.items()}
    groups = defaultdict(list)
    for tag, name in corrected.items():
        if name:
            groups[meaning(name)].append(tag)

    def merges(group: list[str]) -> Iterator[Merge]:
        into, *others = sorted(group, key=lambda tag: (corrected[tag] != folded[tag], -uses[tag], tag))
        for tag in others:
            if joined(folded[tag]) == joined(folded[into]):
                yield Merge(tag, into, "spelling")
            else:
                yield Merge(
                    tag, into, "misspelling" if joined(corrected[tag]) == joined(corrected[into]) else "synonym"
                )

    found = [merge for group in groups.values() for merge in merges(group)]
    return sorted(found, key=lambda merge: (merge.reason == "synonym", -uses[merge.tag], merge.tag))


@lru_cache(REMEMBERED)
def meaning(name: str) -> str:
    """What a folded tag shares with its plural and its everyday synonyms: "woman singing" with "female vocals"."""
    plain = " ".join(_STANDS_FOR.get(singular(word), word) for word in name.split())
    return joined(_GENDER_OF_VOICE.sub(r"\1", plain))
