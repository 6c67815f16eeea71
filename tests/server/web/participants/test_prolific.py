import csv
import html
import io
import re
import time

import pytest

from earmark.server.app.site import create_site
from earmark.server.errors import InputError
from earmark.server.store import moderation
from support.site import client_for
from support.stocked import stock
from support.studied import beeps_in, configure, insert, rows, say, submit, words_on

PERSON = "5f3a9c0e1b2d4e6f7a8b9c0d"
CODES = {"completion_code": "CDONE", "no_consent_code": "CDECLINED", "no_sound_code": "CSILENT"}


class Study:
    def __init__(self, campaign):
        self.campaign, self.site = stock(campaign, 2), create_site(campaign)
        configure(campaign, consent_text="Terms", invitation_only=True, prolific_minutes=5, **CODES)
        self.researcher = client_for(campaign, "researcher", site=self.site)
        self.template = html.unescape(
            re.search(r'value="([^"]*/prolific/[^"]*)"', self.researcher.get("/research/invite").text)[1]
        )

    def link(self, person=PERSON, study="study1", session="session1"):
        values = {"PROLIFIC_PID": person, "STUDY_ID": study, "SESSION_ID": session}
        return re.sub(r"\{\{%(\w+)%\}\}", lambda placeholder: values[placeholder[1]], self.template)

    def arrive(self, **ids):
        client = client_for(self.campaign, site=self.site)
        assert client.get(self.link(**ids)).location == "/study"
        with client.session_transaction() as session:
            client.player = session["player"]
        return client

    def admit(self, **ids):
        client = self.arrive(**ids)
        assert "Terms" in words_on(client.get("/study", follow_redirects=True))
        assert "Check your sound" in submit(client, "/consent", version=1, next="/study")
        assert "You are ready" in submit(client, "/study/sound", heard=beeps_heard(client))
        return client

    def play(self, client, seconds, words=("piano",)):
        game, now = len(rows(self.campaign, "games")) + 1, time.time()
        insert(self.campaign, "games", id=game, started_at=now)
        insert(self.campaign, "seats", game_id=game, player_id=client.player, waited=4, left_at=now + seconds - 4)
        say(self.campaign, client.player, 1, *words, game_id=game)

    def payments(self):
        return list(csv.DictReader(io.StringIO(self.researcher.get("/research/payments.csv").text)))


def beeps_heard(client):
    return beeps_in(client.get("/study/beeps.wav").data)


def codes_on(client):
    return re.findall(r'href="https://app.prolific.com/submissions/complete\?cc=(\w+)"', client.get("/study").text)


@pytest.fixture
def study(campaign):
    return Study(campaign)


def test_the_code_comes_only_after_the_set_time(any_campaign):
    study = Study(any_campaign)
    client = study.admit()
    study.play(client, 180)
    study.play(client, 180, words=())  # an idle tab
    assert client.get("/study/progress").json == {"state": "playing", "seconds": 180, "needed": 300}
    assert "CDONE" not in client.get("/study").text + client.get("/").text
    study.play(client, 90)
    say(any_campaign, client.player, 2, "piano", source="solo")
    assert codes_on(client) == ["CDONE"]
    assert [(row["prolific_id"], row["status"], row["minutes"]) for row in study.payments()] == [
        (PERSON, "completed", "5.0")
    ]
    configure(any_campaign, prolific_minutes=30)
    assert codes_on(client) == ["CDONE"]


def test_the_same_link_resumes_in_another_browser(study):
    first = study.admit()
    study.play(first, 100)
    second = study.arrive()
    assert second.player == first.player
    assert second.get("/study/progress").json["seconds"] == 100
    assert len(study.payments()) == 1


def test_an_id_opens_no_account_that_has_a_password(study):
    account = {"name": "Wilhelmina", "password": "correct horse"}
    first = study.admit()
    first.post("/register", data=account)
    assert first.get(study.link()).location == "/study"
    second = client_for(study.campaign, site=study.site)
    sign_in = second.get(study.link()).location
    assert second.get("/me/data.json").status_code == 403
    assert "You are ready" in submit(second, sign_in, **account)
    assert [row.player_id for row in rows(study.campaign, "submissions")] == [first.player]


def test_a_second_study_keeps_the_person_and_starts_the_clock_again(study):
    first = study.admit()
    study.play(first, 400)
    first.get(study.link(study="study2", session="session2"))
    assert [row.player_id for row in rows(study.campaign, "submissions")] == [first.player] * 2
    assert first.get("/study/progress").json["seconds"] == 0


