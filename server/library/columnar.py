"""Tables as arrays: Parquet, NumPy's .npz, and text that holds plain numbers. Nothing is unpickled."""

import io
import sys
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
from earmark.server.library.table import Table


def read_plain_numbers(table: Table, columns: list[int]) -> tuple[list[str], NDArray[np.float32]] | None:
    """The clip cells and the numbers of a text with no fault or oddity, read by Arrow. None for any other."""
    import pyarrow as pa
    import pyarrow.csv as arrow_csv

    types = {str(table.clip): pa.string()} | {str(at): pa.float64() for at in columns}
    clips, blocks = [], [np.empty((0, len(columns)), np.float32)]
    try:
        for batch in arrow_csv.open_csv(
            pa.BufferReader(table.sheet.text),
            arrow_csv.ReadOptions(
                skip_rows=table.header_row, column_names=[*map(str, range(len(table.headings)))], block_size=8 << 20
            ),
            arrow_csv.ParseOptions(delimiter=table.sheet.delimiter, ignore_empty_lines=False),
            arrow_csv.ConvertOptions(column_types=types, include_columns=[*types], null_values=[]),
        ):
            clips += batch.column(0).to_pylist()
            with np.errstate(over="ignore"):
                blocks.append(np.stack([column.to_numpy() for column in batch.columns[1:]], 1, dtype=np.float32))
    except pa.ArrowInvalid:
        return None
    return None if '"' in "".join(clips) else (clips, np.concatenate(blocks))


def read_parquet(path: Path, data: bytes) -> Any:
    """The file as an Arrow table."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        about = pq.read_metadata(pa.BufferReader(data))
        groups = [about.row_group(group) for group in range(about.num_row_groups)]
        values = sum(group.column(column).num_values for group in groups for column in range(group.num_columns))
        _check_size(path, about.num_rows, max(4 * values, sum(group.total_byte_size for group in groups)))
        # Text stays in its dictionary until it is measured: one long text in every row packs into almost nothing.
        leaves = [about.schema.column(column).path for column in range(about.num_columns)]
        table = pq.ParquetFile(pa.BufferReader(data), read_dictionary=leaves).read()
        table.validate(full=True)
        _check_size(
            path, table.num_rows, sum(_text_bytes(chunk) for column in table.columns for chunk in column.chunks)
        )
        return table.drop_columns([name for name in table.column_names if name.startswith("__index_level_")])
    except (pa.ArrowException, OSError, ValueError) as error:
        raise InputError(f"{shown(path)}: the Parquet file is damaged or cut short.") from error


def _check_size(path: Path, rows: int, size: int) -> None:
    if rows > limits.TABLE_ROWS or size > limits.TABLE_BYTES:
        most = f"{limits.TABLE_ROWS:,} rows or {limits.TABLE_BYTES >> 20:,} MB"
        raise InputError(f"{shown(path)} holds more than {most}. Split it.")


def _text_bytes(array: Any) -> int:
    import pyarrow as pa
    import pyarrow.compute as pc

    if pa.types.is_struct(array.type):
        return sum(map(_text_bytes, array.flatten()))
    if pa.types.is_nested(array.type):
        return _text_bytes(array.values)
    if pa.types.is_dictionary(array.type):
        return int(pc.sum(pc.binary_length(array.dictionary).take(array.indices)).as_py() or 0)
    return 0


def read_npz(path: Path, data: bytes) -> dict[str, NDArray[Any]]:
    try:
        with np.load(io.BytesIO(data), allow_pickle=False) as archive:
            arrays = {name: np.asarray(archive[name]) for name in archive.files}
        for name, values in arrays.items():
            # NumPy takes any four bytes for a character, and Python then holds a text that is not one.
            codes = np.frombuffer(values.tobytes(), values.dtype.byteorder + "u4") if values.dtype.kind == "U" else [0]
            if values.dtype.kind == "V" or np.max(codes, initial=0) > sys.maxunicode:
                raise ValueError(f"{name!r} holds neither text nor numbers")
        return arrays
    except (
        ValueError,
        OSError,
        EOFError,
        MemoryError,
        RuntimeError,
        OverflowError,
        SyntaxError,
        TypeError,
        TokenError,
        zipfile.BadZipFile,
        zlib.error,
    ) as error:
        raise InputError(
            f"{shown(path)}: the arrays cannot be read ({error}). Save the ids as text: np.array(ids, dtype=str)."
        ) from error
