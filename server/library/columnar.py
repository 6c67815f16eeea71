"""Tables that are stored as arrays: Parquet and NumPy's .npz. Nothing is unpickled."""

import io
import zipfile
import zlib
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np
from numpy.typing import NDArray

from earmark.server.errors import InputError
from earmark.server.library import limits
from earmark.server.library.sheets import shown


def read_parquet(path: Path, data: bytes) -> Any:
    """The file as an Arrow table."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        file = pq.ParquetFile(pa.BufferReader(data))
        about = file.metadata
        groups = [about.row_group(group) for group in range(about.num_row_groups)]
        values = sum(group.column(column).num_values for group in groups for column in range(group.num_columns))
        size = max(4 * values, sum(group.total_byte_size for group in groups))
        if about.num_rows > limits.TABLE_ROWS or size > limits.TABLE_BYTES:
            raise InputError(
                f"{shown(path)} holds more than {limits.TABLE_ROWS:,} rows or {limits.TABLE_BYTES >> 20:,} MB. Split it."
            )
        table = file.read()
        table.validate(full=True)
        return table.drop_columns([name for name in table.column_names if name.startswith("__index_level_")])
    except (pa.ArrowException, OSError, ValueError) as error:
        raise InputError(f"{shown(path)}: the Parquet file is damaged or cut short.") from error


def read_npz(path: Path, data: bytes) -> dict[str, NDArray[Any]]:
    try:
        with np.load(io.BytesIO(data), allow_pickle=False) as archive:
            return {name: np.asarray(archive[name]) for name in archive.files}
    except (
        ValueError,
        OSError,
        EOFError,
        MemoryError,
        RuntimeError,
        TokenError,
        zipfile.BadZipFile,
        zlib.error,
    ) as error:
        raise InputError(
            f"{shown(path)}: the arrays cannot be read ({error}). Save the ids as text: np.array(ids, dtype=str)."
        ) from error
