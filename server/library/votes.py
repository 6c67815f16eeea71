"""`import votes`: a crowd's raw answers, which consensus weighs like answers given here."""

from pathlib import Path
from typing import Any

import numpy as np

from earmark.game.evidence import NO, YES
from earmark.server.library import limits
from earmark.server.library.columns import read_columns
from earmark.server.library.naming import ClipNames, Unknown
from earmark.server.library.numbers import parse_answer
from earmark.server.library.table import Table, quoted
from earmark.server.library.words import Names, Said, answer_column, in_runs, read_answers, store_words, tag_names
from earmark.server.progress import Progress, unwatched
from earmark.server.store import Campaign, clips, imported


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
    places: list[int | None] = [table.clip, table.require("tag"), table.require("player"), table.find("counted")]
    places.append(answer_column(table, places))
    clip_cells, tag_cells, player_cells, counted_cells, answer_cells = read_columns(table, places, progress)
    if unknown is None:
        with campaign.db.read() as connection:
            unknown = "refuse" if clips.any_described(connection) else "add"
    names = ClipNames(campaign, table.faults, unknown)
    vocabulary, voters = tag_names(campaign, table.faults), Names(table.faults, "player", limits.TABLE_ROWS)

    def one_clip(row: int, cell: str) -> int:
        if len(found := names.find(row, cell)) > 1:
            table.faults.add(row, f"{quoted(cell)} has several clips", "Name the one that was heard.")
        return found[0] if found else 0

    heard = clip_cells.read(one_clip)
    tags, players = tag_cells.read(vocabulary.number), player_cells.read(voters.number)
    answers = np.full_like(heard, YES) if places[-1] is None else read_answers(answer_cells, table.faults)
    names.check(bool(heard.any()))
    # An export marks the answers that weigh nothing, such as echoes of a machine. Here they would weigh in full.
    counted = counted_cells.read(lambda _, cell: parse_answer(cell) != NO).astype(bool)
    rows = np.flatnonzero((heard != 0) & counted)
    order, ends = in_runs(heard[rows], tags[rows], players[rows])
    kept = rows[order[ends]]  # one person counts once, with their last answer
    only_yes = len(vocabulary.numbers) > 1 and bool((answers[counted] == YES).all())
    choice = only_yes and len(in_runs(heard[kept], players[kept])[1]) == len(kept)
    said = Said(heard[kept], tags[kept], players[kept], answers[kept], np.ones_like(kept))
    source, skipped = imported.CHOICE if choice else imported.VOTES, int((heard == 0).sum())
    return {
        **store_words(campaign, said, source, names, vocabulary, voters, progress),
        "players": len(voters.numbers),
        "repeated": len(rows) - len(kept),
        "uncounted": len(heard) - skipped - len(rows),
        "forced_choice": choice,
        **names.summary(skipped),
    }
