"""The default tables with typed columns. No spreadsheet runs a Parquet cell, so text is stored as it is."""

from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from earmark.engine.arrays import batches
from earmark.server.export.columns import ROWS_AT_ONCE, Column
from earmark.server.export.dataset import Dataset
from earmark.server.export.tables import write_tables
from earmark.server.export.written import Written

TYPES = {
    "text": pa.string(),
    "integer": pa.int64(),
    "number": pa.float64(),
    "boolean": pa.bool_(),
    "texts": pa.list_(pa.string()),
    "numbers": pa.list_(pa.float64()),
}


def write(dataset: Dataset, folder: Path) -> Written:
    return write_tables(dataset, folder, "parquet", write_parquet)


def write_parquet(path: Path, table: list[Column]) -> None:
    schema = pa.schema([(column.name, TYPES[column.kind]) for column in table])
    values = [pa.array(column.values, TYPES[column.kind]) for column in table]
    with path.open("wb") as file, pq.ParquetWriter(file, schema) as writer:
        for part in batches(len(table[0].codes), ROWS_AT_ONCE):
            columns = [each.take(column.codes[part] % len(each)) for each, column in zip(values, table, strict=True)]
            writer.write_batch(pa.record_batch(columns, schema=schema))
