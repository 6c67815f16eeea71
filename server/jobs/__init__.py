"""Work that is too heavy for the web process. Every job is idempotent: a killed one is simply run again.

A job is a function `(campaign, progress, **arguments)` whose result can be written as JSON. Jobs of one lane run one
after the other, and the lanes side by side, so that a long import holds up neither labels nor training.
"""

from typing import NamedTuple


class Kind(NamedTuple):
    function: str  # "module:name", imported when it first runs
    lane: str
    # A standing job is queued by the worker itself whenever one of these revisions has moved.
    follows: tuple[str, ...] = ()
    rest_seconds: float = 0  # between two runs of a standing job, and as much again for each second of work


KINDS: dict[str, Kind] = {
    "import": Kind("earmark.server.jobs.importing:run", "files"),
    "export": Kind("earmark.server.jobs.exporting:run", "files"),
    "erase": Kind("earmark.server.jobs.erasing:run", "files"),
    "search": Kind(
        "earmark.server.library.search.index:rebuild",
        "search",
        ("collection", "labels", "model", "moderation", "vocabulary"),
        rest_seconds=2,
    ),
    "figures": Kind(
        "earmark.server.jobs.figures:run", "figures", ("labels", "model", "collection", "vocabulary"), rest_seconds=300
    ),
    "labels": Kind(
        "earmark.server.jobs.learning.labels:run",
        "labels",
        ("evidence", "collection", "moderation", "vocabulary", "model"),
        1,
    ),
    "model": Kind(
        "earmark.server.jobs.learning.model:run",
        "model",
        ("evidence", "collection", "moderation", "vocabulary", "settings"),
        3,
    ),
    "encode": Kind("earmark.server.library.playable:encode_clips", "audio", ("collection",)),
}
