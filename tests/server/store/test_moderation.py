import random
from contextlib import suppress

import pytest

from earmark.game.evidence import NO, UNSURE, YES
from earmark.server.errors import InputError
from earmark.server.store import moderation, revisions
from support.stocked import stock
from support.studied import insert, person, rows, say, tag_ids


class Desk:
    """A researcher with four tags and one player to moderate."""

    def __init__(self, campaign):
        self.campaign = stock(campaign, 2)
        self.owner, self.player = person(campaign, "Ada", "researcher"), person(campaign)
        say(campaign, self.player, 1, "guitar", "guitars", "gitar", "piano")
        insert(campaign, "reports", at=0, player_id=self.player, clip_id=1)
        self.tags = tag_ids(campaign)

    def do(self, action, *arguments):
        with self.campaign.db.write() as connection:
            return getattr(moderation, action)(connection, self.owner, *arguments)

    def known(self):
        with self.campaign.db.read() as connection:
            return moderation.known_answers(connection, 1)

    def targets(self):
        every = rows(self.campaign, "tags")
        return {tag.name: next(t.name for t in every if t.id == tag.merged_into) for tag in every if tag.merged_into}

    def state(self):
        return [rows(self.campaign, table) for table in ("tags", "clips", "players", "reports")], self.known()


@pytest.fixture
def desk(campaign):
    return Desk(campaign)


def test_any_steps_undone_in_reverse_restore_everything(any_campaign):
    desk, rng, history = Desk(any_campaign), random.Random(6), []
    for number in range(70):
        tag, on = rng.choice(list(desk.tags.values())), rng.random() < 0.5
        step = rng.choice(
            [
                ("merge", tag, rng.choice(list(desk.tags))),
                ("separate", tag),
                ("keep_apart", tag),
                ("rename", tag, f"name {number}"),
                ("set_category", tag, rng.choice(["mood", "genre", None])),
                ("set_blocked", tag, rng.random() < 0.3),
                ("set_known", 1, tag, rng.choice([YES, NO, UNSURE])),
                ("set_retired", 1, on),
                ("set_excluded", desk.player, on),
                ("set_handled", 1, on),
            ]
        )
        before = desk.state()
        with suppress(InputError):
            history.append((desk.do(*step), before))
        assert not desk.targets().keys() & set(desk.targets().values())
    assert len(history) > 25
    for step, before in reversed(history):
        desk.do("undo", step)
        assert desk.state() == before


def test_merging_a_tag_takes_its_spellings_along(desk):
    desk.do("merge", desk.tags["gitar"], "guitars")
    desk.do("merge", desk.tags["guitars"], "guitar")
    assert desk.targets() == {"gitar": "guitar", "guitars": "guitar"}


def test_a_tag_cannot_be_merged_into_its_own_spelling(desk):
    desk.do("merge", desk.tags["gitar"], "guitar")
    with pytest.raises(InputError, match="this tag already"):
        desk.do("merge", desk.tags["guitar"], "gitar")


def test_a_step_that_a_later_one_built_on_is_not_undone(desk):
    first = desk.do("merge", desk.tags["gitar"], "guitars")
    desk.do("merge", desk.tags["guitars"], "guitar")
    before = desk.state()
    with pytest.raises(InputError, match="later step"):
        desk.do("undo", first)
    assert desk.state() == before
    assert not rows(desk.campaign, "steps")[0].undone


def test_an_undo_never_points_a_tag_at_a_merged_one(desk):
    desk.do("merge", desk.tags["gitar"], "guitars")
    separated = desk.do("separate", desk.tags["gitar"])
    desk.do("merge", desk.tags["guitars"], "guitar")
    with pytest.raises(InputError, match="later step"):
        desk.do("undo", separated)


def test_a_step_is_undone_once(desk):
    step = desk.do("set_blocked", desk.tags["piano"], True)
    desk.do("undo", step)
    desk.do("set_blocked", desk.tags["piano"], True)
    with pytest.raises(InputError, match="already undone"):
        desk.do("undo", step)


def test_a_renamed_tag_keeps_its_evidence_and_still_answers_to_its_old_name(desk):
    desk.do("rename", desk.tags["piano"], "pianoforte")
    assert tag_ids(desk.campaign)["pianoforte"] == desk.tags["piano"]
    assert desk.targets() == {"piano": "pianoforte"}
    with pytest.raises(InputError, match="Merge into it"):
        desk.do("rename", desk.tags["gitar"], "guitar")


def test_a_known_answer_and_its_undo_only_append_evidence(desk):
    before = rows(desk.campaign, "evidence")
    desk.do("undo", desk.do("set_known", 1, desk.tags["piano"], NO))
    after = rows(desk.campaign, "evidence")
    assert after[: len(before)] == before
    assert [(row.source, row.answer) for row in after[len(before) :]] == [("researcher", NO), ("researcher", UNSURE)]


def test_an_exclusion_and_its_undo_each_ask_for_a_rebuild(desk):
    desk.do("undo", desk.do("set_excluded", desk.player, True))
    with desk.campaign.db.read() as connection:
        assert revisions.current(connection)["moderation"] == 2


def test_deleting_a_tag_scans_no_table_that_grows_with_the_collection(campaign):
    with campaign.db.read() as connection:
        plan = connection.exec_driver_sql("EXPLAIN QUERY PLAN DELETE FROM tags WHERE id = 1").all()
    assert {step.detail.split()[1] for step in plan if step.detail.startswith("SCAN")} == {"tags"}
