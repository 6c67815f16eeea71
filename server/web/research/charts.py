"""The geometry of the dashboard's charts. Coordinates are percentages, so a chart fits any width and its text stays
the same size."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np


class Plot(NamedTuple):
    paths: list[str]  # SVG path data, one for each series
    ticks: list[tuple[float, float]]  # (y, value) of the grid lines
    dots: list[tuple[float, float, float]]  # (x, y, value) of a line's points


def stacked(xs: Sequence[float], series: Sequence[Sequence[float]], top: float) -> Plot:
    """Areas laid on each other, the first at the bottom, on an axis from 0 to `top`."""
    across = _across(xs)
    levels = np.cumsum([np.zeros(len(xs)), *series], axis=0).tolist()
    edges = [[(x, 100 - 100 * value / top) for x, value in zip(across, level, strict=True)] for level in levels]
    paths = [_path([*upper, *reversed(lower)]) + "Z" for lower, upper in pairwise(edges)]
    return Plot(paths, [(100 - 25 * quarter, top * quarter / 4) for quarter in range(5)], [])


def line(xs: Sequence[float], values: Sequence[float], *, from_zero: bool = True) -> Plot:
    """On an axis between round numbers."""
    low, high = 0 if from_zero else min(values), max(values)
    step = _round_step(max(high - low, 0.03) / 3)
    first = math.floor(low / step)
    steps = max(math.ceil(high / step) - first, 1)
    points = [(x, 100 - 100 * (value / step - first) / steps) for x, value in zip(_across(xs), values, strict=True)]
    ticks = [(100 - 100 * count / steps, round((first + count) * step, 6)) for count in range(steps + 1)]
    return Plot([_path(points)], ticks, [(x, y, value) for (x, y), value in zip(points, values, strict=True)])


def _across(xs: Sequence[float]) -> list[float]:
    span = xs[-1] - xs[0]
    return [100 * (x - xs[0]) / span if span else 50 for x in xs]


def _round_step(least: float) -> float:
    power = 10.0 ** math.floor(math.log10(least))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least)


def _path(points: Sequence[tuple[float, float]]) -> str:
    return "M" + "L".join(f"{x:.1f},{y:.1f}" for x, y in points)
