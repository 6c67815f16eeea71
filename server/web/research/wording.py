"""How the area's pages write figures. A figure that is not known yet is a dash, never a zero."""

import time
from datetime import UTC, datetime

from earmark.server.export import options

UNKNOWN = "\N{EN DASH}"

UNITS = {"days": 86_400, "h": 3600, "min": 60}
SOURCES = {str(source): words for source, words in options.SOURCES.items()}


def number(value: float | None, decimals: int = 0) -> str:
    return UNKNOWN if value is None else f"{round(value, decimals) + 0:,.{decimals}f}"


def count(value: int, noun: str, plural: str = "") -> str:
    return f"{value:,} {noun if value == 1 else plural or noun + 's'}"


def percent(part: float | None, whole: float | None = 1) -> str:
    return UNKNOWN if part is None or not whole else f"{part / whole:.0%}"


def duration(seconds: float | None, longest: str = "days") -> str:
    if seconds is None:
        return UNKNOWN
    for unit, length in UNITS.items():
        if 2 * length <= seconds and length <= UNITS[longest]:
            return f"{seconds / length:,.0f} {unit}"
    return f"{seconds:.0f} s"


def size(length: int) -> str:
    return f"{length / 2**20:,.1f} MB" if length >= 2**19 else f"{max(length / 2**10, 1):.0f} kB"


def ago(moment: float) -> str:
    passed = time.time() - moment
    return "just now" if passed < 120 else f"{duration(passed)} ago"


def stamp(moment: float) -> str:
    return datetime.fromtimestamp(moment, UTC).isoformat(timespec="seconds")


def sources(joined: str) -> str:
    return ", ".join(SOURCES.get(source, source) for source in joined.split("+"))
