"""Everything that an import learns from one audio file. It runs in a process of its own and touches no database."""

import re
from pathlib import Path
from typing import NamedTuple

import av

from earmark.engine.audio import RATE, AudioError, decode, open_audio
from earmark.engine.features import Features, extract
from earmark.server.library import limits
from earmark.server.library.cutting import TOO_LONG, Excerpt, cut, usable
from earmark.server.library.table import tidied
from earmark.server.store.clips import Description

NO_GENRE = ("other", "unknown")  # Sordo, section 3.2.1
MOST_GENRES = 20


class Order(NamedTuple):
    """What to cut from a file: the given (start, seconds), or else `most` clips at places of our choice."""

    path: Path
    seconds: float
    most: int
    places: tuple[tuple[float, float], ...] = ()


class Heard(NamedTuple):
    start: float
    seconds: float
    features: Features


class Analysis(NamedTuple):
    description: Description
    genres: list[str]
    clips: list[Heard]


def analyse(order: Order) -> Analysis | str:
    """The analysis, or why the file cannot be used."""
    try:
        with open_audio(order.path) as container:
            length = (container.duration or 0) / av.time_base
            # Ogg keeps its tags with the stream, the other formats with the file.
            found = [*container.streams.audio[0].metadata.items(), *container.metadata.items()]
        if length > limits.TRACK_SECONDS:
            return TOO_LONG
        if order.places:
            excerpts = [
                usable(order.path, Excerpt(start, decode(order.path, start=start, seconds=seconds)))
                for start, seconds in order.places
            ]
        else:
            excerpts = cut(order.path, length, order.seconds, order.most)
    except AudioError as error:
        return error.reason
    written = {key.casefold(): text for key, value in found if (text := one_line(value))}
    description = Description(
        name="",
        artist=written.get("artist") or written.get("author") or written.get("album_artist", ""),
        album=written.get("album", ""),
        title=written.get("title", ""),
        licence=written.get("license") or written.get("licence") or written.get("copyright", ""),
    )
    clips = [Heard(start, len(samples) / RATE, extract(samples)) for start, samples in excerpts]
    return Analysis(description, genres_in(written.get("genre", "")), clips)


def genres_in(text: str) -> list[str]:
    """A genre field's tags, in lower case as players' tags are. A slash stays: "Singer/Songwriter" is one genre."""
    names = (re.sub(r"^(\(\d+\))+", "", part.strip()).strip().lower() for part in re.split(r"[;,|]", text))
    wanted = (name for name in names if name and name not in NO_GENRE and not name.isdecimal())
    return [name for name in dict.fromkeys(wanted) if len(name) <= limits.NAME_CHARACTERS][:MOST_GENRES]


def one_line(text: str) -> str:
    storable = text[: limits.TEXT_CHARACTERS].encode(errors="surrogateescape").decode(errors="replace")
    return tidied(re.sub(r"[\x00-\x1f\x7f\ufeff]", " ", storable))
