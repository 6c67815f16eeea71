"""WordNet's synonyms, hyponyms and hypernyms of a word, in its musical senses only."""

import re
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import Literal

from earmark.game.categories import category_of
from earmark.game.spelling import fold, joined

TABLE = Path(__file__).with_name("relations.tsv")

Relation = Literal["synonym", "narrower", "broader"]

_GENERIC_ENDING = re.compile(r" (?:music|instrument)$")  # people say "percussion" and "folk"


class Relations:
    def __init__(self, table: str) -> None:
        self._words: dict[str, list[str]] = {}
        self._broader: dict[str, list[str]] = {}
        self._narrower: defaultdict[str, list[str]] = defaultdict(list)
        self._senses: defaultdict[str, list[str]] = defaultdict(list)
        for line in table.splitlines():
            if not line.startswith("#"):
                self._add(*line.split("\t"))

    def _add(self, sense: str, broader: str, listed: str) -> None:
        words = list(map(fold, listed.split(",")))
        self._words[sense] = list(dict.fromkeys(words + [_GENERIC_ENDING.sub("", word) for word in words]))
        self._broader[sense] = [] if broader == "-" else broader.split(",")
        for parent in self._broader[sense]:
            self._narrower[parent].append(sense)
        for word in self._words[sense]:
            self._senses[joined(word)].append(sense)

    def words(self) -> set[str]:
        return {word for words in self._words.values() for word in words}

    def of(self, folded: str) -> dict[str, Relation]:
        """Synonyms, then all that is narrower, then what is one step broader. A word keeps its closest relation."""
        senses = self._senses.get(joined(folded), [])
        below = list(senses)
        for sense in below:
            below += self._narrower.get(sense, [])
        above = [parent for sense in senses for parent in self._broader[sense]]
        kinds: dict[Relation, list[str]] = {"synonym": senses, "narrower": below, "broader": above}
        found: dict[str, Relation] = {}
        for relation, related in kinds.items():
            for word in (word for sense in related for word in self._words[sense]):
                found.setdefault(word, relation)
        # A conga is a dance and a drum; as a tag it is the drum, so "dance" must not lead to it.
        kind = category_of(folded)
        return {word: how for word, how in found.items() if kind is None or category_of(word) in (kind, None)}


@cache
def musical() -> Relations:
    return Relations(TABLE.read_text(encoding="utf-8"))
