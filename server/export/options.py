"""What a researcher may ask of an export."""

from typing import Annotated, Literal

import msgspec
from msgspec import Meta

Source = Literal["typed", "verified", "solo", "catalogue", "researcher", "imported", "votes", "choice"]

SOURCES: dict[Source, str] = {
    "typed": "typed in a game",
    "verified": "answered in a game",
    "solo": "answered alone",
    "catalogue": "voted on in the catalogue",
    "researcher": "marked by a researcher",
    "imported": "imported as trusted labels",
    "votes": "imported as crowd answers",
    "choice": "imported as forced choices",
}


class Options(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The defaults leave nothing out but audio and features. No filter ever removes a clip."""

    format: str = "csv"
    # Keep the labels whose yes or no, and the suggestions whose tag, is at least this probable.
    min_confidence: Annotated[float, Meta(ge=0, le=1)] = 0
    # Keep the votes from these sources, and work the labels out from them alone. Empty means all.
    sources: tuple[Source, ...] = ()
    # Keep the tags that at least this many clips are labelled with.
    min_clips: Annotated[int, Meta(ge=0, le=10**9)] = 0
    # Keep only the questions that were drawn at random, since those that the model chose would bias a test set.
    audit_only: bool = False
    audio: bool = False
    features: bool = False
