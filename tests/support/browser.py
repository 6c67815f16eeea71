"""Chromium windows that notice script errors, and the checks that every page must pass."""

import shutil
from contextlib import contextmanager

from support.machine import missing

PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}
PATIENCE_MS = 30_000
PROGRAMS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
# Chromium logs each refused request and dropped socket, which tests cause on purpose and pages must handle.
NETWORK_NOISE = ("Failed to load resource", "WebSocket connection to")


@contextmanager
def launch():
    from playwright.sync_api import expect, sync_playwright

    program = next(filter(None, map(shutil.which, PROGRAMS)), None)
    if not program:
        missing("Chromium")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


class Windows:
    """Call it for a page with cookies of its own. `problems` holds script errors, policy violations and 500s."""

    def __init__(self, browser):
        self._browser, self._contexts, self.problems = browser, [], []

    def __call__(self, url=None, **options):
        context = self._browser.new_context(**{"reduced_motion": "reduce"} | options)  # drawing costs CPU
        context.set_default_timeout(PATIENCE_MS)
        context.on("console", self._logged)
        context.on("weberror", lambda error: self.problems.append(f"{error.error}\n{error.error.stack}"))
        context.on("response", self._answered)
        self._contexts.append(context)
        page = context.new_page()
        if url:
            page.goto(url)
        return page

    def close(self):
        for context in self._contexts:
            context.close()

    def _logged(self, message):
        if message.type == "error" and not message.text.startswith(NETWORK_NOISE):
            self.problems.append(message.text)

    def _answered(self, response):
        if response.status == 500 or (response.status == 404 and "/static/" in response.url):
            self.problems.append(f"{response.status} from {response.url}")


def assert_accessible(page):
    """axe-core finds nothing serious, in light or dark, and the page does not scroll sideways."""
    from axe_playwright_python.sync_playwright import Axe

    # Colours are measured as they are drawn, so nothing may be fading in.
    page.emulate_media(color_scheme="light", reduced_motion="reduce")
    found = Axe().run(page, options={"resultTypes": ["violations"], "preload": False}).response["violations"]
    page.emulate_media(color_scheme="dark")
    found += page.evaluate("axe.run({runOnly: ['color-contrast'], preload: false}).then((found) => found.violations)")
    page.emulate_media(color_scheme="light")
    serious = [
        f"{violation['id']}: {node['html']}: {node['failureSummary']}"
        for violation in found
        if violation["impact"] in ("serious", "critical")
        for node in violation["nodes"]
    ]
    assert not serious, "\n".join(serious)
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"], "it scrolls sideways"
