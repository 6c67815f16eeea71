"""What is left of a withdrawal once its rows are deleted. It shares a lane with exports, so none is under way."""

import shutil

from earmark.server.jobs.learning import learn
from earmark.server.progress import Progress
from earmark.server.store import Campaign, archives, personal


def run(campaign: Campaign, _progress: Progress, *, player: int) -> None:
    with campaign.db.write() as connection:
        personal.sweep(connection, player)
    archives.prune(campaign)
    for draft in archives.folder(campaign).glob("*/"):  # of an export that was killed
        shutil.rmtree(draft, ignore_errors=True)
    learn(campaign)  # here and now, so that no later export, and no page of the journal, predates the rebuild
    personal.empty_journal(campaign.db)
