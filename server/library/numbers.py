"""Numbers and answers as people write them."""

import math
import re

from earmark.game.evidence import NO, UNSURE, YES
from earmark.server.library import limits

ANSWERS = {
    **dict.fromkeys(("yes", "y", "true", "t", "1", "1.0", "1,0", "+1", "x", "wahr", "vrai", "verdadero"), YES),
    **dict.fromkeys(("ja", "oui", "si", "sí"), YES),
    **dict.fromkeys(("nein", "non"), NO),
    **dict.fromkeys(("no", "n", "false", "f", "0", "0.0", "0,0", "-1", "falsch", "faux", "falso"), NO),
    **dict.fromkeys(("unsure", "not sure", "unknown", "?"), UNSURE),
}

_MINUS = str.maketrans("\u2212\u2013\uff0d\uff0e", "---.", " \u00a0\u202f")


def parse_answer(cell: str) -> int | None:
    return ANSWERS.get(cell.strip().casefold())


def parse_number(cell: str) -> float | None:
    """A finite number with a decimal point or a decimal comma; None for anything else."""
    try:
        number = float(cell.translate(_MINUS).lstrip("'").replace(",", "."))
    except ValueError:
        return None
    return number if math.isfinite(number) and "_" not in cell else None


def parse_count(cell: str) -> int | None:
    """A whole number from 0 up. `1,000` and `1.000` could be one or a thousand, so they are not counts."""
    number = parse_number(cell)
    if number is None or not number.is_integer() or not 0 <= number <= limits.COUNT:
        return None
    return None if re.fullmatch(r"[1-9]\d{0,2}[.,]000", cell.strip()) else int(number)
