"""What a format's `write` function says about its work."""

from typing import NamedTuple


class Written(NamedTuple):
    files: dict[str, str]
    """What each file holds, in Markdown, for the datasheet."""
    tags: int = 0
    labels: int = 0
    suggestions: int = 0
    votes: int = 0
    notes: tuple[str, ...] = ()
    """What the format could not hold, for the researcher to know."""
