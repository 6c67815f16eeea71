"""The overview. It reads stored figures and a bounded number of recent rows, so its cost does not grow with the
evidence."""

from flask import Blueprint, render_template

from earmark.server.store import activity, clip_records, figures, job_records, jobs, tag_records
from earmark.server.store.figures import Figures
from earmark.server.web.research import charts
from earmark.server.web.visit import campaign

blueprint = Blueprint("dashboard", __name__)

TAGS_SHOWN = 12
JOBS_SHOWN = 8


def fresh_figures() -> Figures:
    """The stored figures. Looking at them has the worker renew them sooner than it would by itself."""
    with campaign().db.read() as connection:
        stored = figures.load(connection)
        due = figures.is_due(connection, stored)
    if due:
        with campaign().db.write() as connection:
            if figures.is_due(connection, stored):
                jobs.enqueue(connection, "figures")
    return stored


@blueprint.get("")
def index() -> str:
    stored = fresh_figures()
    with campaign().db.read() as connection:
        return render_template(
            "research/dashboard.html",
            figures=stored,
            charts=charts,
            now=activity.now(connection),
            sizes=clip_records.sizes(connection),
            runs=figures.scored_runs(connection),
            tags=[tag for tag in tag_records.commonest(connection, TAGS_SHOWN) if tag.uses],
            jobs=job_records.overview(connection, JOBS_SHOWN),
        )
