"""Writing tables to import, and reading back what a campaign holds."""

import io

import openpyxl

from earmark.server.store.schema.base import metadata
from support.records import selected


def written(folder, content, name="table.csv"):
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def workbook(*sheets):
    """The bytes of an .xlsx file. Each sheet is a list of rows."""
    book, file = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def words(campaign):
    """(clip, tag, player, answer, times) of all evidence, sorted."""
    return sorted(
        selected(
            campaign,
            "SELECT c.name, t.name, p.name, answer, times FROM evidence JOIN clips c ON c.id = clip_id "
            "JOIN tags t ON t.id = tag_id LEFT JOIN players p ON p.id = player_id",
        )
    )


def everything(campaign):
    with campaign.db.read() as connection:
        return {t.name: connection.execute(t.select().order_by(*t.primary_key)).all() for t in metadata.sorted_tables}
