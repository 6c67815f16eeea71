"""`import features`: one's own features or embeddings, from a table, Parquet or .npz."""

import re
from array import array
from contextlib import suppress
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from earmark.server.errors import InputError
from earmark.server.library import limits
from earmark.server.library.columnar import read_npz, read_parquet, read_plain_numbers
from earmark.server.library.naming import ClipNames, Unknown
from earmark.server.library.numbers import parse_number
from earmark.server.library.sheets import PARQUET, ZIP, check_archive, read_bytes, shown
from earmark.server.library.table import DESCRIPTIVE, HEADINGS, Faults, Table, folded, quoted
from earmark.server.library.workbook import cell_text
from earmark.server.progress import Progress, unwatched
from earmark.server.store import Campaign, features
from earmark.server.store.pacing import alone, write_in_turns

LARGE_BYTES = 4 << 20  # from here on, Arrow saves more time than loading it takes


class Vectors(NamedTuple):
    rows: list[int]
    clips: list[str]
    columns: list[str]
    matrix: NDArray[Any]


def import_features(
    campaign: Campaign,
    path: Path,
    progress: Progress = unwatched,
    *,
    unknown: Unknown = "refuse",
    encoding: str | None = None,
    replace: bool = False,
) -> dict[str, Any]:
    """A later table may add clips or change their vectors. Other columns need `replace`, which drops the old
    vectors once all the new ones are stored."""
    faults = Faults(path)
    vectors = _read(path, encoding, progress)
    with np.errstate(over="ignore"):
        matrix = vectors.matrix.astype(np.float32, copy=False)
    names = ClipNames(campaign, faults, unknown)
    places, skipped = _places(vectors, matrix, names, faults)
    names.check(bool(places))
    database = campaign.db
    with alone(campaign, "import-features"):
        with database.read() as connection:
            columns = features.imported_names(connection)
            ids, stored = features.load(connection, features.IMPORTED)
        restart = replace or not len(ids)
        if not restart and columns != vectors.columns:
            if odd := set(columns) ^ set(vectors.columns):
                raise InputError(
                    f"{faults.file}: its columns differ from those imported before, as in {quoted(min(odd))}. "
                    "Nothing was imported. To drop the earlier features, add --replace."
                )
            position = {name: at for at, name in enumerate(vectors.columns)}
            matrix = matrix[:, [position[name] for name in columns]]
        clips = names.add_new(np.fromiter(places, np.intp)).tolist()
        before = {} if restart else dict(zip(ids.tolist(), stored, strict=True))
        wanted = ((clip, matrix[at]) for clip, at in zip(clips, places.values(), strict=True))
        fresh = [(clip, new) for clip, new in wanted if clip not in before or before[clip].tobytes() != new.tobytes()]
        weight = 1 + matrix.shape[1] // 100
        kind = features.INCOMING if restart else features.IMPORTED
        features.clear_incoming(database)
        write_in_turns(database, fresh, lambda to, part: features.save(to, kind, part), weight=weight)
        if restart:
            with database.write() as connection:
                features.adopt_incoming(connection, vectors.columns)
            features.clear_incoming(database)
    counts = {"added": len(fresh), "present": len(places) - len(fresh), "columns": matrix.shape[1]}
    return counts | names.summary(skipped)


def _places(
    vectors: Vectors, matrix: NDArray[np.float32], names: ClipNames, faults: Faults
) -> tuple[dict[int, int], int]:
    """Each clip's row in the matrix, and how many rows were skipped."""
    places: dict[int, int] = {}
    skipped = 0
    broken = set(np.flatnonzero(~np.isfinite(matrix).all(axis=1)).tolist())
    for at, (row, cell) in enumerate(zip(vectors.rows, vectors.clips, strict=True)):
        if at in broken:
            column = int(np.argmin(np.isfinite(matrix[at])))
            faults.add(row, f"the number under {quoted(vectors.columns[column])} is missing, NaN or too large")
        found = names.find(row, cell)
        skipped += not found
        for clip in found:
            first = places.setdefault(clip, at)
            if first != at and not np.array_equal(matrix[first], matrix[at]):
                faults.add(row, f"{quoted(cell)} has other numbers in row {vectors.rows[first]}")
    return places, skipped


def _read(path: Path, encoding: str | None, progress: Progress) -> Vectors:
    data = read_bytes(path)
    if data.startswith(PARQUET):
        vectors = _from_parquet(path, read_parquet(path, data))
    elif data.startswith(ZIP) and any(name.endswith(".npy") for name in check_archive(path, data, limits.TABLE_BYTES)):
        vectors = _from_arrays(path, read_npz(path, data))
    else:
        vectors = _from_table(Table(path, encoding, data), progress)
    if not vectors.rows or not 0 < len(set(vectors.columns)) == len(vectors.columns) <= limits.TABLE_COLUMNS:
        raise InputError(
            f"{shown(path)} needs rows, and 1 to {limits.TABLE_COLUMNS:,} differently named number columns."
        )
    return vectors


