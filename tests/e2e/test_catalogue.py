from contextlib import closing

import pytest
from playwright.sync_api import expect

from earmark.server.app.site import create_site
from earmark.server.store import Campaign
from support.browser import PHONE, assert_accessible
from support.catalogued import catalogue
from support.server import Server
from support.site import client_for


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("catalogue") / "data"
    with closing(catalogue(Campaign(folder), filler=25)) as campaign, Server(folder, "--no-worker") as running:
        running.campaign, running.site = campaign, create_site(campaign)
        yield running


@pytest.fixture
def visit(server, window):
    def visit(address="", role=None, **options):
        page = window(**options)
        if role:
            name = server.site.config["SESSION_COOKIE_NAME"]
            cookie = client_for(server.campaign, role, site=server.site).get_cookie(name).value
            page.context.add_cookies([{"name": name, "value": cookie, "url": server.url}])
        page.goto(f"{server.url}/catalogue{address}")
        return page

    return visit


def titles(page):
    return page.locator(".clip h3")


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def is_sounding(page):
    expect(page.locator("#clock")).not_to_have_text("0:00")
    return page.evaluate("!document.getElementById('sound').paused")


def test_a_description_is_completed_and_searched_by_keyboard(visit):
    page = visit()
    assert_accessible(page)
    page.get_by_label("Artist, title or description").fill("slow piano no vo")
    expect(page.get_by_role("option").first).to_have_text("slow piano no vocals")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(titles(page)).to_have_text(["Nocturne", "Andante"])
    expect(page.locator(".clip .suggestion")).to_contain_text(["piano", "slow"])
    page.get_by_text("Filters").click()
    page.get_by_label("Clips", exact=True).select_option("untagged")
    button(page, "Apply").click()
    expect(titles(page)).to_have_text(["Andante"])


def test_the_page_shows_what_was_corrected_and_added(visit):
    page = visit("?q=woodwnd", **PHONE)
    expect(page.locator(".reading")).to_contain_text("Read “woodwnd” as “woodwind”")
    expect(page.locator(".added .chip")).to_have_text("flute narrower")
    expect(titles(page)).to_have_text(["Syrinx"])
    assert_accessible(page)
    page.get_by_role("link", name="Search for my words only").click()
    expect(page.locator(".empty")).to_contain_text("No clip fits")


def test_the_player_keeps_going_through_pages_an_artist_and_back(visit):
    page = visit("?q=drone")
    button(page, "Play Hum 1").click()
    assert is_sounding(page)
    page.get_by_role("link", name="Next", exact=True).click()
    expect(titles(page)).to_have_count(5)
    page.get_by_role("link", name="Hum", exact=True).first.click()
    expect(page.locator(".many .tag")).to_contain_text(["drone"])
    expect(button(page, "Play Hum 1")).to_have_attribute("aria-pressed", "true")
    page.go_back()
    expect(titles(page)).to_have_count(5)
    assert is_sounding(page)
    button(page, "Next clip").click()
    expect(page.locator("#now-title")).to_have_text("Hum 2")


def test_a_visitor_sees_a_suggestion_and_the_clips_behind_it_but_cannot_vote(visit):
    page = visit("/clip?id=untagged")
    expect(page.locator("#cloud [data-tag=piano].suggestion .score")).to_have_text("score 10")
    expect(page.locator("[data-vote]")).to_have_count(0)
    page.get_by_text("Where these tags come from").click()
    behind = page.get_by_role("list", name="Similar clips that people tagged piano")
    expect(behind.get_by_role("link")).to_have_text(["Liebeszauber", "Nocturne", "Étude No. 2"])


def test_a_member_confirms_rejects_and_takes_a_vote_back_among_the_results(visit):
    page = visit("?q=koto", "member")
    page.get_by_role("button", name="Vote").click()
    for pressed, score in (("Confirm", 21), ("Reject", 19), ("Reject", 20)):
        button(page, f"{pressed} koto").press("Enter")
        expect(page.locator("[data-tag=koto] .score")).to_have_text(f"score {score}")
        expect(button(page, f"{pressed} koto")).to_be_focused()
    expect(page.locator("#news")).to_contain_text("Took back")


def test_an_annotation_reaches_the_cloud_and_the_profile(visit):
    page = visit("/clip?id=quarry", "member", **PHONE)
    word = page.get_by_role("combobox", name="Tag", exact=True)
    word.fill("same")
    word.press("Enter")
    expect(page.locator("#tag-note")).to_contain_text("Describe the music")
    page.get_by_label("Category").select_option("instrumentation")
    word.fill("flu")
    page.get_by_role("option", name="flute", exact=True).click()
    button(page, "Add").click()
    expect(page.locator("#tag-note")).to_have_text("Added “flute” under instrumentation.")
    expect(page.locator("[data-tag=flute] .score")).to_have_text("score 20")
    assert_accessible(page)
    page.get_by_role("link", name="Your profile").click()
    expect(page.locator(".many .tag")).to_have_text(["flute"])
    expect(titles(page)).to_have_text(["Syrinx"])
    expect(page.locator(".history tbody")).to_contain_text("Quarry")
    assert_accessible(page)


def test_similar_clips_follow_the_choices_and_seed_a_playlist(visit):
    page = visit("/clip?id=nocturne")
    page.get_by_label("Sound", exact=True).check()
    expect(titles(page).first).to_have_text("Liebeszauber")
    page.get_by_label("Other artists only").check()
    expect(titles(page).first).to_have_text("Andante")
    page.get_by_role("link", name="Make a playlist").click()
    expect(page.locator("#results")).to_contain_text("Like Nocturne")
    expect(titles(page).first).to_have_text("Nocturne")


def test_a_playlist_plays_on_by_itself_and_is_saved(visit):
    page = visit("/playlist")
    page.get_by_label("Describe the playlist").fill("rock")
    button(page, "Make it").click()
    button(page, "Play all").click()
    assert is_sounding(page)
    assert_accessible(page)
    page.get_by_label("Position in the clip").press("End")
    expect(page.locator("#now-title")).to_have_text("<script>alert(1)</script>")
    with page.expect_download() as saved:
        page.get_by_role("link", name="Save as M3U").click()
    assert "#EXTINF:30,No Doubt - Riff" in saved.value.path().read_text()


def test_one_switch_closes_and_opens_the_catalogue(visit):
    researcher = visit(role="researcher")
    button(researcher, "Close it").click()
    expect(researcher.get_by_text("Only researchers see the catalogue")).to_be_visible()
    outsider = visit()
    assert "/sign-in" in outsider.url
    button(researcher, "Open it to everyone").click()
    expect(button(researcher, "Close it")).to_be_visible()
    expect(visit().get_by_role("heading", level=1)).to_have_text("What would you like to hear?")
