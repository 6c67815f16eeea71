"""A report as one HTML file with its plots inside. It runs no script and loads nothing."""

import base64
import io
import warnings
from html import escape
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from earmark.engine.evaluation.report import Chart, Report, Row, Table, heading

_STYLE = """
:root { color-scheme: light dark; font: 16px/1.5 system-ui, sans-serif }
body { max-width: 52rem; margin: 2rem auto; padding: 0 1rem }
h2 { font-size: 1.15rem; margin-top: 2.5rem }
img { display: block; max-width: 100%; margin: 1rem 0; border-radius: 6px }
.table { overflow-x: auto }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .2rem .7rem; text-align: right; white-space: nowrap; border-bottom: 1px solid #8884 }
.text { text-align: left }
summary { cursor: pointer }
"""
_FOLDED_ROWS = 30
# People's tags are text, even with dollar signs in them.
_LOOK: Any = {
    "svg.fonttype": "none",
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "svg.hashsalt": "earmark",
}
_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#6a3d9a")
_OWN_COLOURS = {"default": "#d55e00", "most-common": "#888888"}


def render_page(report: Report) -> str:
    title = escape(report.title)
    return (
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{title}</title>\n<style>{_STYLE}</style>\n<main>\n<h1>{title}</h1>\n<p>{escape(report.summary())}</p>\n"
        f"{''.join(map(_section, report.tables))}</main>\n</html>\n"
    )


def _section(table: Table) -> str:
    parts = [f"<h2>{escape(table.title)}</h2>"]
    if table.rows and table.chart:
        plot = base64.b64encode(_plot(table, table.chart)).decode()
        parts.append(f'<img alt="A plot of the table below" src="data:image/svg+xml;base64,{plot}">')
    if table.rows:
        kinds = [' class="text"' * is_text for is_text in table.is_text()]
        lines = (
            "".join(f"<{element}{kind}>{escape(cell)}</{element}>" for kind, cell in zip(kinds, line, strict=True))
            for element, line in [("th", table.headings()), *(("td", line) for line in table.cells())]
        )
        grid = f'<div class="table" tabindex="0"><table>{"".join(f"<tr>{line}</tr>" for line in lines)}</table></div>'
        folded = len(table.rows) > _FOLDED_ROWS or table.brief == 0
        parts.append(f"<details><summary>{len(table.rows):,} rows</summary>{grid}</details>" if folded else grid)
    if table.note:
        parts.append(f"<p>{escape(table.note)}</p>")
    return "\n".join(parts) + "\n"


def _plot(table: Table, chart: Chart) -> bytes:
    with matplotlib.rc_context(_LOOK), warnings.catch_warnings():
        # The browser draws the text, so it does not matter that matplotlib's font lacks a script.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure(
            figsize=(7.5, 1.2 + 0.4 * len(table.rows) if chart.kind == "bars" else 3.8), layout="constrained"
        )
        axes = figure.subplots()
        if chart.kind == "matrix":
            _matrix(axes, table)
        elif chart.kind == "bars":
            names = [str(row[chart.x]) for row in table.rows]
            colours = [_OWN_COLOURS.get(name, _COLOURS[0]) for name in names]
            axes.bar_label(axes.barh(names, _column(table.rows, chart.y), color=colours), fmt="%.3f", padding=4)
            axes.set(xlabel=heading(chart.y), xlim=(0, 1.05))
            axes.invert_yaxis()
        else:
            _series(axes, table, chart)
        file = io.BytesIO()
        figure.savefig(file, format="svg", metadata={"Date": None})
    return file.getvalue()


def _series(axes: Axes, table: Table, chart: Chart) -> None:
    series: dict[str, list[Row]] = {}
    for row in table.rows:
        series.setdefault(" ".join(str(row[name]) for name in chart.by), []).append(row)
    if chart.kind == "reliability":
        axes.plot([0, 1], [0, 1], ":", color="#888888")
    for place, (name, rows) in enumerate(series.items()):
        colour = _OWN_COLOURS.get(name, _COLOURS[(place - ("most-common" in series)) % len(_COLOURS)])
        style = "o" if chart.kind == "points" else "o-"
        axes.plot(_column(rows, chart.x), _column(rows, chart.y), style, markersize=4, color=colour, label=name)
    axes.set(xlabel=heading(chart.x), ylabel=heading(chart.y))
    axes.grid(alpha=0.25)
    if chart.by:
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)


def _matrix(axes: Axes, table: Table) -> None:
    counts = np.array([list(row.values())[1:] for row in table.rows], dtype=int)
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1, aspect="auto", interpolation="none")
    axes.set_xticks(range(counts.shape[1]), table.headings()[1:])
    axes.set_yticks(range(len(counts)), [line[0] for line in table.cells()])
    axes.set(xlabel="Best proposal", ylabel="True tag")
    for (row, column), count in np.ndenumerate(counts):
        axes.text(
            column, row, str(count), ha="center", va="center", color="white" if shares[row, column] > 0.5 else "black"
        )


def _column(rows: list[Row], name: str) -> np.ndarray:
    return np.array([row[name] for row in rows], dtype=float)
