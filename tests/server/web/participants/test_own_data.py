import pytest

from earmark.game.commands import Offer, Say
from earmark.game.deal import Clip, Deal, Question
from earmark.game.evidence import NO, UNSURE, YES
from earmark.server.store import accounts, archives, games, moderation, open_cards, revisions
from earmark.server.store.campaign import MOVED_FILE
from earmark.server.store.schema import metadata
from support.site import client_for
from support.stocked import stock
from support.studied import configure, insert, person, rows, say, submit, tag_ids, work

OWN_WORD, OWN_NAME = "zanzibarish", "Wilhelmina"


class Leaver:
    """A member who has played, been replayed, reported and been moderated."""

    def __init__(self, campaign):
        self.campaign, self.client = stock(campaign, 2), client_for(campaign, "guest")
        self.id, self.other, self.owner = self.client.player.id, person(campaign), person(campaign, "Ada", "researcher")
        configure(campaign, consent_text="Terms")
        self.client.post("/consent", data={"version": 1})
        self.client.post("/register", data={"name": OWN_NAME, "password": "correct horse"})
        say(campaign, self.id, 1, "piano", OWN_WORD, game_id=1, partner_id=self.other)
        say(campaign, self.other, 1, "piano", "drums", game_id=1, partner_id=self.id)
        insert(campaign, "reports", at=0, player_id=self.other, partner_id=self.id, game_id=1, reason="abuse")
        insert(
            campaign,
            "labels",
            clip_id=1,
            tag_id=tag_ids(campaign)[OWN_WORD],
            label="unsure",
            confidence=0.5,
            source="typed",
        )
        own = tag_ids(campaign)[OWN_WORD]
        with campaign.db.write() as connection:
            spoken = [(1, self.id, OWN_WORD), (2, self.id, OWN_WORD), (3, self.other, "drums")]  # game 2 is a replay
            games.record(connection, 1, [games.Step(g, 0, 0, Say(w, round=1), who) for g, who, w in spoken])
            moderation.rename(connection, self.owner, own, "exotic")
            moderation.set_blocked(connection, self.owner, own, True)
            moderation.set_excluded(connection, self.owner, self.id, True)
            moderation.set_category(connection, self.owner, tag_ids(campaign)["piano"], "mood")

    def withdraw(self):
        assert "You have withdrawn" in submit(self.client, "/me/withdraw", understood="on")

    def everything(self):
        # As tuples: a row's own repr leaves out the middle of a long text.
        return repr([[*map(tuple, rows(self.campaign, table))] for table in metadata.tables])


@pytest.fixture
def leaver(campaign):
    return Leaver(campaign)


def test_the_download_holds_ones_own_words_and_nobody_elses(any_campaign):
    response = Leaver(any_campaign).client.get("/me/data.json")
    assert [(row["clip"], row["tag"]) for row in response.json["evidence"]] == [("c1", "piano"), ("c1", "exotic")]
    assert response.json["profile"]["name"] == OWN_NAME
    assert response.json["consent_texts"][0]["text"] == "Terms"
    assert not [secret for secret in ("drums", "scrypt", "partner_id") if secret in response.text]


def test_the_download_does_not_give_away_a_running_game(leaver):
    insert(leaver.campaign, "seats", game_id=1, player_id=leaver.id, waited=0)
    assert not leaver.client.get("/me/data.json").json["listens"]


def test_a_withdrawal_leaves_no_word_or_name_in_any_table(any_campaign):
    leaver = Leaver(any_campaign)
    assert OWN_WORD in leaver.everything()
    assert OWN_NAME in leaver.everything()
    leaver.withdraw()
    assert not [word for word in (OWN_WORD, OWN_NAME, OWN_NAME.lower(), "exotic") if word in leaver.everything()]
    assert {row.player_id for row in rows(any_campaign, "evidence") + rows(any_campaign, "listens")} == {leaver.other}
    assert tag_ids(any_campaign).keys() == {"piano", "drums"}
    assert ["drums" in row.command for row in rows(any_campaign, "log")] == [False, False, True]
    assert [step.action for step in rows(any_campaign, "steps")] == ["category"]
    assert accounts.authenticate(any_campaign.db, OWN_NAME, "correct horse") is None
    assert leaver.client.get("/me/data.json").status_code == 403


def test_a_withdrawal_leaves_no_word_in_any_file_and_asks_for_a_rebuild(leaver):
    archives.new_path(leaver.campaign).write_text(OWN_WORD)
    under_way = archives.new_path(leaver.campaign)
    with leaver.campaign.db.read() as connection:
        before = revisions.current(connection)["moderation"]
    leaver.withdraw()
    under_way.write_text(OWN_WORD)
    say(leaver.campaign, leaver.id, 2, OWN_WORD, source="catalogue")  # a request that was under way too
    assert not archives.available(leaver.campaign)
    work(leaver.campaign, "files")
    files = [path for path in leaver.campaign.folder.rglob("*") if path.is_file()]
    assert not [path for path in files if OWN_WORD.encode() in path.read_bytes()]
    with leaver.campaign.db.read() as connection:
        assert revisions.current(connection)["moderation"] > before


