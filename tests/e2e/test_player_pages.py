"""The pages around the game, in Chromium."""

from playwright.sync_api import expect

from earmark.server.web.play import SENT_WORDS
from support.browser import PHONE, assert_accessible
from support.playing import assert_sounding, press, reach, start
from support.toy import QUESTIONS, clip_playing, player_of, stored

KEYS = {question.tag: "y" if question.probability > 0.5 else "n" for question in QUESTIONS}


def test_the_game_page_weighs_under_150_kb_and_asks_no_other_site(toy, window):
    page, responses = window(**PHONE), []
    page.on("response", lambda response: responses.append(response))
    page.goto(toy.url)
    assert all(response.url.startswith(toy.url) for response in responses)
    assert any(response.url.endswith("socket.js") for response in responses)
    largest_vocabulary = SENT_WORDS * len('"female vocal",')
    assert sum(len(response.body()) for response in responses) + largest_vocabulary < 150_000
    expect(page.locator(".brand")).to_have_text("Toy <b>study</b>")
    assert_accessible(page)


def test_a_guest_verifies_by_keyboard_then_registers_and_keeps_the_points(toy, window):
    page = window(f"{toy.url}/verify", **PHONE)
    assert_accessible(page)
    start(page, "Start")
    reach(page, "playing")
    assert_sounding(page)
    assert_accessible(page)
    clip = clip_playing(page)
    for tag in page.locator(".question bdi").all_inner_texts():
        page.keyboard.press(KEYS[tag])
    expect(page.locator("#reveal")).to_contain_text("In full agreement!")
    assert_accessible(page)
    evidence = stored(toy.campaign, "evidence", player_id=player_of(page))
    assert {(row.clip_id, row.tag, row.answer, row.source) for row in evidence} == {
        (clip, tag, 1 if key == "y" else -1, "solo") for tag, key in KEYS.items()
    }
    page.keyboard.press("Enter")
    reach(page, "playing")
    second = clip_playing(page)
    page.keyboard.press("s")
    reach(page, "playing")
    assert len({clip, second, clip_playing(page)}) == 3

    press_link(page, "Stop")
    page.locator(".who").click()
    press_link(page, "Register")
    fill(page, "Register", Name="<b>", Password="long enough")
    expect(page.get_by_role("alert")).to_contain_text("letters and digits")
    assert_accessible(page)
    fill(page, "Register", Name="Zoë O'Hara", Password="long enough")
    expect(page.locator(".stats dd").first).to_have_text("45")
    assert_accessible(page)

    press_link(page, "Change password")
    assert_accessible(page)
    fill(page, "Change it", **{"Current password": "long enough", "New password": "longer still"})
    press(page, "Sign out")
    press_link(page, "Sign in")
    assert_accessible(page)
    fill(page, "Sign in", Name="zoë o'hara", Password="longer still")
    press_link(page, "Leaders")
    expect(page.locator("tr[aria-current]")).to_contain_text("Zoë O'Hara (you)")
    assert_accessible(page)


def test_a_page_whose_session_changed_in_another_tab_offers_a_reload(toy, window):
    page = window(toy.url)
    page.context.clear_cookies()
    press(page, "Play")
    press(page, "Reload")
    press(page, "Play")
    expect(page.locator("#hear")).to_be_visible()


def test_an_error_page_names_the_cause_and_leads_back(toy, window):
    page = window(f"{toy.url}/?friend=cut", **PHONE)
    expect(page.locator("main")).to_contain_text("friend link is not complete")
    assert_accessible(page)
    press_link(page, "Back to the game")
    expect(page.locator("#play")).to_be_visible()


def press_link(page, name):
    page.get_by_role("link", name=name, exact=True).click()
    page.wait_for_load_state()


def fill(page, button, **fields):
    for label, text in fields.items():
        page.get_by_label(label, exact=True).fill(text)
    press(page, button)
