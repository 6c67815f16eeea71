"""From what someone typed to a tag of the vocabulary.

A tag is *established* once the researcher has imported or curated it, or two people have used it unprompted. Only
established tags and common music words are offered in completion and attract misspellings, so one person's stray
word reaches nobody else. Names come back as the vocabulary spells them: "rock" lands on an imported "Rock".
"""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import cached_property
from heapq import nsmallest
from typing import NamedTuple

from earmark.game import manners
from earmark.game.categories import COMMON, category_of
from earmark.game.rules import Refused
from earmark.game.spelling import Speller, dictionary, fold, joined, stem, unaccented

LONGEST_TAG = 40  # characters, for a tag that the vocabulary does not have yet
MOST_WORDS = 4
LONGEST_TEXT = 200  # refused unread

NEGATION = re.compile(r"(no|not|non|without) (.+)")
_COMMON_RANK = {joined(fold(word)): rank for rank, word in enumerate(COMMON)}


class Entry(NamedTuple):
    name: str
    established: bool = True
    merged_into: str | None = None
    blocked: bool = False
    category: str | None = None  # chosen by a person


class Cleaned(NamedTuple):
    tag: str
    negated: bool


class Vocabulary:
    """Never changes once built. Where two entries are spelled alike, the earlier one wins."""

    def __init__(self, entries: Iterable[Entry | str] = (), *, fixed: bool = False) -> None:
        self.fixed = fixed
        given = [Entry(entry) if isinstance(entry, str) else entry for entry in entries]
        self._entries = {entry.name: entry for entry in given}
        self._exact: dict[str, Entry] = {}
        self._alike: dict[str, Entry] = {}
        self._strays: dict[str, Entry] = {}
        for entry in given:
            folded = fold(entry.name)
            if entry.established or entry.blocked or entry.merged_into:
                self._exact.setdefault(folded, entry)
                self._alike.setdefault(joined(folded), entry)
            elif not fixed:
                self._strays.setdefault(stem(folded), entry)
        for word in () if fixed else COMMON:
            if joined(folded := fold(word)) not in self._alike:
                self._exact[folded] = self._alike[joined(folded)] = Entry(word)
        self._speller = Speller(word for folded in self._exact for word in folded.split())
        dictionary()  # read it now, and not while the first player waits

    def clean(self, text: str) -> Cleaned:
        """The tag that `text` means, and whether it says No to it. Raises `Refused` with a reason for the player."""
        if len(text) > LONGEST_TEXT:
            raise _too_long()
        folded = fold(text)
        if not text.strip():
            raise Refused("empty", "Type a word that describes the music.")
        if manners.is_signal(folded):
            raise manners.signal_refusal()
        if folded not in self._exact or not folded:
            manners.check(text)
            if len(folded) > LONGEST_TAG or folded.count(" ") >= MOST_WORDS:
                raise _too_long()
        entry, negated = self._read(folded)
        if (named := self._entries.get(text.strip())) and named.established and not negated:
            entry = named  # an import may hold both "Rock" and "rock"
        target = self._target(entry)
        if entry.blocked or target.blocked:
            raise Refused("blocked", "That word is not used in this collection. Try another.")
        return Cleaned(target.name, negated)

    def complete(self, text: str, limit: int = 8, category: str | None = None) -> list[str]:
        """Tags with a word that starts as `text` does, likeliest first. "no pi" gives "no piano"."""
        folded = unaccented(fold(text[:LONGEST_TEXT]))
        found = self._starting(folded, limit, category) if folded else []
        if negation := NEGATION.fullmatch(folded):
            found += [f"{negation[1]} {name}" for name in self._starting(negation[2], limit, category)]
        if folded and not found:
            found = self._starting(self._corrected(folded), limit, category)
        return list(dict.fromkeys(found))[:limit]

    def words(self) -> list[str]:
        """All that completion may offer, the campaign's own tags and the commonest first."""
        return list(dict.fromkeys(name for _, _, name in sorted(self._offers, key=lambda offer: offer[1])))

    def category(self, tag: str) -> str | None:
        entry = self._entries.get(tag)
        return category_of(tag, entry.category if entry else None)

    def _read(self, folded: str) -> tuple[Entry, bool]:
        """A typed "no piano" is a No on piano, unless the vocabulary has "no piano" and nothing to say No to."""
        whole = self._find(folded)
        listed = whole is not None and whole.established
        negation = NEGATION.fullmatch(fold(whole.name) if whole and listed else folded)
        if negation is None:
            return whole or self._new(folded), False
        subject = self._find(negation[2])
        if whole and listed and not (subject and subject.name in self._entries and whole.name not in COMMON):
            return whole, False
        if manners.is_signal(negation[2]) or NEGATION.fullmatch(negation[2]):
            raise manners.signal_refusal()
        return subject or self._new(negation[2]), True

    def _find(self, folded: str) -> Entry | None:
        return self._spelled(folded) or self._spelled(self._corrected(folded))

    def _spelled(self, folded: str) -> Entry | None:
        known = self._exact.get(folded) or self._alike.get(joined(folded))
        # A stray that is itself a slip, stored before the right word was established, attracts nothing more.
        if known is None and (stray := self._strays.get(stem(folded))) and self._corrected(folded) == folded:
            return stray
        return known

    def _new(self, folded: str) -> Entry:
        if self.fixed:
            raise Refused(
                "unknown", "This collection uses a fixed list of words. Pick one of those offered as you type."
            )
        return Entry(self._corrected(folded), established=False)

    def _corrected(self, folded: str) -> str:
        return " ".join(map(self._speller.correct, folded.split()))

    def _target(self, entry: Entry) -> Entry:
        return self._entries.get(entry.merged_into or "", entry)

    def _starting(self, start: str, limit: int, category: str | None) -> list[str]:
        offers = self._offers
        matches = offers[bisect_left(offers, (start,)) : bisect_left(offers, (start + "\U0010ffff",))]
        ranked = [(key != start or rank[0], rank, name) for key, rank, name in matches]
        if category:
            ranked = [offer for offer in ranked if self.category(offer[2]) in (category, None)]
        best: dict[str, str] = {}
        for *_, name in nsmallest(3 * limit, ranked):
            best.setdefault(joined(fold(name)), name)  # of "drum" and "drums", one is enough
        return list(best.values())[:limit]

    @cached_property
    def _offers(self) -> list[tuple[str, tuple[bool, bool, int, int], str]]:
        """Each tag under each of its words, sorted. Made on first use, which is never on the event loop."""
        return sorted(self._list_offers())

    def _list_offers(self) -> Iterator[tuple[str, tuple[bool, bool, int, int], str]]:
        for folded, entry in self._exact.items():
            target = self._target(entry)
            if entry.blocked or target.blocked or manners.is_signal(folded):
                continue
            words = unaccented(folded).split()
            commonness = _COMMON_RANK.get(joined(folded), len(_COMMON_RANK))
            for first in range(1 if NEGATION.fullmatch(folded) else len(words)):
                rank = (first > 0, target.name not in self._entries, commonness, len(folded))
                yield " ".join(words[first:]), rank, target.name


def _too_long() -> Refused:
    return Refused("long", f"That is too long for a tag. Use up to {MOST_WORDS} words and {LONGEST_TAG} characters.")
