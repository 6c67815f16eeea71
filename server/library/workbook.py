"""A program that turns the workbook on its standard input into JSON: a list with each sheet as comma-separated text.

It runs by itself, under a memory cap, because the reader lays a sheet out as a full grid: one stray cell in the far
corner of a tiny file asks for hundreds of gigabytes, and the failure ends the process.
"""

import csv
import datetime
import io
import json
import sys
from contextlib import suppress

from earmark.server.library import limits


def cell_text(value: object) -> str:
    """A typed cell as a spreadsheet shows it: the id 7 is stored as 7.0. A list's items are joined by semicolons."""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime.date):
        return value.isoformat()
    if isinstance(value, list):
        return ";".join(map(cell_text, value))
    if isinstance(value, bytes):
        value = value.decode(errors="replace")
    return "" if value is None else str(value).replace("\0", "")


def _sheets(data: bytes) -> list[str]:
    from python_calamine import CalamineWorkbook

    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    texts = []
    for name in book.sheet_names:
        text = io.StringIO()
        rows = book.get_sheet_by_name(name).to_python(skip_empty_area=False)
        csv.writer(text).writerows(map(cell_text, row) for row in rows)
        texts.append(text.getvalue())
    return texts


if __name__ == "__main__":
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with suppress(ValueError):  # the cap is lower already
            resource.setrlimit(resource.RLIMIT_AS, (limits.WORKBOOK_MEMORY, limits.WORKBOOK_MEMORY))
    json.dump(_sheets(sys.stdin.buffer.read()), sys.stdout)
