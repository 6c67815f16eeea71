"""Query results as numpy arrays, from the driver's own tuples, which cost a third of SQLAlchemy's rows."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, Executable, Select

from earmark.engine.arrays import Indices

Records = NDArray[np.void]


def parts_of(connection: Connection, query: Executable) -> Iterator[Sequence[Any]]:
    with connection.execute(query) as result:
        yield from iter(lambda: result.cursor.fetchmany(20_000), [])


def whole_numbers(connection: Connection, query: Select[*tuple[Any, ...]]) -> Indices:
    """(columns, rows) of a query that gives only integers."""
    width = len(query.selected_columns)
    blocks = (np.fromiter(chain.from_iterable(rows), np.intp) for rows in parts_of(connection, query))
    parts = [list(map(narrow, block.reshape(-1, width).T)) for block in blocks]  # or the whole would be held twice
    columns = np.empty((width, sum(len(part[0]) for part in parts)), np.intp)
    for place, pieces in enumerate(zip(*parts, strict=True)):
        np.concatenate(pieces, out=columns[place])
    return columns


def narrow(column: Indices) -> NDArray[np.signedinteger[Any]]:
    """In the fewest bytes. Widen it before any arithmetic."""
    return column.astype(np.min_scalar_type(min(int(column.min(initial=0)), -int(column.max(initial=0)) - 1)))


def records_of(connection: Connection, query: Executable, **kinds: str) -> Records:
    """`kinds` names each of the query's columns, with its numpy type."""
    return np.fromiter(chain.from_iterable(parts_of(connection, query)), np.dtype(list(kinds.items())))
