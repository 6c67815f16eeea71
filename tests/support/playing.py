"""Playing in a browser, as a person does: by what the page shows."""

import json
import uuid

from playwright.sync_api import expect


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def start(page, button="Play"):
    """A first visit: the button, then the sound check."""
    press(page, button)
    press(page, "Yes, I hear it")


def friends(window, url, **options):
    """Two windows in one game, in its first round."""
    pages = [window(f"{url}/?friend={code}", **options) for code in [uuid.uuid4().hex] * 2]
    for page in pages:
        start(page, "Join your friend")
    for page in pages:
        reach(page, "playing")
    return pages


def watch(page):
    """The views that the page is sent from now on, as a list that grows."""
    views = []

    def keep(packet):
        if packet.startswith('42["view"'):
            views.append(json.loads(packet[2:])[1])

    page.on("websocket", lambda socket: socket.on("framereceived", keep))
    return views


def reach(page, phase, number=None):
    """Wait for a phase, and return the round's kind."""
    table = page.locator(f"#game[data-phase={phase}]" + (f"[data-round='{number}']" if number else ""))
    expect(table).to_be_visible()
    return table.get_attribute("data-kind")


def say(page, *tags):
    for tag in tags:
        page.locator("#tag").fill(tag)
        page.locator("#tag").press("Enter")


def next_round(*pages):
    """From a reveal to the next round's start. Returns its kind."""
    number = int(pages[0].locator("#game").get_attribute("data-round"))
    for page in pages:
        # The reveal also ends by itself, so the button may be gone on a slow machine.
        page.evaluate("document.querySelector('[data-phase=reveal] #next')?.dispatchEvent(new Event('click'))")
    return [reach(page, "playing", number + 1) for page in pages][-1]


def pass_round(*pages):
    for page in pages:
        page.locator("#pass").click()
    for page in pages:
        reach(page, "reveal")
    return next_round(*pages)


def until(page, condition):
    """Wait for a JavaScript expression. Playwright's own `wait_for_function` needs `eval`, which the pages forbid."""
    page.evaluate(
        f"""new Promise((resolve, reject) => {{
            setTimeout(() => reject(new Error("the condition never came true")), 60000);
            const check = () => ({condition}) ? resolve() : setTimeout(check, 20);
            check();
        }})"""
    )


def assert_sounding(page):
    """The audio element's position moves on, and it is neither muted nor turned down."""
    until(page, "!audio.paused && audio.currentTime > 0")
    position = page.evaluate("audio.currentTime")
    until(page, f"Math.abs(audio.currentTime - {position}) > 0.1")
    assert page.evaluate("!audio.paused && !audio.muted && audio.volume > 0 && !audio.error")


def leave(*pages):
    for page in pages:
        press(page, "Leave the game")
        press(page, "Leave")
        expect(page.locator("#end")).to_be_visible()
