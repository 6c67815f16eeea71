"""What tables of tags and of votes share: their names and answers, and storing the words that are not there yet."""

import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from earmark.engine.arrays import Indices, Mask
from earmark.game.evidence import NO, UNSURE, YES
from earmark.server.errors import InputError
from earmark.server.library import limits
from earmark.server.library.columns import Column
from earmark.server.library.naming import ClipNames
from earmark.server.library.numbers import parse_answer
from earmark.server.library.spellings import Spellings
from earmark.server.library.table import Faults, Table, quoted, tidied
from earmark.server.progress import Progress
from earmark.server.store import Campaign, imported, tags
from earmark.server.store.imported import Word
from earmark.server.store.pacing import alone, write_in_turns


class Said(NamedTuple):
    """Columns, numbered by `ClipNames` and `Names`. No clip, tag and player come twice."""

    clips: Indices
    tags: Indices
    players: Indices
    answers: Indices
    times: Indices


class Names:
    """Numbers the different tags, or players, of a table in their order of appearance."""

    def __init__(self, faults: Faults, what: str, most: int, spelled: Callable[[str], str] = str) -> None:
        self._faults, self._what, self._most, self._spelled = faults, what, most, spelled
        self.numbers: dict[str, int] = {}

    def number(self, row: int, cell: str) -> int:
        name = self._spelled(self._faults.name(row, tidied(cell), self._what))
        number = self.numbers.setdefault(name, len(self.numbers))
        if number == self._most:
            raise InputError(f"{self._faults.file}, row {row}: more than {self._most:,} different {self._what}s.")
        return number


def tag_names(campaign: Campaign, faults: Faults) -> Names:
    return Names(faults, "tag", limits.TAGS, Spellings(campaign))


def answer_column(table: Table, besides: Sequence[int | None]) -> int | None:
    """Without one every row is a yes, so answers under a heading that we do not know must not be passed over."""
    if (place := table.find("answer", besides=besides)) is None:
        for at, heading in enumerate(table.headings[:20]):
            if at not in besides and heading and {*map(parse_answer, table.sample(at))} - {UNSURE} in ({NO}, {YES, NO}):
                raise table.header_fault(f"{quoted(heading)} looks like answers; call it 'answer', or remove it")
    return place


def read_answers(column: Column, faults: Faults) -> Indices:
    def meaning(row: int, cell: str) -> int:
        if (answer := parse_answer(cell)) is None:
            faults.add(row, f"the answer {quoted(cell)} is not yes, no or unsure")
        return answer or UNSURE

    return column.read(meaning)


def in_runs(*keys: Indices) -> tuple[Indices, Indices]:
    """The order that sorts rows by the keys, keeping equal ones as they were; and where each run of equal ones ends."""
    order = np.lexsort(keys[::-1])
    is_last = np.zeros(len(order), bool)
    is_last[-1:] = True
    for key in keys:
        is_last[:-1] |= np.diff(key[order]) != 0
    return order, np.flatnonzero(is_last)


def store_words(
    campaign: Campaign,
    said: Said,
    source: str,
    names: ClipNames,
    vocabulary: Names,
    voters: Names | None,
    progress: Progress,
) -> dict[str, Any]:
    """Append each word that differs from the last one imported on its clip, tag and player."""
    database, clips = campaign.db, names.add_new(said.clips)
    with alone(campaign, "import-evidence"):
        ids: dict[str, int] = {}
        write_in_turns(database, vocabulary.numbers, lambda to, part: ids.update(tags.ids_for(to, part, imported=True)))
        tag_ids = np.array([ids[name] for name in vocabulary.numbers], np.intp)
        players = _voters(campaign, [*voters.numbers])[said.players] if voters else said.players
        words = np.stack([clips, tag_ids[said.tags], players, said.answers, said.times])
        with database.read() as connection:
            is_fresh = _fresh(words, imported.earlier_words(connection, source), source)
            at = None
            if source == imported.CHOICE and not is_fresh.all():  # the rest of a file, which asks the same question
                at = imported.time_of_choice(connection, *words[:3, is_fresh.argmin()].tolist())
        append = partial(imported.append, source=source, at=at or time.time())
        write_in_turns(database, _rows(words[:, is_fresh], progress), append)
    added = int(is_fresh.sum())
    return {"added": added, "present": len(clips) - added, "clips": len(np.unique(clips)), "tags": len(tag_ids)}


def _fresh(words: Indices, earlier: Indices, source: str) -> Mask:
    fresh = np.ones(words.shape[1], bool)
    earlier = earlier[:, np.isin(earlier[1], words[1])]
    if count := earlier.shape[1]:
        both = np.hstack([earlier[:5], words])
        # A person's choice for a clip replaces their earlier one, whichever tag that was.
        order, ends = in_runs(*both[[0, 2] if source == imported.CHOICE else [0, 1, 2]])
        ends = ends[np.diff(ends, prepend=-1) > 1]
        new, old = order[ends], order[ends - 1]
        same = (new >= count) & (both[:, new] == both[:, old]).all(axis=0) & (earlier[5, old] == 1)
        fresh[new[same] - count] = False
    return fresh


def _rows(words: Indices, progress: Progress) -> Iterator[Word]:
    for done in range(0, words.shape[1], 10_000):
        progress(done, words.shape[1])
        clips, tag_ids, players, answers, times = words[:, done : done + 10_000].tolist()
        yield from zip(clips, tag_ids, [player or None for player in players], answers, times, strict=True)


def _voters(campaign: Campaign, names: Sequence[str]) -> Indices:
    with campaign.db.read() as connection:
        known = imported.voters(connection)
    write_in_turns(campaign.db, [name for name in names if name not in known], imported.add_voters)
    with campaign.db.read() as connection:
        known = imported.voters(connection)
    return np.array([known[name] for name in names], np.intp)
