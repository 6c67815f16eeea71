"""One page of a long list."""

from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, Select, func, select

PAGE_ROWS = 50


class Page(NamedTuple):
    rows: list[Row[Any]]
    number: int  # from 1
    total: int  # rows on all pages

    @property
    def first(self) -> int:
        return (self.number - 1) * PAGE_ROWS + 1

    @property
    def last(self) -> int:
        return self.first + len(self.rows) - 1


def page_of(connection: Connection, query: Select[Any], number: int) -> Page:
    """The query must have a total order. A number past the end gives the last page."""
    number = max(number, 1)
    rows = connection.execute(query.limit(PAGE_ROWS)).all() if number == 1 else []
    if number == 1 and len(rows) < PAGE_ROWS:  # spares a search its second scan
        return Page(list(rows), 1, len(rows))
    total = connection.scalar(select(func.count()).select_from(query.order_by(None).subquery())) or 0
    number = max(1, min(number, -(-total // PAGE_ROWS)))
    rows = rows or connection.execute(query.limit(PAGE_ROWS).offset((number - 1) * PAGE_ROWS)).all()
    return Page(list(rows), number, total)