def test_a_withdrawn_word_leaves_the_questions_that_others_were_dealt(any_campaign):
    leaver = Leaver(any_campaign)
    deal = Deal("verify", ((Clip(1),), (Clip(1),)), (Question(OWN_WORD), Question("drums")))
    with any_campaign.db.write() as connection:
        games.record(connection, 1, [games.Step(3, 1, 0, Offer(deal))])
        games.abandon(connection, 3, 0)
        open_cards.put(connection, leaver.other, open_cards.OpenCard(1, 0, deal))
    leaver.withdraw()
    work(any_campaign, "files")
    assert OWN_WORD not in leaver.everything()
    assert "drums" in rows(any_campaign, "log")[-1].command


def test_a_word_goes_with_its_author_unless_somebody_else_has_taken_it_up(any_campaign):
    leaver = Leaver(any_campaign)
    say(any_campaign, leaver.id, 2, "doubted", "denied", "confirmed", "negated", "violin")
    for word, answer in (("doubted", UNSURE), ("denied", NO), ("confirmed", YES), ("violin", NO), ("exotic", NO)):
        say(any_campaign, leaver.other, 2, word, source="verified", answer=answer)
    say(any_campaign, leaver.other, 2, "negated", answer=NO)
    leaver.withdraw()
    kept = {tag.name for tag in rows(any_campaign, "tags") if not tag.blocked}
    assert kept == {"piano", "drums", "confirmed", "negated", "violin"}
    assert not [word for word in ("doubted", "denied", "exotic", OWN_WORD) if word in leaver.everything()]


def test_a_withdrawal_deletes_no_answer_of_anybody_else(any_campaign):
    leaver = Leaver(any_campaign)
    say(any_campaign, leaver.id, 2, "denied", "pianoish")
    say(any_campaign, leaver.other, 2, "denied", "pianoish", source="verified", answer=NO)
    ids = tag_ids(any_campaign)
    with any_campaign.db.write() as connection:
        moderation.merge(connection, leaver.owner, ids["pianoish"], "piano")
    theirs = [row for row in rows(any_campaign, "evidence") if row.player_id == leaver.other]
    leaver.withdraw()
    work(any_campaign, "files")
    assert rows(any_campaign, "evidence") == theirs
    assert not [word for word in ("denied", "pianoish") if word in leaver.everything()]
    assert {(row.clip_id, row.tag_id) for row in rows(any_campaign, "labels") if row.clip_id == 2} == {
        (2, ids["piano"])
    }


def test_a_word_leaves_a_game_that_was_running_once_it_has_ended(any_campaign):
    def work_later():
        with any_campaign.db.write() as connection:
            connection.execute(metadata.tables["jobs"].update().values(created_at=0))
        work(any_campaign, "files")

    leaver = Leaver(any_campaign)
    deal = Deal("verify", ((Clip(1),), (Clip(1),)), (Question(OWN_WORD),))
    with any_campaign.db.write() as connection:
        games.record(connection, 1, [games.Step(3, 1, 0, Offer(deal))])
    leaver.withdraw()
    work(any_campaign, "files")
    work_later()
    assert OWN_WORD in rows(any_campaign, "log")[-1].command  # or the game could not be replayed
    say(any_campaign, leaver.other, 1, OWN_WORD, source="verified", answer=NO, game_id=3)
    archives.new_path(any_campaign).write_text(OWN_WORD)
    with any_campaign.db.write() as connection:
        for game in (1, 2, 3):
            games.abandon(connection, game, 0)
    work_later()
    assert OWN_WORD not in leaver.everything()
    assert not archives.available(any_campaign)
    assert rows(any_campaign, "evidence")[-1].answer == NO
    assert {job.state for job in rows(any_campaign, "jobs")} == {"done"}


def test_a_withdrawal_empties_the_database_that_a_move_left_behind(leaver):
    (moved := leaver.campaign.folder / MOVED_FILE).write_text(OWN_WORD)
    leaver.withdraw()
    work(leaver.campaign, "files")
    assert moved.read_text() == ""


def test_nothing_is_deleted_without_the_tick(leaver):
    before = leaver.everything()
    assert "Nothing was deleted" in submit(leaver.client, "/me/withdraw")
    assert leaver.everything() == before


def test_a_researcher_cannot_withdraw_and_a_stranger_has_nothing(campaign):
    assert "cannot withdraw" in submit(client_for(campaign, "researcher"), "/me/withdraw", understood="on")
    assert "Nothing is stored" in client_for(campaign).get("/me/data").text
