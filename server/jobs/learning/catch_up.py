"""Training on demand, for work that must not use a model older than the evidence."""

from earmark.server.jobs import KINDS
from earmark.server.jobs.learning import model
from earmark.server.progress import Progress, unwatched
from earmark.server.store import Campaign, revisions, settings


def catch_up(campaign: Campaign, progress: Progress = unwatched) -> None:
    """Train, unless nothing has changed since the last training."""
    with campaign.db.read() as connection:
        now, seen = revisions.current(connection), settings.read_value(connection, "seen:model")
    if seen != [now[name] for name in KINDS["model"].follows]:
        model.run(campaign, progress)
