import os
import sys

import pytest

from earmark.game.commands import Resume
from earmark.server.store import clips, games, pacing, players
from earmark.server.store.clips import Description
from earmark.server.store.database import Conflict


def test_each_turn_is_a_transaction_of_its_own(any_campaign, monkeypatch):
    monkeypatch.setattr(pacing, "ROWS_AT_REST", 4)
    with pytest.raises(Conflict):
        pacing.write_in_turns(any_campaign.db, map(Description, "abca"), clips.add, weight=2)
    with any_campaign.db.read() as connection:
        assert sorted(clips.ids_by_name(connection)) == ["a", "b"]


def test_work_that_is_done_alone_holds_its_lock_until_it_ends(any_campaign):
    other = any_campaign.locks()
    with pacing.alone(any_campaign, "work"):
        assert not other.take("work")
    with pacing.alone(any_campaign, "work"):
        assert other.take("other work")
    other.close()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has the idle policy")
def test_work_gives_way_only_to_a_crowd_and_its_caller_never_does(any_campaign, monkeypatch):
    monkeypatch.setattr(pacing, "CROWD", 2)
    policies = []
    for game in (1, 2):
        with any_campaign.db.write() as connection:
            seated = [(players.create(connection, f"Player {game}").id, 0.0)]
            games.record(connection, 1, [games.Step(game, 0, 0.0, Resume(0), seated=seated)])
        policies.append(pacing.in_spare_time(any_campaign.db, os.sched_getscheduler, 0))
    assert policies == [os.SCHED_OTHER, os.SCHED_IDLE]
    assert os.sched_getscheduler(0) == os.SCHED_OTHER
