"""Keeping text from being run as a formula when a table is opened in a spreadsheet.

`unguarded(guarded(text)) == text` for every text, so an exported table can be imported again.
"""

import re

# A plain negative number is left alone: a spreadsheet shows it as it is.
_FORMULA = re.compile(r"'*(?!-\d+(?:\.\d+)?\Z)[=+\-@\t\r]")


def guarded(text: str) -> str:
    return "'" + text if _FORMULA.match(text) else text


def unguarded(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text
