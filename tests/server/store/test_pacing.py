import pytest

from earmark.server.store import clips, pacing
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
