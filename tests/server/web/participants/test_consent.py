import pytest

from earmark.server.errors import InputError
from earmark.server.store import invitations, players, settings
from support.site import client_for
from support.studied import HTML, configure, rows, submit, words_on


def obstacle(campaign, player):
    with campaign.db.read() as connection:
        return players.find(connection, player).obstacle(settings.load(connection))


def invitation(campaign, places):
    with campaign.db.write() as connection:
        invitations.create(connection, "Seminar", places)
    return f"/join/{rows(campaign, 'invitations')[-1].token}"


def test_a_new_text_asks_everyone_again_and_keeps_the_old_record(any_campaign):
    configure(any_campaign, consent_text="First")
    client = client_for(any_campaign, "guest")
    assert obstacle(any_campaign, client.player.id) == "consent"
    assert client.post("/consent", data={"version": 1, "next": "/verify"}).location == "/verify"
    assert obstacle(any_campaign, client.player.id) is None
    configure(any_campaign, consent_text="Second")
    assert obstacle(any_campaign, client.player.id) == "consent"
    assert "has changed" in words_on(client.get("/consent"))
    assert [row.text for row in rows(any_campaign, "consent_texts")] == ["First", "Second"]
    assert [row.version for row in rows(any_campaign, "consents")] == [1]


def test_agreeing_to_a_text_that_was_replaced_meanwhile_counts_for_nothing(campaign):
    configure(campaign, consent_text="First")
    client = client_for(campaign, "guest")
    configure(campaign, consent_text="Second")
    assert "changed while you were reading" in submit(client, "/consent", version=1)
    assert obstacle(campaign, client.player.id) == "consent"


def test_line_ends_make_no_new_version_and_a_number_is_never_reused(campaign):
    assert configure(campaign, consent_text="One\nTwo").consent_version == 1
    assert configure(campaign, consent_text="One\r\nTwo\r\n").consent_version == 1
    assert configure(campaign, consent_text="").consent_version == 0
    assert configure(campaign, consent_text="Three").consent_version == 2
    with pytest.raises(InputError, match="by itself"):
        configure(campaign, consent_version=1)


def test_reading_and_declining_store_nobody(campaign):
    configure(campaign, consent_text="<b>Terms</b>")
    client = client_for(campaign)
    assert "&lt;b&gt;Terms" in client.get("/consent").text
    assert "will not take part" in submit(client, "/consent/decline")
    assert not rows(campaign, "players")


def test_consent_leads_only_to_this_site(campaign):
    configure(campaign, consent_text="Terms")
    assert client_for(campaign).post("/consent", data={"version": 1, "next": "//example.org"}).location == "/"


def test_an_invitation_admits_as_many_as_it_has_places(any_campaign):
    configure(any_campaign, invitation_only=True)
    link, first, second = invitation(any_campaign, 1), client_for(any_campaign, "guest"), client_for(any_campaign)
    assert second.get(link).status_code == 200
    assert obstacle(any_campaign, first.player.id) == "invitation"
    first.post(link)
    first.post(link)
    assert obstacle(any_campaign, first.player.id) is None
    assert rows(any_campaign, "invitations")[0].used == 1
    assert second.post(link, headers=HTML).status_code == 410
    assert second.get("/join/unknown%00").status_code == 404


def test_a_revoked_invitation_works_again_when_restored(campaign):
    link, researcher, guest = invitation(campaign, 5), client_for(campaign, "researcher"), client_for(campaign)
    researcher.post("/research/invite/1/revoke", data={"to": "on"})
    assert guest.get(link).status_code == 410
    researcher.post("/research/invite/1/revoke", data={"to": "off"})
    assert guest.get(link).status_code == 200


def test_the_consent_form_is_no_way_around_an_invitation(campaign):
    configure(campaign, consent_text="Terms", invitation_only=True)
    assert client_for(campaign).post("/consent", data={"version": 1}).status_code == 403
    assert not rows(campaign, "players")


@pytest.mark.parametrize("page", ["/leaders", "/api/tags?q=a", "/register"])
def test_a_campaign_by_invitation_shows_its_names_and_words_to_the_invited_alone(campaign, page):
    configure(campaign, invitation_only=True)
    guest = client_for(campaign, "guest")
    assert client_for(campaign).get(page).status_code == guest.get(page).status_code == 403
    guest.post(invitation(campaign, 1))
    assert guest.get(page).status_code == 200
