"""Training on demand, for work that must not use a model older than the evidence."""

from earmark.server.jobs import KINDS
from earmark.server.jobs.learning import model
from earmark.server.progress import Progress, unwatched
from earmark.server.store import Campaign, revisions, settings

_SEEN = "seen:model"  # the worker keeps it too


def catch_up(campaign: Campaign, progress: Progress = unwatched) -> None:
    """Train, unless nothing has changed since the last training."""
    with campaign.db.read() as connection:
        current = revisions.current(connection)
        now = [current[name] for name in KINDS["model"].follows]
        if settings.read_value(connection, _SEEN) == now:
            return
    model.run(campaign, progress)
    with campaign.db.write() as connection:
        settings.write_value(connection, _SEEN, now)