@pytest.mark.parametrize("guess", [{"session": "guessed"}, {"study": "other"}])
def test_a_prolific_id_alone_opens_nobodys_data_and_keeps_nobody_out(study, guess):
    early = study.arrive(**guess)
    owner = study.admit()
    study.play(owner, 400)
    late = study.arrive(**guess)
    assert early.player == late.player != owner.player
    assert not late.get("/me/data.json").json["evidence"]
    assert not codes_on(late)
    submit(late, "/me/withdraw", understood="on")
    assert codes_on(study.arrive()) == ["CDONE"]


def test_an_excluded_player_is_left_to_review_also_after_withdrawing(study):
    def exclude(excluded):
        with study.campaign.db.write() as connection:
            moderation.set_excluded(connection, study.researcher.player.id, client.player, excluded)

    def listed():
        return [row["status"] for row in study.payments()], study.researcher.get(
            "/research/payments/completed.txt"
        ).text

    client = study.admit()
    study.play(client, 400)
    exclude(True)
    assert (listed(), codes_on(client)) == ((["to review"], ""), [])
    assert client_for(study.campaign).get(study.link(study="study2", session="session2")).status_code == 403
    exclude(False)
    assert (listed(), codes_on(client)) == ((["completed"], f"{PERSON}\n"), ["CDONE"])
    exclude(True)
    submit(client, "/me/withdraw", understood="on")
    assert listed() == (["to review"], "")


def test_the_beeps_come_before_play_and_are_the_only_sound_check(study):
    client = study.arrive()
    submit(client, "/consent", version=1)
    assert client.post("/enter").json == {"next": "/study"}
    submit(client, "/study/sound", heard=beeps_heard(client))
    assert client.post("/enter").json == {"next": None, "heard": True}


def test_another_id_in_the_same_browser_is_another_person(study):
    client = study.admit()
    client.get(study.link(person="someoneelse"))
    assert len({row.player_id for row in rows(study.campaign, "submissions")}) == 2


def test_declining_gives_its_own_code_and_can_be_taken_back(study):
    client = study.arrive()
    submit(client, "/consent/decline")
    assert codes_on(client) == ["CDECLINED"]
    assert "Check your sound" in submit(client, "/consent", version=1, next="/study")


def test_two_wrong_counts_end_the_study_with_the_sound_code(study):
    client = study.arrive()
    submit(client, "/consent", version=1)
    assert "once more" in submit(client, "/study/sound", heard=19)
    submit(client, "/study/sound", heard="many")
    submit(client, "/study/sound", heard=beeps_heard(client))
    study.play(client, 400)
    assert codes_on(client) == ["CSILENT"]
    assert study.researcher.get("/research/payments/completed.txt").text == ""


@pytest.mark.parametrize("person", ["", "{{%PROLIFIC_PID%}}", "=1+1", "x" * 65])
def test_a_link_without_a_real_id_says_so_and_stores_nothing(study, person):
    assert "PROLIFIC_PID" in client_for(study.campaign).get(study.link(person=person)).json["error"]
    assert not rows(study.campaign, "submissions")


def test_the_link_needs_its_key_and_a_completion_code(study):
    visitor = client_for(study.campaign)
    assert visitor.get(re.sub(r"prolific/\w+", "prolific/wrong", study.link())).status_code == 404
    assert study.researcher.get(study.link()).status_code == 409
    configure(study.campaign, completion_code="")
    assert visitor.get(study.link()).status_code == 404


@pytest.mark.parametrize("change", [{"no_sound_code": "CDONE"}, {"consent_text": ""}, {"completion_code": "a&b"}])
def test_unsafe_study_settings_are_refused(study, change):
    with pytest.raises(InputError):
        configure(study.campaign, **change)


def test_the_id_shows_in_the_payment_list_alone_and_can_be_erased(study):
    client = study.admit()
    study.play(client, 400)
    for page in ("", "/people", f"/people/{client.player}", "/clips/1/tags/1", "/invite", "/history"):
        assert PERSON not in study.researcher.get(f"/research{page}").text
    assert PERSON in study.researcher.get("/research/payments").text
    assert study.researcher.get("/research/payments/completed.txt").text == f"{PERSON}\n"
    assert "Nothing was erased" in submit(study.researcher, "/research/payments/erase")
    submit(study.researcher, "/research/payments/erase", understood="on")
    assert not study.payments()
    assert rows(study.campaign, "evidence")


def test_someone_who_withdraws_after_finishing_is_still_paid(study):
    finished, unfinished = study.admit(), study.admit(person="other")
    study.play(finished, 360)
    study.play(unfinished, 60)
    for client in (finished, unfinished):
        submit(client, "/me/withdraw", understood="on")
    assert [(row["prolific_id"], row["status"], row["minutes"]) for row in study.payments()] == [
        (PERSON, "completed", "6.0")
    ]
    assert rows(study.campaign, "submissions")[0].player_id is None
