"""A game in Chromium when things go wrong. The other seat is a plain socket client."""

import json
import uuid

import pytest
from playwright.sync_api import expect

from support.browser import PHONE, assert_accessible
from support.player import Player
from support.playing import assert_sounding, press, reach, say, start, until
from support.toy import clip_playing, player_of, stored

# Chromium under automation lets any page play. This is a browser's rule for a page that has had no press.
NO_AUTOPLAY = """
    let pressed = false;
    addEventListener("click", () => (pressed = true), true);
    const play = HTMLMediaElement.prototype.play;
    HTMLMediaElement.prototype.play = function () {
        return pressed ? play.call(this) : Promise.reject(new DOMException("", "NotAllowedError"));
    };
"""


@pytest.fixture
def partner(toy):
    with Player(toy.url) as player:
        yield player


@pytest.fixture
def sit(toy, partner):
    """Seat a page beside `partner`, who is ready to hear round 1."""

    def seat(page):
        code = uuid.uuid4().hex
        page.goto(f"{toy.url}/?friend={code}")
        start(page, "Join your friend")
        expect(page.locator("#waiting")).to_be_visible()
        partner.ask_to_play(friend=code)
        while not partner.round:
            page.evaluate("new Promise(requestAnimationFrame)")  # Playwright serves routes only while it is called
        partner.move("hear")
        return page

    return seat


def test_a_reload_resumes_the_round_and_asks_for_a_press_if_sound_is_blocked(window, sit, partner):
    page = window()
    page.add_init_script(NO_AUTOPLAY)
    reach(sit(page), "playing")
    clip = clip_playing(page)
    say(page, "piano")
    partner.until(lambda: partner.round["partner"]["tags"])
    partner.move("say", tag="slow")

    page.reload()
    expect(page.get_by_role("dialog", name="The music is waiting")).to_be_visible()
    assert_accessible(page)
    press(page, "Turn the sound on")
    until(page, "audio.duration > 1")
    assert_sounding(page)
    assert clip_playing(page) == clip
    expect(page.locator("#my-tags li")).to_have_text(["piano"])
    expect(page.locator("#their-tags li")).to_have_text(["slow"])


def test_a_tag_whose_answer_was_lost_is_sent_again_and_counts_once(window, sit, partner):
    sent, dropped = [], []

    def relay(browser):
        server = browser.connect_to_server()

        def upward(packet):
            sent.extend(json.loads(packet[2:])[1:] if '"say"' in packet else ())
            server.send(packet)

        def downward(packet):
            if "piano" in packet and not dropped:
                dropped.append(packet)
                browser.close()
            else:
                browser.send(packet)

        browser.on_message(upward)
        server.on_message(downward)

    page = window()
    page.route_web_socket("**/socket.io/**", relay)
    reach(sit(page), "playing")
    say(page, "piano", "harp")
    expect(page.locator("#my-tags li:not(.sending)")).to_have_text(["piano", "harp"])
    assert [move["id"] for move in sent if move["tag"] == "piano"][:2] == [sent[0]["id"]] * 2
    partner.until(lambda: partner.round["partner"]["tags"] == ["piano", "harp"])


def test_a_second_tab_takes_the_seat_and_the_first_can_take_it_back(toy, window, sit, partner):
    first = sit(window())
    reach(first, "playing")
    second = first.context.new_page()
    second.goto(toy.url)
    reach(second, "playing", 1)
    expect(first.get_by_role("heading", name="Open in another tab")).to_be_visible()
    assert first.evaluate("audio.paused")

    press(first, "Play here instead")
    reach(first, "playing", 1)
    expect(second.get_by_role("heading", name="Open in another tab")).to_be_visible()
    partner.disconnect()
    expect(first.locator("#advice")).to_contain_text("Your partner lost their connection")


