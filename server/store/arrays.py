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
    flat = np.fromiter(chain.from_iterable(chain.from_iterable(parts_of(connection, query))), np.intp)
    return np.ascontiguousarray(flat.reshape(-1, len(query.selected_columns)).T)


def records_of(connection: Connection, query: Executable, **kinds: str) -> Records:
    """`kinds` names each of the query's columns, with its numpy type."""
    return np.fromiter(chain.from_iterable(parts_of(connection, query)), np.dtype(list(kinds.items())))
