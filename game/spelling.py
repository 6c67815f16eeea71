"""How two spellings are recognised as one word.

A word that the dictionary or the vocabulary knows is never corrected, so "harp" stays apart from "hard" and "strong"
from "string". Only Latin letters are corrected; other scripts are folded and otherwise left alone.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from pathlib import Path

from rapidfuzz import process
from rapidfuzz.distance import OSA

DICTIONARY = Path(__file__).with_name("english.txt")
SHORTEST_TYPO = 4  # below this, one letter makes another word
TWO_SLIPS_FROM = 10  # letters
REMEMBERED = 1 << 17  # the vocabulary is rebuilt often, from nearly the same names
RECENT = 1024  # corrections that are kept: cleaning one tag asks for the same word several times

_INVISIBLE = re.compile("[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\ufe00-\ufe0f\U000e0100-\U000e01ef]")
_LOOSE_SIGNS = re.compile(r"(?<!\S)[#+'/]+|['/]+(?!\S)")
_ACCENTS = re.compile("(?<=[a-z])[\u0300-\u036f]+")
_NOT_PLURAL = frozenset({"blues", "bones", "keys", "news", "vibes", "winds", "woods", "breaks", "roots", "brushes"})
_IRREGULAR = {"men": "man", "women": "woman", "children": "child", "celli": "cello", "soli": "solo", "echoes": "echo"}
_ENDINGS = [("s", ""), ("es", ""), ("ies", "y"), ("ed", ""), ("ed", "e"), ("ing", ""), ("ing", "e"), ("er", "")]
_ENDINGS += [("er", "e"), ("ier", "y"), ("est", ""), ("ish", ""), ("y", ""), ("y", "e"), ("ey", ""), ("ly", "")]


@lru_cache(REMEMBERED)
def fold(text: str) -> str:
    """Lower case, single spaces, and only letters, digits and the signs of "r&b", "c#" and "3/4"."""
    plain = _INVISIBLE.sub("", unicodedata.normalize("NFKC", text).lower().replace("\u2019", "'"))
    kept = _LOOSE_SIGNS.sub("", "".join(map(_keep, plain)))
    return unicodedata.normalize("NFKC", " ".join(kept.split()))


def unaccented(folded: str) -> str:
    """Without the accents on Latin letters. In other scripts a mark is part of the letter."""
    if folded.isascii():
        return folded
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", folded.casefold())))


def singular(word: str) -> str:
    """A form that a word shares with its plural. It is for comparing, and need not be a word."""
    if word in _IRREGULAR:
        return _IRREGULAR[word]
    if len(word) < 4 or word in _NOT_PLURAL or not word.isalpha():
        return word
    if word.endswith(("sses", "uses", "xes", "ches", "shes", "tzes")) and word[:-1] not in dictionary():
        return word[:-2]
    if word.endswith("ies") and word[:-1] not in dictionary():
        return word[:-3] + "y"
    if word.endswith("oes") and word[:-1] not in dictionary():
        return word[:-2]
    return word[:-1] if word.endswith("s") and not word.endswith(("ss", "us")) else word


@lru_cache(REMEMBERED)
def stem(folded: str) -> str:
    """What a tag shares with its plural. Accents count in short words, where they often make the difference."""
    words = folded.casefold().replace("'", "").replace("&", " and ").split()
    return " ".join("and" if word == "n" else singular(unaccented(word) if len(word) > 4 else word) for word in words)


def joined(folded: str) -> str:
    """What "hip hop" shares with "hiphop"."""
    return stem(folded).replace(" ", "")


@cache
def dictionary() -> frozenset[str]:
    lines = DICTIONARY.read_text(encoding="utf-8").splitlines()
    return frozenset(word for line in lines if not line.startswith("#") for word in line.split())


def is_english(word: str) -> bool:
    """A dictionary word or one made from it in the usual ways, such as "strummed" or "flutey"."""
    words = dictionary()
    if word in words:
        return True
    for ending, restored in _ENDINGS:
        root = word.removesuffix(ending)
        doubled = ending != "s" and root[-2:-1] == root[-1:]
        if root != word and (root + restored in words or (doubled and root[:-1] in words)):
            return True
    return False


class Speller:
    """Corrects slips towards the words that it is given. Of two equally near, it takes neither unless one is real."""

    def __init__(self, words: Iterable[str]) -> None:
        self._words = set(words)
        self._by_initial: defaultdict[str, list[str]] = defaultdict(list)
        for word in self._words:
            if len(word) >= SHORTEST_TYPO and word.isascii() and word.isalpha():
                self._by_initial[word[0]].append(word)
        self._corrections: dict[str, str] = {}

    def correct(self, word: str) -> str:
        if (known := self._corrections.get(word)) is None:
            if len(self._corrections) > RECENT:
                self._corrections.clear()
            known = self._corrections[word] = self._correct(word)
        return known

    def _correct(self, word: str) -> str:
        if word in self._words or singular(word) in self._words or is_english(word):
            return word
        # People seldom get the first letter wrong, and a different one is usually a different word.
        near = nearest(word, self._by_initial.get(word[0], []))
        if len({singular(other) for other in near}) > 1:
            near = [other for other in near if is_english(other)]
        return min(near) if len({singular(other) for other in near}) == 1 else word


def nearest(word: str, choices: Sequence[str]) -> list[str]:
    """The other words that are fewest slips away, if any is near enough to be what was meant."""
    if len(word) < SHORTEST_TYPO or not (word.isascii() and word.isalpha()):
        return []
    slips = 2 if len(word) >= TWO_SLIPS_FROM else 1
    found = process.extract(word, choices, scorer=OSA.distance, score_cutoff=slips, limit=None)
    distances = {other: distance for other, distance, _ in found if _is_slip(word, other)}
    return sorted(other for other, distance in distances.items() if distance == min(distances.values()))


def _is_slip(word: str, other: str) -> bool:
    """Among words of four letters, only swapped letters are a slip: "rokc" is one, "folx" and "jpop" need not be."""
    return word != other and (max(len(word), len(other)) > SHORTEST_TYPO or sorted(word) == sorted(other))


@lru_cache(4096)
def _keep(character: str) -> str:
    kind = unicodedata.category(character)
    if kind[0] in "LMN" or character in "&'/#+":
        return character
    return "" if kind in ("Cf", "Cs") else " "
