import time

import pytest

from earmark.server.store import accounts, players, settings
from support.site import client_for
from support.toy import stored

ANN = {"name": "Ann", "password": "correct horse"}


def name_at(client):
    return (client.get("/standing").json or {}).get("name")


def test_a_guest_who_registers_keeps_their_history_on_any_device(any_campaign):
    guest = client_for(any_campaign, "guest")
    with any_campaign.db.write() as connection:
        players.award(connection, {guest.player.id: 350}, time.time())
    assert guest.post("/register", data=ANN).location == "/account"

    elsewhere = client_for(any_campaign)
    assert elsewhere.post("/sign-in", data=ANN | {"name": " aNN "}).location == "/"
    standing = elsewhere.get("/standing").json
    assert (standing["name"], standing["level"], standing["guest"], standing["days"]) == ("Ann", 2, False, 1)
    (row,) = stored(any_campaign, "players")
    assert row.id == guest.player.id
    assert ANN["password"] not in row.password
    assert elsewhere.post("/sign-in", data=ANN | {"name": "A\0nn"}).status_code == 400


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"name": "\uff21NN"}, "is taken"),
        ({"name": "x" * 31}, "2 to 30 characters"),
        ({"name": "Bo\u202eb"}, "letters and digits"),
        ({"name": "fuck you"}, "another name"),
        ({"name": "Bob", "password": "short"}, "8 to 256 characters"),
    ],
)
def test_a_bad_registration_names_the_cause_and_changes_nothing(campaign, change, cause):
    with campaign.db.write() as connection:
        accounts.create(connection, accounts.Credentials("Ann", "ann", "unused"), "member")
    guest = client_for(campaign, "guest")
    before = stored(campaign, "players")
    answer = guest.post("/register", data=ANN | change)
    assert answer.status_code == 400
    assert cause in answer.text
    assert stored(campaign, "players") == before


def test_changing_the_password_needs_the_old_one_and_ends_other_sessions(campaign):
    here, there = client_for(campaign), client_for(campaign)
    here.post("/register", data=ANN)
    there.post("/sign-in", data=ANN)
    assert here.post("/account/password", data={"current": "a guess", "password": "battery staple"}).status_code == 400
    assert name_at(there) == "Ann"

    here.post("/account/password", data={"current": ANN["password"], "password": "battery staple"})
    assert (name_at(here), name_at(there)) == ("Ann", None)
    assert there.post("/sign-in", data=ANN).status_code == 400
    assert there.post("/sign-in", data=ANN | {"password": "battery staple"}).status_code == 303
    here.post("/sign-out")
    assert (name_at(here), name_at(there)) == (None, "Ann")


def test_signing_in_leads_only_to_this_site(campaign):
    client = client_for(campaign)
    client.post("/register", data=ANN)
    assert client.post("/sign-in?next=/leaders", data=ANN).location == "/leaders"
    assert client.post("/sign-in?next=//example.org", data=ANN).location == "/"


def test_guesses_at_a_password_are_limited_however_the_name_is_spelled(campaign):
    client = client_for(campaign)
    tries = [client.post("/sign-in", data=ANN | {"name": "Ann" + " " * n}).status_code for n in range(11)]
    assert tries == [400] * 10 + [429]


def test_registering_is_no_way_around_an_invitation_nor_out_of_a_researchers_role(campaign):
    with campaign.db.write() as connection:
        settings.change(connection, invitation_only=True)
    assert client_for(campaign).post("/register", data=ANN).status_code == 403
    client_for(campaign, "researcher").post("/register", data=ANN)
    assert [(row.role, row.login) for row in stored(campaign, "players")] == [("researcher", None)]


@pytest.mark.parametrize("path", ["/register", "/sign-in", "/sign-out", "/account/password", "/enter", "/verify/cards"])
def test_a_form_from_another_site_is_refused(campaign, path):
    client = client_for(campaign, "member", csrf=True)
    assert client.post(path, data=ANN).status_code == 400
    assert name_at(client) == "A member"
