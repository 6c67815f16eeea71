"""One page of a long list."""

from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, Select, func, select

PAGE_ROWS = 50
COUNTED_ROWS = 30_000
_LAST_PAGE = 10_000_000  # so that any row's number is an integer to the database


class Page(NamedTuple):
    rows: list[Row[Any]]
    number: int  # from 1
    total: int  # rows on all pages
    more: bool = False  # counting stopped at `total`

    @property
    def first(self) -> int:
        return (self.number - 1) * PAGE_ROWS + 1

    @property
    def last(self) -> int:
        return self.first + len(self.rows) - 1


def page_of(connection: Connection, query: Select[Any], number: int, *, count_all: bool = True) -> Page:
    """The query must have a total order. A number past the end gives the last page.

    A list that grows with the collection passes `count_all=False`, and is counted only some way past this page.
    """
    number = min(max(number, 1), _LAST_PAGE)
    rows = connection.execute(query.limit(PAGE_ROWS)).all() if number == 1 else []
    if number == 1 and len(rows) < PAGE_ROWS:  # spares a search its second scan
        return Page(list(rows), 1, len(rows))
    most = (number * PAGE_ROWS // COUNTED_ROWS + 1) * COUNTED_ROWS
    counted = query.order_by(None) if count_all else query.limit(most + 1)
    found = connection.scalar(select(func.count()).select_from(counted.subquery())) or 0
    total = found if count_all else min(found, most)
    number = max(1, min(number, -(-total // PAGE_ROWS)))
    rows = rows or connection.execute(query.limit(PAGE_ROWS).offset((number - 1) * PAGE_ROWS)).all()
    return Page(list(rows), number, total, found > total)
