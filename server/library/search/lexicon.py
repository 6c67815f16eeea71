"""Which tags a word or phrase of a query stands for."""

import re
from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple

from earmark.game.categories import COMMON, HEADINGS
from earmark.game.merges import meaning
from earmark.game.spelling import Speller, fold, joined
from earmark.game.tags import NEGATION
from earmark.server.library.search.pairs import Known
from earmark.server.library.search.relations import musical

MOST_ADDED = 24  # tags, for one term

_HEADED = re.compile(rf"(?:{'|'.join(sorted(HEADINGS))})[ _]*[-:](.+)", re.IGNORECASE)
_COMMON_SPELLER = Speller(word for tag in COMMON for word in fold(tag).split())


class Reading(NamedTuple):
    place: int  # in `Pairs.tags`
    relation: str  # same, synonym, narrower or broader


class Lexicon:
    def __init__(self, tags: dict[int, Known]) -> None:
        self._same: defaultdict[str, list[int]] = defaultdict(list)
        self._meaning: defaultdict[str, list[int]] = defaultdict(list)
        self._ending: defaultdict[str, list[int]] = defaultdict(list)  # "guitar" ends "electric guitar"
        self._holding: defaultdict[str, list[int]] = defaultdict(list)  # "female" is in "female lead vocals"
        self._denying: defaultdict[str, list[int]] = defaultdict(list)  # imported tags such as "no guitar"
        words = {word for phrase in musical().words() for word in phrase.split()}
        for place, tag in tags.items():
            for folded in (form for name in (tag.name, *tag.spellings) for form in _forms(name)):
                self._add(place, folded)
                words.update(folded.split())
        self.speller = Speller(words)

    def _add(self, place: int, folded: str) -> None:
        self._same[joined(folded)].append(place)
        if negation := NEGATION.fullmatch("no vocals" if folded == "instrumental" else folded):
            self._denying[meaning(negation[2])].append(place)
            return
        self._meaning[_sense(folded)].append(place)
        words = folded.split()
        for first in range(1, len(words)):
            self._ending[meaning(" ".join(words[first:]))].append(place)
        for word in COMMON.keys() & words:
            self._holding[word].append(place)

    def readings(self, phrase: str, *, expand: bool = True) -> list[Reading]:
        """The tag itself and its plural, and with `expand` the related tags, closest first."""
        found = dict.fromkeys(self._same.get(joined(phrase), ()), "same")
        if expand:
            related = [(place, "synonym") for place in self._meaning.get(_sense(phrase), ())]
            related += [(place, "narrower") for place in self._ending.get(meaning(phrase), ())]
            for word, relation in musical().of(phrase).items():
                related += [(place, relation) for place in self._same.get(joined(word), ())]
            if not (found or related):
                related = [(place, "narrower") for place in self._holding.get(phrase, ())]
            for place, kinship in related:
                if len(found) <= MOST_ADDED:
                    found.setdefault(place, kinship)
        return [Reading(*reading) for reading in found.items()]

    def denying(self, phrase: str) -> list[int]:
        """The tags that say that a clip lacks this."""
        return list(dict.fromkeys(self._denying.get(meaning(phrase), ())))


def _forms(name: str) -> list[str]:
    """A tag as given and, if it has a heading, without: "Emotion-Calming/Soothing" is "calming" and "soothing"."""
    headed = _HEADED.fullmatch(name)
    return list(filter(None, map(fold, [name, *(headed[1].split("/") if headed else ())])))


def _sense(folded: str) -> str:
    """An import may hold both "clasical" and "classical", and either should find the other."""
    return meaning(" ".join(map(_COMMON_SPELLER.correct, folded.split())))


@lru_cache(2)
def lexicon_of(tags: tuple[Known, ...], used: bytes) -> Lexicon:
    """`used` has a byte for each tag. Most new labels bring no new tag, and then the lexicon stays."""
    return Lexicon({place: tag for place, tag in enumerate(tags) if used[place]})
