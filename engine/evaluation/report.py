"""An experiment's tables, and their text and JSON forms."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from earmark.engine.metrics.tagging import mean

Cell = str | int | float
Row = dict[str, Cell]

_HEADINGS = {
    "f": "F",
    "f2": "F2",
    "roc_auc": "ROC-AUC",
    "map": "mAP",
    "spearman": "Spearman's rho",
    "p_at_1": "P@1",
    "wp_at_1": "wP@1",
    "nn_precision": "NN-precision",
}


@dataclass(frozen=True)
class Chart:
    """A plot of a table's column `y` against its column `x`, with a series for each value of the columns `by`."""

    kind: Literal["bars", "lines", "points", "reliability", "matrix"]
    x: str = ""
    y: str = ""
    by: tuple[str, ...] = ()


@dataclass(frozen=True)
class Table:
    key: str
    title: str
    rows: list[Row]
    note: str = ""
    chart: Chart | None = None
    brief: int | None = None
    """How many rows the text form shows, where all would be too many for a terminal."""

    def headings(self) -> list[str]:
        """A matrix's columns are people's tags, and stay as they are."""
        verbatim = self.chart is not None and self.chart.kind == "matrix"
        return [name if verbatim else heading(name) for name in self.rows[0]]

    def cells(self) -> list[list[str]]:
        return [[_shown(cell) for cell in row.values()] for row in self.rows]

    def is_text(self) -> list[bool]:
        return [isinstance(cell, str) for cell in self.rows[0].values()]

    def text(self) -> str:
        lines = [self.headings(), *self.cells()[: self.brief]] if self.rows else []
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        body = [
            "  ".join(
                cell.ljust(width) if left else cell.rjust(width)
                for cell, width, left in zip(line, widths, self.is_text(), strict=True)
            ).rstrip()
            for line in lines
        ]
        if self.brief and len(self.rows) > self.brief:
            body.append(f"The first {self.brief} of {len(self.rows):,} rows.")
        return "\n".join([self.title, *(f"  {line}" for line in [*body, self.note] if line)])


@dataclass(frozen=True)
class Report:
    title: str
    method: str
    sizes: dict[str, int]
    tables: list[Table]

    def table(self, key: str) -> list[Row]:
        return next(table.rows for table in self.tables if table.key == key)

    def summary(self) -> str:
        sizes = ", ".join(f"{count:,} {name.replace('_', ' ')}" for name, count in self.sizes.items())
        return f"{sizes}. {self.method}"

    def text(self) -> str:
        return "\n\n".join([f"{self.title}\n{self.summary()}", *(t.text() for t in self.tables if t.brief != 0)])

    def json(self) -> dict[str, Any]:
        """Plain values. A measure that is not defined is None."""
        tables = {table.key: [{k: _plain(v) for k, v in row.items()} for row in table.rows] for table in self.tables}
        return {**self.sizes, "method": self.method, "tables": tables}


def averaged(rows: Iterable[Row], by: Sequence[str]) -> list[Row]:
    """One row for each value of the columns `by`, in order of first appearance, with the means of the others."""
    groups: dict[tuple[Cell, ...], list[Row]] = {}
    for row in rows:
        groups.setdefault(tuple(row[name] for name in by), []).append(row)
    return [
        {
            name: cell if name in by else mean(np.array([row[name] for row in group], float))
            for name, cell in group[0].items()
        }
        for group in groups.values()
    ]


def heading(name: str) -> str:
    return _HEADINGS.get(name, name.replace("_", " ").capitalize())


def _shown(cell: Cell) -> str:
    if isinstance(cell, str):
        return "".join(letter if letter.isprintable() else " " for letter in cell)
    if isinstance(cell, float):
        return "-" if math.isnan(cell) else f"{cell:.3f}"
    return f"{cell:,}"


def _plain(cell: Cell) -> Cell | None:
    if isinstance(cell, float):
        return None if math.isnan(cell) else round(float(cell), 4)
    return cell
