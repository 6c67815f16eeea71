"""From a file to rows of text: delimited text, an Excel workbook or Parquet, each perhaps gzipped.

The kind is told from the first bytes, never from the name. Nothing is unpacked past the limits.
"""

import csv
import gzip
import io
import json
import logging
import subprocess
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from earmark.server.errors import InputError
from earmark.server.library import limits, workbook

ZIP, PARQUET, GZIP, OLD_WORKBOOK = b"PK\x03\x04", b"PAR1", b"\x1f\x8b", b"\xd0\xcf\x11\xe0"

_USUAL = ["utf-8", "windows-1252"]

Rows = Iterator[list[str]]


class Sheet(NamedTuple):
    """One way to read a file: a worksheet, or the text with one delimiter."""

    rows: Callable[[], Rows]
    length: int  # about how many rows
    delimiter: str = ""  # empty where the file has cells of its own
    text: bytes = b""  # in UTF-8, where there is a delimiter


def shown(path: Path | str) -> str:
    """A path as text that can be stored and printed, even if its bytes are not UTF-8."""
    return str(path).encode(errors="surrogateescape").decode(errors="replace")


def read_bytes(path: Path) -> bytes:
    """The file's content, unpacked if it is gzipped."""
    try:
        _check_size(path, path.stat().st_size, limits.TABLE_BYTES)
        with path.open("rb") as file:
            data = file.read() if path.is_file() else b"".join(_blocks(path, file))  # a pipe tells no size
        if not data.startswith(GZIP):
            return data
        # Measured before it is kept, so that a small file that swells is refused without taking the memory.
        size = sum(map(len, _blocks(path, gzip.GzipFile(fileobj=io.BytesIO(data)))))
        return gzip.GzipFile(fileobj=io.BytesIO(data)).read(size)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{shown(path)}: the gzip file is damaged or cut short.") from error
    except OSError as error:
        raise InputError(f"{shown(path)}: {error.strerror}.") from error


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


def _blocks(path: Path, stream: io.BufferedIOBase) -> Iterator[bytes]:
    size = 0
    while block := stream.read(1 << 20):
        size += len(block)
        _check_size(path, size, limits.TABLE_BYTES)
        yield block


def _decoded(path: Path, data: bytes, encoding: str | None) -> str:
    from bs4.dammit import UnicodeDammit

    if encoding or not data:
        try:
            return data.decode(encoding or "utf-8")
        except (UnicodeError, LookupError) as error:
            raise InputError(f"{shown(path)} is not in the encoding {encoding}: {error}.") from error
    logging.getLogger("bs4.dammit").disabled = True  # it would warn of what is refused below
    # A byte order mark decides; then UTF-8; then what Excel writes in western Europe and the Americas.
    read = UnicodeDammit(data, user_encodings=_USUAL)
    if read.contains_replacement_characters or not str(read.original_encoding).startswith(("utf", *_USUAL)):
        raise InputError(f"{shown(path)} is not text in UTF-8, UTF-16 or Windows-1252. Name its --encoding.")
    return read.unicode_markup or ""


def _text(path: Path, data: bytes, encoding: str | None) -> list[Sheet]:
    plain = _decoded(path, data, encoding).removeprefix("\ufeff").encode(errors="replace")
    if (place := plain.find(b"\0")) >= 0:
        raise InputError(
            f"{shown(path)}, row {_lines(plain[: place + 1])}: a zero byte, so this is not a table of text. "
            "If it is UTF-16, say so with --encoding utf-16-le."
        )
    _check_lines(path, plain)
    length = _lines(plain)
    return [Sheet(partial(_cells, plain, delimiter), length, delimiter, plain) for delimiter in ",\t;|"]


def _lines(plain: bytes) -> int:
    return max(plain.count(b"\n"), plain.count(b"\r")) + (not plain.endswith((b"\n", b"\r")))


def _check_lines(path: Path, plain: bytes) -> None:
    """A line is split as a whole, so an endless one would take many times its size."""
    start = 0
    while (end := start + limits.LINE_BYTES + 1) <= len(plain):
        if (last := max(plain.rfind(b"\n", start, end), plain.rfind(b"\r", start, end))) < 0:
            row = _lines(plain[: start + 1])
            raise InputError(f"{shown(path)}, row {row}: the line is longer than {limits.LINE_BYTES >> 20} MB.")
        start = last + 1


def _cells(plain: bytes, delimiter: str) -> Rows:
    # Lines are decoded as they are read: a StringIO would hold four bytes a character.
    lines = io.TextIOWrapper(io.BytesIO(plain), "utf-8", newline="")
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)


def _workbook(path: Path, data: bytes) -> list[Sheet]:
    if data.startswith(ZIP):
        check_archive(path, data, limits.WORKBOOK_BYTES)
    reader = [sys.executable, "-P", "-m", workbook.__name__]
    try:
        read = subprocess.run(reader, input=data, capture_output=True, timeout=limits.WORKBOOK_SECONDS, check=True)
    except subprocess.SubprocessError as error:
        raise InputError(
            f"{shown(path)} is not a workbook, or is damaged, has a password or spans too many cells. Save it as CSV."
        ) from error
    plains = [text.encode(errors="replace") for text in json.loads(read.stdout)]
    return [Sheet(partial(_cells, plain, ","), _lines(plain)) for plain in plains]


def _parquet(path: Path, data: bytes) -> Sheet:
    from earmark.server.library.columnar import read_parquet

    table = read_parquet(path, data)

    def rows() -> Rows:
        yield table.column_names
        for batch in table.to_batches(1000):
            try:
                columns = [[*map(workbook.cell_text, column.to_pylist())] for column in batch.columns]
            except (ValueError, OverflowError) as error:
                raise InputError(f"{shown(path)}: a value cannot be read ({error}).") from error
            yield from map(list, zip(*columns, strict=True))

    return Sheet(rows, table.num_rows + 1)
