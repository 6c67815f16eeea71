"""A table as people have them: its header found among title lines and blank rows, and its faults reported by row.

Cells stay text until an importer asks for a number, so `007`, `null` and `nan` are names like any other.
Rows are numbered as a spreadsheet numbers them.
"""

import csv
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from unicodedata import normalize

from earmark.server.errors import InputError
from earmark.server.library import limits
from earmark.server.library.sheets import Sheet, read_bytes, sheets_in, shown
from earmark.server.progress import Progress, unwatched
from earmark.server.spreadsheets import unguarded

LINES_ABOVE_HEADER = 30
FAULTS_SHOWN = 10
MOST_FAULTS = 1000  # then the rest of the file is not worth the wait

# What each column may be called, best first, as `folded` leaves it.
PATH_HEADINGS = ("path", "mp3path", "filepath", "filename", "file", "audiopath", "audiofile")
HEADINGS = {
    "clip_id": ("clipid", "clip", "trackid", "songid", "id", "task", "item", *PATH_HEADINGS),
    "path": PATH_HEADINGS,
    "artist": ("artist", "artistname", "artistid"),
    "album": ("album", "albumname", "albumtitle", "albumid"),
    "title": ("title", "tracktitle", "trackname"),
    "licence": ("licence", "license"),
    "tag": ("tag", "tags", "tagname", "label", "labels", "genre", "genres"),
    "answer": ("answer", "vote", "response", "label", "value"),
    "player": ("player", "playerid", "worker", "workerid", "annotator", "rater", "participant", "user", "userid"),
}
# Columns that a wide table may carry beside its tags or features.
DESCRIPTIVE = (
    *("artist", "artistid", "album", "albumid", "title", "licence", "license", "year", "duration", "url", "split"),
    *("genre", "label", "note", "notes", "comment", "comments", "remark", "remarks", "description"),
)

_CONTROL = re.compile(r"[\x00-\x1f\x7f]")


def folded(heading: str) -> str:
    return re.sub(r"[\W_]+", "", heading.casefold())


def cleaned(cell: str) -> str:
    return unguarded(cell.strip())


def tidied(text: str) -> str:
    """One spelling for what looks the same: plain single spaces, and accents composed."""
    return normalize("NFC", " ".join(text.split()))


def quoted(cell: str) -> str:
    return repr(cell if len(cell) <= 60 else cell[:60] + "…")


class Faults:
    """Collects a file's bad rows, so that one run shows several."""

    def __init__(self, path: Path) -> None:
        self.file = shown(path)
        self._found: list[tuple[int, str, str]] = []

    def add(self, row: int, cause: str, advice: str = "") -> None:
        self._found.append((row, cause, advice))
        if len(self._found) >= MOST_FAULTS:
            self.check()

    def check(self) -> None:
        """Raise `InputError` if there was any."""
        if first := sorted(self._found)[:FAULTS_SHOWN]:
            lines = [f"{self.file}, row {row}: {cause}." for row, cause, _ in first]
            if more := len(self._found) - len(first):
                lines.append(f"Further faults: at least {more:,}.")
            advice = dict.fromkeys(advice for _, _, advice in first if advice)
            raise InputError("\n".join([*lines, " ".join([*advice, "Nothing was imported."])]))

    def name(self, row: int, cell: str, what: str) -> str:
        """A cell that names something, so is neither empty nor huge, and can be shown on one line."""
        text = cleaned(cell)
        if not text:
            self.add(row, f"the {what} is empty")
        elif len(text) > limits.NAME_CHARACTERS:
            self.add(row, f"the {what} {quoted(text)} is longer than {limits.NAME_CHARACTERS} characters")
        elif not text.isprintable() and _CONTROL.search(text):
            self.add(row, f"the {what} {quoted(text)} holds a control character")
        return text


