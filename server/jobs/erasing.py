"""What is left of a withdrawal once its rows are deleted.

A running game cannot be changed, and may still ask about the person's word. So the job runs a second time, once all
games that could have been dealt that word have ended.
"""

import shutil
import time

from earmark.server.jobs.learning import learn
from earmark.server.progress import Progress
from earmark.server.store import Campaign, archives, jobs, settings, withdrawal
from earmark.server.store.pacing import alone

MARGIN_SECONDS = 30  # every web process has taken up the new deck long before


def run(campaign: Campaign, _progress: Progress, *, player: int, dealt_until: float | None = None) -> None:
    with campaign.db.read() as connection:
        too_early = dealt_until is not None and withdrawal.in_play_since(connection, dealt_until)
        delay = settings.load(connection).game_seconds + MARGIN_SECONDS
    if not too_early:
        _erase(campaign, player, rebuild=dealt_until is None)
    if too_early or dealt_until is None:
        with campaign.db.write() as connection:
            until = dealt_until or time.time() + MARGIN_SECONDS
            jobs.enqueue(connection, "erase", delay=delay, player=player, dealt_until=until)


def _erase(campaign: Campaign, player: int, *, rebuild: bool) -> None:
    with campaign.db.write() as connection:
        found_more = withdrawal.sweep(connection, player)
    with alone(campaign, archives.LOCK):
        archives.prune(campaign)
        for draft in archives.folder(campaign).glob("*/"):  # of an export that was killed
            shutil.rmtree(draft, ignore_errors=True)
    if rebuild or found_more:
        learn(campaign)  # here and now, so that no later export, and no page of the journal, predates the rebuild
    withdrawal.forget_questions(campaign.db)  # now that the new deck asks them no more
    withdrawal.empty_old_copies(campaign)
