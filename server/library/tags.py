"""`import tags`: trusted labels, one a row or as a wide table with a column for each tag.

A 0 or an empty cell in a wide table is not stored: it says only that nobody gave the tag. No is said outright.
"""

from pathlib import Path
from typing import Any

from earmark.game.evidence import NO, UNSURE, YES
from earmark.server.library.naming import ClipNames, Unknown
from earmark.server.library.numbers import parse_answer, parse_count
from earmark.server.library.table import Table, folded, quoted
from earmark.server.library.words import Names, Said, store_words
from earmark.server.progress import Progress, unwatched
from earmark.server.store import Campaign, imported

# Columns that describe the clip and would otherwise be taken for tags.
_DESCRIPTIVE = ("artist", "album", "title", "licence", "license", "split")


def import_tags(
    campaign: Campaign,
    path: Path,
    progress: Progress = unwatched,
    *,
    unknown: Unknown = "refuse",
    encoding: str | None = None,
) -> dict[str, Any]:
    table = Table(path, encoding)
    names, vocabulary = ClipNames(campaign, table.faults, unknown), Names(table.faults, "tag")
    tag = table.find("tag")
    # A wide table may well have a tag called "label" or "genre"; its cells then give it away.
    if tag is not None and (folded(table.headings[tag]) == "tag" or not _holds_only_marks(table, tag)):
        said = _read_long(table, tag, names, vocabulary, progress)
    else:
        said = _read_wide(table, names, vocabulary, progress)
    added = store_words(campaign, said, imported.TRUSTED, names, list(vocabulary.numbers), (), progress)
    clips = len({clip for clip, _, _ in said})
    return {
        "added": added,
        "present": len(said) - added,
        "clips": clips,
        "tags": len(vocabulary.numbers),
    } | names.summary()


def _holds_only_marks(table: Table, column: int) -> bool:
    return len(table.headings) > 2 and all(cells[column].strip() in ("", "0", "1") for _, cells in table.rows())


def _read_long(table: Table, tag: int, names: ClipNames, vocabulary: Names, progress: Progress) -> Said:
    if table.find("probability") is not None and table.find("origin") is not None and table.find("player") is None:
        raise table.header_fault("these are a machine's suggestions, which must not pass as people's labels")
    if table.find("player") is not None:
        raise table.header_fault("these are single players' answers; use `earmark import votes`")
    count, answer = table.find("count"), table.find("answer", besides=[tag])
    said: Said = {}
    for row, cells in table.rows(progress):
        given = YES if answer is None else parse_answer(cells[answer])
        times = 1 if count is None or not cells[count].strip() else parse_count(cells[count])
        if given is None:
            table.faults.add(row, f"the answer {quoted(cells[answer or 0])} is not yes or no")
        elif times is None:
            table.faults.add(row, f"the count {quoted(cells[count or 0])} is not a plain whole number")
        else:
            number = vocabulary.number(row, cells[tag])
            for clip in names.find(row, cells[table.clip]):
                if times and given != UNSURE:
                    before, most = said.get((clip, number, None), (given, 0))
                    if before != given:
                        table.faults.add(row, f"an earlier row gives the opposite answer on {quoted(cells[tag])}")
                    said[clip, number, None] = (given, max(most, times))
    return said


def _read_wide(table: Table, names: ClipNames, vocabulary: Names, progress: Progress) -> Said:
    columns = [at for at in table.value_columns() if folded(table.headings[at]) not in _DESCRIPTIVE]
    if not columns:
        raise table.header_fault("there is neither a column 'tag' nor a column for each tag")
    numbers = {at: vocabulary.number(1, table.headings[at]) for at in columns}
    marks: dict[str, tuple[int, int] | None] = {"": (YES, 0), "1": (YES, 1), "-1": (NO, 1)}
    said: Said = {}
    rows_of: dict[int, int] = {}
    for row, cells in table.rows(progress):
        given = {}
        for at in [at for at in columns if cells[at] != "0"]:
            cell = cells[at]
            if (mark := marks.get(cell) or marks.setdefault(cell, _mark(cell.strip()))) is None:
                table.faults.add(row, f"{quoted(cell)} under {quoted(table.headings[at])} is not 0, 1 or a count")
            elif mark[1]:
                given[numbers[at]] = mark
        for clip in names.find(row, cells[table.clip]):
            first = rows_of.setdefault(clip, row)
            if first != row and given != {n: said[clip, n, None] for n in numbers.values() if (clip, n, None) in said}:
                cause = f"{quoted(cells[table.clip])} has other tags in row {first}"
                table.faults.add(row, cause, "Give each clip one row, or import several people's answers as votes.")
            for number, mark in given.items():
                said[clip, number, None] = mark
    return said


def _mark(cell: str) -> tuple[int, int] | None:
    """A wide table's cell as (answer, times)."""
    if cell in ("-1", "-1.0"):
        return NO, 1
    if (times := parse_count(cell or "0")) is not None:
        return YES, times
    answer = parse_answer(cell)
    return None if answer is None else (YES, int(answer == YES))
