"""Query results as arrays."""

import numpy as np
from sqlalchemy import select

from earmark.server.store.arrays import whole_numbers
from earmark.server.store.bulk import insert_many
from earmark.server.store.schema.operation import revisions

QUERY = select(revisions.c.number, -revisions.c.number).order_by(revisions.c.number)


def test_numbers_of_every_size_come_back_whole_across_parts(campaign):
    numbers = [*range(45_000), 2**31, 2**53 + 1, 2**63 - 1]
    with campaign.db.write() as connection:
        insert_many(connection, revisions, ("name", "number"), [(str(number), number) for number in numbers])
        columns = whole_numbers(connection, QUERY)
    assert columns.dtype == np.intp
    assert columns.tolist() == [numbers, [-number for number in numbers]]


def test_no_rows_give_empty_columns(campaign):
    with campaign.db.read() as connection:
        assert whole_numbers(connection, QUERY).shape == (2, 0)