class Table:
    """A table with a column that names clips. `headings` are as written, and `clip` is that column's position."""

    def __init__(self, path: Path, encoding: str | None = None, data: bytes | None = None) -> None:
        self.faults = Faults(path)
        self.file = self.faults.file
        sheets = sheets_in(path, read_bytes(path) if data is None else data, encoding)
        self.sheet, self.header_row, headings = self._find_header(sheets)
        while not headings[-1].strip():
            headings.pop()
        self.headings = [cleaned(heading) for heading in headings]
        self._folded = [folded(heading) for heading in self.headings]
        rows = self.sheet.length - self.header_row
        for size, most, what in (
            (len(headings), limits.TABLE_COLUMNS, "columns"),
            (rows, limits.TABLE_ROWS, "rows"),
            (rows * len(headings), limits.TABLE_CELLS, "cells"),
        ):
            if size > most:
                raise InputError(f"{self.file} has more than {most:,} {what}. Split it.")
        self.clip = self.require("clip_id")

    def find(self, column: str, *, besides: Collection[int | None] = ()) -> int | None:
        for heading in HEADINGS.get(column, (folded(column),)):
            places = [at for at, found in enumerate(self._folded) if found == heading and at not in besides]
            if len(places) > 1:
                raise self.header_fault(f"two columns are called {quoted(self.headings[places[0]])}")
            if places:
                return places[0]
        return None

    def require(self, column: str, *, besides: Collection[int | None] = ()) -> int:
        if (place := self.find(column, besides=besides)) is None:
            raise self.header_fault(f"there is no column {column!r} among {quoted(', '.join(self.headings))}")
        return place

    def value_columns(self) -> list[int]:
        """The columns of a wide table: all that have a heading and do not name the clip. Headings must differ."""
        naming = ("clipid", *PATH_HEADINGS)
        places = [at for at, name in enumerate(self.headings) if name and at != self.clip]
        places = [at for at in places if self._folded[at] not in naming and self.headings[at] != "Unnamed: 0"]
        seen: set[str] = set()
        for heading in (self.headings[at] for at in places):
            if heading in seen or len(heading) > limits.NAME_CHARACTERS:
                raise self.header_fault(f"the heading {quoted(heading)} is repeated, or too long")
            seen.add(heading)
        return places

    def header_fault(self, cause: str) -> InputError:
        return InputError(f"{self.file}, row {self.header_row}: {cause}. Nothing was imported.")

    def rows(self, progress: Progress = unwatched) -> Iterator[tuple[int, list[str]]]:
        """Each row's number and cells, as many as there are headings. The last step checks `faults`."""
        width, clip, number, found = len(self.headings), self.clip, self.header_row, False
        clip_heading = self.headings[clip]
        try:
            for number, cells in enumerate(islice(self.sheet.rows(), self.header_row, None), self.header_row + 1):
                if not number % 8192:
                    progress(number, max(number, self.sheet.length))
                if len(cells) != width:
                    if not cells or cells == ["```"]:  # the fence around a table that was copied from a chat
                        continue
                    if "".join(cells[width:]).strip():
                        self.faults.add(number, f"{len(cells)} cells under {width} headings", _QUOTE_ADVICE)
                        continue
                    cells = cells[:width] + [""] * (width - len(cells))
                key = cells[clip].strip()
                if not key and not "".join(cells).strip():
                    continue
                if key.lstrip("\ufeff") == clip_heading and [*map(folded, cells)] == self._folded:
                    continue  # files that were joined end to end repeat the header
                found = True
                yield number, cells
        except csv.Error as error:
            self.faults.add(number + 1, f"a quotation mark is not closed, or a cell is huge ({error})")
        self.faults.check()
        if not found:
            raise InputError(f"{self.file} has a header but no rows.")

    def sample(self, column: int) -> set[str]:
        """The different cells near the top of a column, to tell what it holds."""
        top: set[str] = set()
        with suppress(csv.Error):
            for cells in islice(self.sheet.rows(), self.header_row, self.header_row + 1000):
                top.update(cell.strip() for cell in cells[column : column + 1])
        return top - {"", self.headings[column]}

    def _find_header(self, sheets: list[Sheet]) -> tuple[Sheet, int, list[str]]:
        """The first row that names a clip column, under the delimiter that gives it the most cells."""
        found = []
        for sheet in sheets:
            with suppress(csv.Error):
                for number, cells in enumerate(islice(sheet.rows(), LINES_ABOVE_HEADER), 1):
                    if any(folded(cell) in HEADINGS["clip_id"] for cell in cells[: limits.TABLE_COLUMNS + 1]):
                        found.append((sheet, number, cells))
                        if sum(map(bool, cells)) > 1:  # a lone word may be a title
                            break
        wide = [header for header in found if sum(map(bool, header[2])) > 1]
        if not found:
            raise InputError(f"{self.file}, row 1: no header with a column 'clip_id' (or 'path', for file names).")
        if len({id(sheet) for sheet, _, _ in wide if not sheet.delimiter}) > 1:
            raise InputError(f"{self.file} has tables on several sheets. Save the one that you want by itself.")
        return min(wide or found, key=lambda header: (header[1], -len(header[2])))


_QUOTE_ADVICE = "Put quotation marks around a cell that holds the delimiter."
