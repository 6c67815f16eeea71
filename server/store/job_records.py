"""Jobs as a researcher follows them."""

from typing import Any

from sqlalchemy import Connection, Row, select

from earmark.server.store import jobs
from earmark.server.store.schema.operation import jobs as rows


def overview(connection: Connection, most: int) -> list[Row[Any]]:
    """The newest jobs, without their results. The dashboard's own job is of interest only when it fails."""
    columns = (column for column in rows.c if column.name not in ("arguments", "result"))
    query = select(*columns).where((rows.c.kind != "figures") | (rows.c.state == "failed"))
    query = query.where(rows.c.state != "postponed")
    return list(connection.execute(query.order_by(rows.c.id.desc()).limit(most)))


def result(connection: Connection, kind: str, job: int) -> Any:
    """None unless that job is of this kind, and done."""
    found = jobs.find(connection, job)
    return found.result if found and found.kind == kind else None
