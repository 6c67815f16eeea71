"""Each kind of round, played in Chromium."""

from playwright.sync_api import expect

from support.browser import PHONE, assert_accessible
from support.playing import assert_sounding, friends, leave, next_round, pass_round, press, reach, say, start, until
from support.server import Server
from support.toy import MARKUP, QUESTIONS, clip_playing, furnish, player_of, record, stored


def test_two_friends_describe_verify_and_pick_the_odd_one_out(toy, window):
    ann, bob = friends(window, toy.url, **PHONE)
    for page in (ann, bob):
        assert_sounding(page)
    expect(ann.locator("#advice")).to_contain_text("Type what you hear")
    say(ann, "  PIANOS", "no drums")
    say(bob, "遅い")
    expect(bob.locator("#their-tags li")).to_have_text(["piano", "no drums"])
    expect(ann.locator("#their-tags li")).to_have_text(["遅い"])
    assert_accessible(ann)
    clips = [clip_playing(ann), clip_playing(bob)]
    right = "#same" if clips[0] == clips[1] else "#different"
    ann.click(right)
    expect(bob.locator("#decided")).to_be_visible()
    expect(bob.locator("#reveal")).to_be_hidden()
    bob.click(right)
    expect(ann.locator("#reveal cite")).to_have_text([f"Title {clip}" for clip in clips])
    expect(ann.locator("#reveal")).to_contain_text(f"{MARKUP}CC0")
    expect(bob.locator("#score")).to_have_text("60")
    assert_accessible(bob)

    assert next_round(ann, bob) == "describe"
    assert ann.evaluate("audio.src").startswith("blob:"), "the clip was fetched ahead"
    press(ann, "Pass")
    expect(bob.locator("#advice")).to_contain_text("would like to pass")
    press(bob, "Pass")
    expect(ann.locator("#reveal")).to_contain_text("Passed")

    assert next_round(ann, bob) == "verify"
    assert_accessible(ann)
    for page, answers in ((ann, ("Yes", "No", "Yes")), (bob, ("Yes", "No", "Not sure"))):
        for question, answer in zip(QUESTIONS, answers, strict=True):
            press(page.get_by_role("group", name=question.tag), answer)
    expect(ann.locator("#reveal")).to_contain_text("Agreed on 2 of 3")
    expect(ann.locator("#reveal tr", has_text=MARKUP).locator(".chip")).to_have_text(["Yes", "Not sure"])
    assert_accessible(ann)

    kind = next_round(ann, bob)
    while kind != "bonus":
        kind = pass_round(ann, bob)
    assert_accessible(bob)
    heard = [{listen_to(page, letter): letter for letter in "BCA"} for page in (ann, bob)]
    odd = min(heard[0])
    assert len(heard[0]) == 3
    for page, letters in zip((ann, bob), heard, strict=True):
        press(page, f"{letters[odd]} is odd")
    expect(ann.locator("#reveal")).to_contain_text("Same ears!")
    assert [vote.odd_id for vote in stored(toy.campaign, "comparisons", player_id=player_of(ann))] == [odd]

    leave(ann)
    expect(bob.locator("#advice")).to_contain_text("Your partner has left")
    expect(ann.locator("#end-score")).to_have_text("140")
    expect(ann.locator("#end-tags")).to_have_text("2")
    expect(ann.locator("#tracks")).to_contain_text(f"Title {clips[0]}")
    expect(ann.locator("#level-left")).to_have_text("160")
    assert_accessible(ann)
    assert not ann.locator("main img").count()
    next_round(bob)
    expect(bob.locator("#company")).to_contain_text("Not live")
    leave(bob)


def listen_to(page, letter):
    before = page.evaluate("audio.src")
    press(page, f"Listen to clip {letter}")
    until(page, f"audio.src !== '{before}' && audio.duration > 0")
    return clip_playing(page)


def test_a_lone_player_plays_the_machine_by_keyboard_alone(toy, window):
    page = window(toy.url)
    expect(page.locator("#home")).to_contain_text(MARKUP)
    while page.evaluate("document.activeElement.id") != "play":
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("#hear")).to_be_focused()
    assert_accessible(page)
    page.keyboard.press("Enter")
    assert_accessible(page)
    expect(page.locator("#tag")).to_be_focused()
    expect(page.locator("#company")).to_contain_text("Not live")

    page.keyboard.type("no harps")
    expect(page.get_by_role("option").first).to_have_text("no harpsichord")
    assert_accessible(page)
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator("#my-tags li:not(.sending)")).to_have_text(["no harpsichord"])
    page.keyboard.press("ArrowRight")
    page.keyboard.press("Enter")
    expect(page.locator("#reveal")).to_contain_text("You said different")
    expect(page.locator("#next")).to_be_focused()
    page.keyboard.press("Enter")
    reach(page, "playing", 2)
    for key in ("Tab", "Tab", "Tab", "Enter"):  # past Same and Different, to Pass
        page.keyboard.press(key)
    expect(page.locator("#next")).to_be_focused()
    page.keyboard.press("Enter")

    assert reach(page, "playing", 3) == "verify"
    for key in ("y", "ArrowUp", "n", "u", "y"):
        page.keyboard.press(key)
    expect(page.locator("#reveal td:first-of-type")).to_have_text(["No", "Not sure", "Yes"])
    leave(page)


def test_an_empty_collection_says_so_and_a_single_clip_is_scouted_once_it_comes(campaign, window):
    with Server(campaign.folder, "--no-worker") as server:
        page = window(server.url)
        start(page)
        expect(page.locator("#waiting")).to_contain_text("no music to play yet")
        assert_accessible(page)

        record(furnish(campaign, 1, questions=()), 1)
        assert reach(page, "playing") == "scout"
        expect(page.locator("#same")).to_be_hidden()
        say(page, "humming")
        page.locator("#tag").fill("calm")  # not sent yet: Done sends it
        press(page, "Done")
        expect(page.locator("#reveal .chip")).to_have_text(["humming", "calm"])
        expect(page.locator("#score")).to_have_text("20")

        leave(page)
        press(page, "Play again")
        expect(page.get_by_role("heading", name="Finding you a partner")).to_be_visible()
        press(page, "Cancel")
        expect(page.locator("#home")).to_be_visible()
