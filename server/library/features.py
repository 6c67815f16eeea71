"""`import features`: one's own features or embeddings, from a table, Parquet or .npz."""

import re
from array import array
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from earmark.server.errors import InputError
from earmark.server.library import limits
from earmark.server.library.columnar import read_npz, read_parquet
from earmark.server.library.naming import ClipNames, Unknown
from earmark.server.library.numbers import parse_number
from earmark.server.library.sheets import PARQUET, ZIP, check_archive, read_bytes, shown
from earmark.server.library.table import HEADINGS, Faults, Table, folded, quoted
from earmark.server.progress import Progress, unwatched
from earmark.server.store import Campaign, features
from earmark.server.store.pacing import alone, write_in_turns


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
    """A later table may add clips or change their vectors. Other columns need `replace`, which drops the old ones."""
    faults = Faults(path)
    vectors = _read(path, encoding, progress)
    with np.errstate(over="ignore"):
        matrix = vectors.matrix.astype(np.float32, copy=False)
    names = ClipNames(campaign, faults, unknown)
    places = _places(vectors, matrix, names, faults)
    faults.check()
    database = campaign.db
    with alone(campaign, "import-features"):
        with database.read() as connection:
            columns = features.imported_names(connection)
            ids, stored = features.load(connection, features.IMPORTED)
        restart = replace or not len(ids)
        if not restart and columns != vectors.columns:
            if sorted(columns) != sorted(vectors.columns):
                raise InputError(
                    f"{faults.file}: its {len(vectors.columns)} columns are not the {len(columns)} imported before. "
                    "Nothing was imported. To drop the earlier features, add --replace."
                )
            position = {name: at for at, name in enumerate(vectors.columns)}
            matrix = matrix[:, [position[name] for name in columns]]
        new_clips = names.add_new()
        if restart:
            with database.write() as connection:
                features.restart_imported(connection, vectors.columns)
        before = {} if restart else dict(zip(ids.tolist(), stored, strict=True))
        wanted = ((new_clips.get(clip, clip), matrix[at]) for clip, at in places.items())
        fresh = [(clip, new) for clip, new in wanted if clip not in before or before[clip].tobytes() != new.tobytes()]
        weight = 1 + matrix.shape[1] // 100
        write_in_turns(database, fresh, lambda to, part: features.save(to, features.IMPORTED, part), weight=weight)
    return {"added": len(fresh), "present": len(places) - len(fresh), "columns": matrix.shape[1]} | names.summary()


def _places(vectors: Vectors, matrix: NDArray[np.float32], names: ClipNames, faults: Faults) -> dict[int, int]:
    """Each clip's row in the matrix."""
    places: dict[int, int] = {}
    finite = np.isfinite(matrix).all(axis=1).tolist()
    for at, (row, cell) in enumerate(zip(vectors.rows, vectors.clips, strict=True)):
        if not finite[at]:
            column = int(np.argmin(np.isfinite(matrix[at])))
            faults.add(row, f"the number under {quoted(vectors.columns[column])} is missing, NaN or too large")
        for clip in names.find(row, cell):
            first = places.setdefault(clip, at)
            if first != at and not np.array_equal(matrix[first], matrix[at]):
                faults.add(row, f"{quoted(cell)} has other numbers in row {vectors.rows[first]}")
    return places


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
    columns = table.value_columns()
    rows, clips, numbers = [], [], array("d")
    commas = _Commas()
    for row, cells in table.rows(progress):
        texts = [cells[at] for at in columns]
        try:
            values = list(map(float, texts))
            commas.points = commas.points or "." in "".join(texts)
        except ValueError:
            values = [commas.read(table, row, cells[at], table.headings[at]) for at in columns]
        rows.append(row)
        clips.append(cells[table.clip])
        numbers.extend(values)
    if commas.first and (commas.points or (commas.doubtful and table.delimiter != ";")):
        row, cell = commas.first
        table.faults.add(row, f"the comma in {quoted(cell)} may separate thousands", "Write all numbers like 1234.5.")
        table.faults.check()
    matrix = np.frombuffer(numbers).reshape(len(rows), len(columns))
    return Vectors(rows, clips, [table.headings[at] for at in columns], matrix)


class _Commas:
    """Watches a table's numbers. A comma is a decimal comma only if no number has a point, and not all look like 1,234."""

    def __init__(self) -> None:
        self.first: tuple[int, str] | None = None
        self.points = False
        self.doubtful = True

    def read(self, table: Table, row: int, cell: str, heading: str) -> float:
        if (number := parse_number(cell)) is None:
            table.faults.add(row, f"{quoted(cell)} under {quoted(heading)} is not a number")
        elif "," in cell:
            self.first = self.first or (row, cell)
            self.doubtful = self.doubtful and bool(re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", cell.strip()))
        elif "." in cell:
            self.points = True
        return number or 0.0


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
        else:
            arrays[name] = column.to_numpy()
    return _from_arrays(path, arrays)


def _from_arrays(path: Path, arrays: dict[str, NDArray[Any]]) -> Vectors:
    by_heading = {folded(name): name for name in arrays}
    naming = [by_heading[heading] for heading in (*HEADINGS["clip_id"], "clipids", "ids") if heading in by_heading]
    if not naming or arrays[naming[0]].ndim != 1:
        raise InputError(f"{shown(path)} has no list 'clip_id' among {quoted(', '.join(arrays))}.")
    ids = arrays[naming[0]].tolist()
    clips = [
        "" if name is None else shown(name.decode(errors="replace") if isinstance(name, bytes) else name)
        for name in ids
    ]
    blocks, columns = [np.empty((len(clips), 0), np.float32)], []
    for name, values in arrays.items():
        if name in naming:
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
