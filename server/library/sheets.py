"""From a file to rows of text: delimited text, an Excel workbook or Parquet, each perhaps gzipped.

The kind is told from the first bytes, never from the name. Nothing is unpacked past the limits.
"""

import csv
import datetime
import gzip
import io
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from earmark.server.errors import InputError
from earmark.server.library import limits

ZIP, PARQUET, GZIP, OLD_WORKBOOK = b"PK\x03\x04", b"PAR1", b"\x1f\x8b", b"\xd0\xcf\x11\xe0"

Rows = Iterator[list[str]]


class Sheet(NamedTuple):
    """One way to read a file: a worksheet, or the text with one delimiter."""

    rows: Callable[[], Rows]
    length: int  # about how many rows
    delimiter: str = ""


def shown(path: Path | str) -> str:
    """A path as text that can be stored and printed, even if its bytes are not UTF-8."""
    return str(path).encode(errors="surrogateescape").decode(errors="replace")


def read_bytes(path: Path) -> bytes:
    try:
        if not path.exists() or path.is_dir():
            raise InputError(
                f"{shown(path)} is a folder, not a table." if path.exists() else f"{shown(path)}: no such file."
            )
        _check_size(path, path.stat().st_size, limits.TABLE_BYTES)
        with path.open("rb") as file:
            stream = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(GZIP) else file
            data = io.BytesIO()
            while block := stream.read(1 << 22):
                _check_size(path, data.tell() + data.write(block), limits.TABLE_BYTES)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{shown(path)}: the gzip file is damaged or cut short.") from error
    except OSError as error:
        raise InputError(f"{shown(path)}: {error.strerror}.") from error
    return data.getvalue()


def check_archive(path: Path, data: bytes, most: int) -> list[str]:
    """The names in a zip archive that unpacks to no more than `most` bytes."""
    try:
        members = zipfile.ZipFile(io.BytesIO(data)).infolist()
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise InputError(f"{shown(path)}: the file is damaged or cut short.") from error
    _check_size(path, sum(member.file_size for member in members), most)
    return [member.filename for member in members]


def sheets_in(path: Path, data: bytes, encoding: str | None) -> list[Sheet]:
    if data.startswith((ZIP, OLD_WORKBOOK)):
        return _workbook(path, data)
    if data.startswith(PARQUET):
        return [_parquet(path, data)]
    return _text(path, data, encoding)


def _check_size(path: Path, size: int, most: int) -> None:
    if size > most:
        raise InputError(f"{shown(path)} holds more than {most >> 20:,} MB, the limit for such a table. Split it.")


def _text(path: Path, data: bytes, encoding: str | None) -> list[Sheet]:
    from bs4.dammit import UnicodeDammit

    # A byte order mark decides; then UTF-8; then what Excel writes in western Europe and the Americas.
    decoded = UnicodeDammit(data, [encoding] if encoding else [], user_encodings=["utf-8", "windows-1252"])
    text = decoded.unicode_markup or ""
    if "\0" in text:
        raise InputError(f"{shown(path)} is not a table of text. If it is UTF-16, say so with --encoding utf-16-le.")
    # Lines are decoded as they are read: a StringIO would hold four bytes a character.
    plain = text.encode(errors="replace")
    length = plain.count(b"\n") + 1

    def sheet(delimiter: str) -> Sheet:
        def rows() -> Rows:
            lines = io.TextIOWrapper(io.BytesIO(plain), "utf-8", newline="")
            return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)

        return Sheet(rows, length, delimiter)

    return [sheet(delimiter) for delimiter in ",\t;|"]


def _workbook(path: Path, data: bytes) -> list[Sheet]:
    from python_calamine import CalamineError, CalamineWorkbook

    if data.startswith(ZIP):
        check_archive(path, data, limits.WORKBOOK_BYTES)
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        grids = [book.get_sheet_by_name(name).to_python(skip_empty_area=False) for name in book.sheet_names]
    except CalamineError as error:
        raise InputError(f"{shown(path)} is not a workbook that can be read: {error}") from error
    return [Sheet(lambda grid=grid: ([_cell(value) for value in row] for row in grid), len(grid)) for grid in grids]  # type: ignore[misc]


def _parquet(path: Path, data: bytes) -> Sheet:
    from earmark.server.library.columnar import read_parquet

    table = read_parquet(path, data)

    def rows() -> Rows:
        yield table.column_names
        for batch in table.to_batches(10_000):
            for row in zip(*(column.to_pylist() for column in batch.columns), strict=True):
                yield [_cell(value) for value in row]

    return Sheet(rows, table.num_rows + 1)


def _cell(value: object) -> str:
    """A typed cell as a spreadsheet shows it: the id 7 is stored as 7.0."""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime.date):
        return value.isoformat()
    return "" if value is None else str(value).replace("\0", "")
