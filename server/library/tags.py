"""`import tags`: trusted labels, one a row or as a wide table with a column for each tag.

A 0 or an empty cell in a wide table is not stored: it says only that nobody gave the tag. No is said outright.
"""

import re
from array import array
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from earmark.game.evidence import NO, UNSURE, YES
from earmark.server.library import limits
from earmark.server.library.columns import read_columns
from earmark.server.library.naming import ClipNames, Unknown
from earmark.server.library.numbers import parse_answer, parse_count
from earmark.server.library.table import DESCRIPTIVE, Table, folded, quoted
from earmark.server.library.words import Names, Said, answer_column, in_runs, read_answers, store_words, tag_names
from earmark.server.progress import Progress, unwatched
from earmark.server.store import Campaign, imported


def import_tags(
    campaign: Campaign,
    path: Path,
    progress: Progress = unwatched,
    *,
    unknown: Unknown = "refuse",
    encoding: str | None = None,
) -> dict[str, Any]:
    table = Table(path, encoding)
    if (player := table.find("player")) is not None and not _holds_marks(table, player, ("player",)):
        raise table.header_fault("these are single players' answers; use `earmark import votes`")
    names, vocabulary = ClipNames(campaign, table.faults, unknown), tag_names(campaign, table.faults)
    tag = table.find("tag")
    if tag is None or _holds_marks(table, tag, ("tag",)):
        said, skipped = _read_wide(table, names, vocabulary, progress)
    else:
        said, skipped = _read_long(table, tag, names, vocabulary, progress)
    return store_words(campaign, said, imported.TRUSTED, names, vocabulary, None, progress) | names.summary(skipped)


def _holds_marks(table: Table, column: int, never: tuple[str, ...] = ()) -> bool:
    """A wide table may well have a tag called "label" or "title"; its cells then give it away."""
    wide = len(table.headings) > 2 and folded(table.headings[column]) not in never
    return wide and bool(cells := table.sample(column)) and cells <= {"0", "1"}


def _read_long(table: Table, tag: int, names: ClipNames, vocabulary: Names, progress: Progress) -> tuple[Said, int]:
    """The labels, and how many rows were skipped."""
    if table.find("probability") is not None and table.find("origin") is not None:
        raise table.header_fault("these are a machine's suggestions, which must not pass as people's labels")
    places = [table.clip, tag, table.find("count")]
    places.append(answer_column(table, places))
    clip_cells, tag_cells, count_cells, answer_cells = read_columns(table, places, progress)
    listed = folded(table.headings[tag]).endswith("s")

    def tags_in(row: int, cell: str) -> list[int]:
        return [vocabulary.number(row, part) for part in (_items(cell) if listed else [cell])]

    def count_in(row: int, cell: str) -> int:
        if (count := parse_count(cell.strip() or "1")) is None:
            table.faults.add(row, f"the count {quoted(cell)} is not a plain whole number")
        return count or 0

    times = count_cells.read(count_in)
    answers = np.full_like(times, YES) if places[-1] is None else read_answers(answer_cells, table.faults)
    rows, clips = clip_cells.spread(names.find, np.arange(len(times)))
    skipped = len(times) - len(np.unique(rows))
    again, tags = tag_cells.spread(tags_in, rows)
    names.check(len(rows) > 0)
    rows, clips = rows[again], clips[again]
    # A count of 0 says no more than a wide table's 0 does, but a no stands whatever its count.
    spoken = (answers[rows] == NO) | ((answers[rows] != UNSURE) & (times[rows] > 0))
    rows, clips, tags = rows[spoken], clips[spoken], tags[spoken]
    order, ends = in_runs(clips, tags)
    rows, starts = rows[order], np.concatenate([[0], ends + 1])[:-1]
    for at in rows[answers[rows] != np.repeat(answers[rows[starts]], ends + 1 - starts)].tolist():
        cell = tag_cells.cells[tag_cells.codes[at]]
        table.faults.add(int(tag_cells.rows[at]), f"an earlier row gives the opposite answer on {quoted(cell)}")
    table.faults.check()
    most = np.maximum.reduceat(times[rows], starts).clip(1)
    return Said(clips[order[ends]], tags[order[ends]], np.zeros_like(ends), answers[rows[ends]], most), skipped


def _items(cell: str) -> list[str]:
    """The tags of `rock; piano`, or of `['rock', 'piano']`, as pandas writes a list."""
    parts = re.split(r"[;,|]", cell)
    if cell.startswith("[") and cell.endswith("]"):
        parts = [one or other for one, other in re.findall(r"'([^']*)'|\"([^\"]*)\"", cell)] or parts * (cell != "[]")
    return [part for part in parts if part.strip()]


def _read_wide(table: Table, names: ClipNames, vocabulary: Names, progress: Progress) -> tuple[Said, int]:
    columns = [
        at for at in table.value_columns() if folded(table.headings[at]) not in DESCRIPTIVE or _holds_marks(table, at)
    ]
    if not columns or ({folded(table.headings[at]) for at in columns} & {"count", "answer"} and len(columns) < 3):
        raise table.header_fault("there is neither a column 'tag' nor a column for each tag")
    numbers = {at: vocabulary.number(table.header_row, table.headings[at]) for at in columns}
    for one, other in pairwise(sorted(columns, key=numbers.__getitem__)):
        if numbers[one] == numbers[other]:
            both = f"{quoted(table.headings[one])} and {quoted(table.headings[other])}"
            raise table.header_fault(f"{both} would be one tag; rename one, or first add both on the Tags page")
    marks: dict[str, tuple[int, int] | None] = {}
    flat, skipped = array("q"), 0
    firsts: dict[int, tuple[int, int]] = {}
    for row, cells in table.rows(progress):
        given = {}
        for at in [at for at in columns if cells[at] != "0"]:
            cell = cells[at]
            if (mark := marks.get(cell) or marks.setdefault(cell, _mark(cell.strip()))) is None:
                table.faults.add(row, f"{quoted(cell)} under {quoted(table.headings[at])} is not 0, 1 or a count")
            elif mark[1]:
                given[numbers[at]] = mark
        found, content = names.find(row, cells[table.clip]), hash(tuple(given.items()))
        skipped += not found
        for clip in found:
            if (first := firsts.get(clip)) is None:
                firsts[clip] = row, content
                for number, mark in given.items():
                    flat.extend((clip, number, 0, *mark))
            elif first[1] != content:
                cause = f"{quoted(cells[table.clip])} has other tags in row {first[0]}"
                table.faults.add(row, cause, "Give each clip one row, or import several people's answers as votes.")
        if len(flat) > 5 * limits.TABLE_ROWS:
            raise table.header_fault(f"the table holds more than {limits.TABLE_ROWS:,} labels; split it")
    names.check(bool(firsts))
    return Said(*np.asarray(flat, np.intp).reshape(-1, 5).T), skipped


def _mark(cell: str) -> tuple[int, int] | None:
    """A wide table's cell as (answer, times)."""
    if cell in ("-1", "-1.0"):
        return NO, 1
    if (times := parse_count(cell or "0")) is not None:
        return YES, times
    answer = parse_answer(cell)
    return None if answer is None else (YES, int(answer == YES))
