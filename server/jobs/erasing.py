"""What is left of a withdrawal once its rows are deleted."""

import shutil

from earmark.server.jobs.learning import learn
from earmark.server.progress import Progress
from earmark.server.store import Campaign, archives, withdrawal
from earmark.server.store.pacing import alone


def run(campaign: Campaign, _progress: Progress, *, player: int) -> None:
    with campaign.db.write() as connection:
        withdrawal.sweep(connection, player)
    with alone(campaign, archives.LOCK):
        archives.prune(campaign)
        for draft in archives.folder(campaign).glob("*/"):  # of an export that was killed
            shutil.rmtree(draft, ignore_errors=True)
    learn(campaign)  # here and now, so that no later export, and no page of the journal, predates the rebuild
    withdrawal.forget_questions(campaign.db)  # now that the new deck asks them no more
    withdrawal.empty_old_copies(campaign)
