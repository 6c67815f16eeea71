"""`import votes`: a crowd's raw answers, which consensus weighs like answers given here."""

from pathlib import Path
from typing import Any

from earmark.game.evidence import NO, UNSURE, YES
from earmark.server.library import limits
from earmark.server.library.naming import ClipNames, Unknown
from earmark.server.library.numbers import parse_answer
from earmark.server.library.table import Table, quoted
from earmark.server.library.words import Names, Said, store_words
from earmark.server.progress import Progress, unwatched
from earmark.server.store import Campaign, clips, imported

_ONCE = {answer: (answer, 1) for answer in (YES, NO, UNSURE)}  # shared, as there may be millions of votes


def import_votes(
    campaign: Campaign,
    path: Path,
    progress: Progress = unwatched,
    *,
    unknown: Unknown | None = None,
    encoding: str | None = None,
) -> dict[str, Any]:
    """By default, unknown clips are added to a campaign that holds bare ids only, and refused by any other."""
    table = Table(path, encoding)
    player, tag = table.require("player"), table.require("tag")
    answer = table.find("answer", besides=[tag])
    if unknown is None:
        with campaign.db.read() as connection:
            unknown = "refuse" if clips.any_described(connection) else "add"
    names = ClipNames(campaign, table.faults, unknown)
    vocabulary, voters = Names(table.faults, "tag"), Names(table.faults, "player", limits.TABLE_ROWS)
    said: Said = {}
    for row, cells in table.rows(progress):
        if (given := YES if answer is None else parse_answer(cells[answer])) is None:
            table.faults.add(row, f"the answer {quoted(cells[answer or 0])} is not yes, no or unsure")
            continue
        found = names.find(row, cells[table.clip])
        if len(found) > 1:
            table.faults.add(row, f"{quoted(cells[table.clip])} has several clips", "Name the one that was heard.")
        elif found:
            said[found[0], vocabulary.number(row, cells[tag]), voters.number(row, cells[player])] = _ONCE[given]
    choice = len(vocabulary.numbers) > 1 and _is_forced_choice(said)
    source = imported.CHOICE if choice else imported.VOTES
    added = store_words(campaign, said, source, names, list(vocabulary.numbers), list(voters.numbers), progress)
    return {
        "added": added,
        "present": len(said) - added,
        "clips": len({clip for clip, _, _ in said}),
        "tags": len(vocabulary.numbers),
        "players": len(voters.numbers),
        "forced_choice": choice,
    } | names.summary()


def _is_forced_choice(said: Said) -> bool:
    only_yes = all(answer == YES for answer, _ in said.values())
    return only_yes and len({(clip, player) for clip, _, player in said}) == len(said)