def _from_table(table: Table, progress: Progress) -> Vectors:
    columns = [
        at for at in table.value_columns() if folded(table.headings[at]) not in DESCRIPTIVE or _holds_numbers(table, at)
    ]
    if not columns:
        raise table.header_fault("there is no column of numbers")
    headings, first = [table.headings[at] for at in columns], table.header_row + 1
    if len(table.sheet.text) > LARGE_BYTES and (plain := read_plain_numbers(table, columns)):
        return Vectors([*range(first, first + len(plain[0]))], plain[0], headings, plain[1])
    rows, clips, numbers = [], [], array("f")
    commas, pick = _Commas(), itemgetter(*columns, table.clip)
    for row, cells in table.rows(progress):
        *texts, clip = pick(cells)
        try:
            values = list(map(float, texts))
            commas.points = commas.points or "." in "".join(texts)
        except ValueError:
            values = commas.read(table, row, texts, columns)
        rows.append(row)
        clips.append(clip)
        numbers.fromlist(values)
    if commas.first and (commas.points or (commas.doubtful and table.sheet.delimiter != ";")):
        row, cell = commas.first
        table.faults.add(row, f"the comma in {quoted(cell)} may separate thousands", "Write all numbers like 1234.5.")
        table.faults.check()
    matrix = np.frombuffer(numbers, np.float32).reshape(len(rows), len(columns))
    return Vectors(rows, clips, headings, matrix)


def _holds_numbers(table: Table, column: int) -> bool:
    cells = table.sample(column)
    return 2 * sum(parse_number(cell) is not None for cell in cells) > len(cells)


class _Commas:
    """A comma is a decimal comma only if no number of the table has a point, and not all look like 1,234."""

    def __init__(self) -> None:
        self.first: tuple[int, str] | None = None
        self.points = False
        self.doubtful = True

    def read(self, table: Table, row: int, cells: list[str], columns: list[int]) -> list[float]:
        """A row that is not all plain numbers."""
        self.points = self.points or "." in "".join(cells)
        if self.doubtful and (with_comma := [cell for cell in cells if "," in cell]):
            self.first = self.first or (row, with_comma[0])
            self.doubtful = all(re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", cell.strip()) for cell in with_comma)
        with suppress(ValueError):
            return [float(cell.replace(",", ".")) for cell in cells]
        numbers = [parse_number(cell) for cell in cells]
        for cell, at, number in zip(cells, columns, numbers, strict=True):
            if number is None:
                table.faults.add(row, f"{quoted(cell)} under {quoted(table.headings[at])} is not a number")
        return [number or 0.0 for number in numbers]


def _from_parquet(path: Path, table: Any) -> Vectors:
    """Number columns, or lists of numbers of one length, as embeddings are usually stored."""
    import pyarrow as pa
    import pyarrow.compute as pc

    arrays = {}
    for name, column in zip(table.column_names, table.columns, strict=True):
        if (
            pa.types.is_list(column.type)
            or pa.types.is_fixed_size_list(column.type)
            or pa.types.is_large_list(column.type)
        ):
            lengths = pc.list_value_length(column).fill_null(0).to_numpy()
            if (odd := np.flatnonzero(lengths != lengths[:1])).size:
                raise InputError(f"{shown(path)}, row {odd[0] + 1}: the list {quoted(name)} has another length.")
            arrays[name] = pc.list_flatten(column).to_numpy().reshape(len(lengths), lengths.max(initial=0))
        elif pa.types.is_integer(column.type) or pa.types.is_floating(column.type) or pa.types.is_boolean(column.type):
            arrays[name] = column.to_numpy()
        else:
            texts = pa.types.is_dictionary(column.type) or pa.types.is_string(column.type)
            arrays[name] = np.array(column.to_pylist() if texts else [None] * len(column), object)
    return _from_arrays(path, arrays)


def _from_arrays(path: Path, arrays: dict[str, NDArray[Any]]) -> Vectors:
    by_heading = {folded(name): name for name in arrays}
    naming = [by_heading[heading] for heading in (*HEADINGS["clip_id"], "clipids", "ids") if heading in by_heading]
    if not naming or arrays[naming[0]].ndim != 1:
        raise InputError(f"{shown(path)} has no list 'clip_id' among {quoted(', '.join(arrays))}.")
    if (
        max(values.size for values in arrays.values()) > limits.TABLE_CELLS
        or len(arrays[naming[0]]) > limits.TABLE_ROWS
    ):
        raise InputError(f"{shown(path)} has more than {limits.TABLE_ROWS:,} rows or {limits.TABLE_CELLS:,} cells.")
    clips = [cell_text(name).encode(errors="replace").decode() for name in arrays[naming[0]].tolist()]
    blocks, columns = [np.empty((len(clips), 0), np.float32)], []
    for name, values in arrays.items():
        if name in naming or (folded(name) in DESCRIPTIVE and values.dtype.kind not in "fiub"):
            continue
        if values.dtype.kind not in "fiub" or values.ndim not in (1, 2) or len(values) != len(clips):
            raise InputError(
                f"{shown(path)}: {quoted(name)} does not hold numbers for each of the {len(clips):,} clips."
            )
        blocks.append(values[:, None] if values.ndim == 1 else values)
        columns += (
            [name]
            if values.ndim == 1
            else [f"{name}.{at}" for at in range(min(values.shape[1], limits.TABLE_COLUMNS + 1))]
        )
    return Vectors(list(range(1, len(clips) + 1)), clips, columns, np.hstack(blocks))
