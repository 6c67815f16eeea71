"""Storing the checked rows of a table of tags or votes, leaving out those that are already there."""

from collections.abc import Iterator, Sequence
from functools import partial

from earmark.server.errors import InputError
from earmark.server.library import limits
from earmark.server.library.naming import ClipNames
from earmark.server.library.table import Faults, cleaned
from earmark.server.progress import Progress
from earmark.server.store import Campaign, imported, tags
from earmark.server.store.imported import Word
from earmark.server.store.pacing import alone, write_in_turns

# (clip, tag's number in the table, player's number in the table or None): (answer, times)
Said = dict[tuple[int, int, int | None], tuple[int, int]]


class Names:
    """Numbers the different tags, or players, of a table in their order of appearance."""

    def __init__(self, faults: Faults, what: str, most: int = limits.TAGS) -> None:
        self._faults, self._what, self._most = faults, what, most
        self._by_cell: dict[str, int] = {}
        self.numbers: dict[str, int] = {}

    def number(self, row: int, cell: str) -> int:
        if (number := self._by_cell.get(cell)) is None:
            number = self.numbers.setdefault(self._faults.name(row, cell, self._what), len(self.numbers))
            if number == self._most:
                raise InputError(f"{self._faults.file}, row {row}: more than {self._most:,} different {self._what}s.")
            if cleaned(cell):
                self._by_cell[cell] = number
        return number


def store_words(
    campaign: Campaign,
    said: Said,
    source: str,
    names: ClipNames,
    vocabulary: Sequence[str],
    voters: Sequence[str],
    progress: Progress,
) -> int:
    """Append each word that differs from the last one imported on its clip, tag and player. Returns how many."""
    database = campaign.db
    new_clips = names.add_new()
    with alone(campaign, "import-evidence"):
        tag_ids: dict[str, int] = {}
        write_in_turns(database, vocabulary, lambda to, part: tag_ids.update(tags.ids_for(to, part, imported=True)))
        player_ids = _voters(campaign, voters)
        tag_of = [tag_ids[name] for name in vocabulary]
        player_of: dict[int | None, int | None] = {None: None} | {n: player_ids[name] for n, name in enumerate(voters)}
        sources = (imported.VOTES, imported.CHOICE) if voters else (imported.TRUSTED,)
        with database.read() as connection:
            earlier = {word[:3]: word[3:] for word in imported.earlier_words(connection, sources)}
        added = 0

        def fresh() -> Iterator[Word]:
            nonlocal added
            for done, ((clip, tag, player), value) in enumerate(said.items()):
                if not done % 8192:
                    progress(done, len(said))
                key = (new_clips.get(clip, clip), tag_of[tag], player_of[player])
                if earlier.get(key) != value:
                    added += 1
                    yield key + value

        write_in_turns(database, fresh(), partial(imported.append, source=source))
    return added


def _voters(campaign: Campaign, names: Sequence[str]) -> dict[str, int]:
    with campaign.db.read() as connection:
        known = imported.voters(connection)
    write_in_turns(campaign.db, [name for name in names if name not in known], imported.add_voters)
    with campaign.db.read() as connection:
        return imported.voters(connection)