def test_a_clip_that_does_not_play_is_dealt_again_and_yields_nothing(toy, window, sit, partner):
    page = window()
    page.route("**/audio/*", lambda route: route.fulfill(body="not sound"), times=1)
    sit(page)
    expect(page.locator("#advice")).to_contain_text("fell through")
    partner.phase("loading", 2)
    partner.move("hear")
    reach(page, "playing", 2)
    assert_sounding(page)
    assert len(stored(toy.campaign, "playback_failures", player_id=player_of(page))) == 1
    assert not stored(toy.campaign, "listens", game_id=partner.view["game"])


def test_enter_during_composition_sends_nothing_and_a_refusal_is_explained(window, sit, partner):
    page = sit(window())
    reach(page, "playing")
    keyboard = page.context.new_cdp_session(page)
    keyboard.send("Input.imeSetComposition", {"text": "ぴあの", "selectionStart": 3, "selectionEnd": 3})
    keyboard.send(
        "Input.dispatchKeyEvent", {"type": "keyDown", "key": "Enter", "text": "\r", "windowsVirtualKeyCode": 229}
    )
    keyboard.send("Input.insertText", {"text": "ピアノ"})
    expect(page.locator("#tag")).to_have_value("ピアノ")
    assert not page.locator("#my-tags li").count()
    page.keyboard.press("Enter")

    page.evaluate("tag.value = '\\ud83c'")  # an emoji cut in half must not jam the moves behind it
    page.keyboard.press("Enter")
    say(page, "same")
    expect(page.locator("#advice")).to_contain_text("not passed on")
    expect(page.locator("#my-tags li")).to_have_text(["ピアノ"])
    partner.until(lambda: partner.round["partner"]["tags"] == ["ピアノ"])


def test_with_a_phones_keyboard_open_the_controls_and_newest_tags_stay_in_sight(window, sit, partner):
    page = sit(window(**PHONE))
    reach(page, "playing")
    page.set_viewport_size({"width": 360, "height": 300})
    for tag in ("piano", "slow", "harpsichord", "no drums", "baroque", "quiet", "solo", "gentle"):
        partner.move("say", tag=tag)
    for part in ("#clock", "#toggle", "#their-tags li:nth-child(8)", "#tag", "#same", "#different", "#pass"):
        expect(page.locator(part)).to_be_in_viewport(ratio=0.95)
    page.tap("#same")
    expect(page.locator("#tag")).to_be_focused()


def test_the_clip_can_be_paused_sought_replayed_and_turned_down(window, sit):
    page = sit(window())
    reach(page, "playing")
    until(page, "new Set(document.querySelector('.wave path').getAttribute('d').match(/V[\\d.]+/g)).size > 10")
    press(page, "Pause the clip")
    page.locator("#seek").fill("50")
    assert page.evaluate("audio.paused && Math.abs(audio.currentTime / audio.duration - 0.5) < 0.01")
    assert page.evaluate("(replay.click(), audio.currentTime)") == 0
    page.locator("#turntable .volume input").fill("50")
    assert_sounding(page)
    page.reload()
    reach(page, "playing")
    assert page.evaluate("audio.volume") == 0.25


def test_a_partner_and_a_broken_clip_can_be_reported(toy, window, sit, partner):
    page = sit(window())
    reach(page, "playing")
    clip, player = clip_playing(page), player_of(page)
    (other,) = {seat.player_id for seat in stored(toy.campaign, "seats", game_id=partner.view["game"])} - {player}
    for reason, answer in (("Offensive words", "Thank you"), ("It is silent", "fell through")):
        press(page, "Report a problem")
        page.get_by_label(reason).check()
        press(page, "Send the report")
        expect(page.locator("#advice")).to_contain_text(answer)
    reports = stored(toy.campaign, "reports", player_id=player)
    assert [(r.reason, r.partner_id, r.clip_id) for r in reports] == [("abuse", other, None), ("broken", None, clip)]
    press(page, "Report a problem")
    assert_accessible(page)
