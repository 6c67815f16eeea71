"""Fixtures for tests in a real browser."""

from contextlib import closing

import pytest

from earmark.server.store import Campaign, settings
from support.browser import Windows, launch
from support.server import Server
from support.toy import MARKUP, furnish, record


@pytest.fixture(scope="session")
def chromium():
    with launch() as browser:
        yield browser


@pytest.fixture
def window(chromium):
    """`window(url, **options)` opens a new person's page. A script error or a policy violation fails the test."""
    windows = Windows(chromium)
    yield windows
    windows.close()
    assert not windows.problems


@pytest.fixture(scope="session")
def toy(tmp_path_factory):
    """One server for many tests, on the deck of `support.toy`. `toy.campaign` reads what it stores."""
    with closing(Campaign(tmp_path_factory.mktemp("toy") / "data")) as campaign:
        record(furnish(campaign))
        with campaign.db.write() as connection:
            settings.change(connection, title="Toy <b>study</b>", instructions=f"Listen closely.\n{MARKUP}")
        with Server(campaign.folder, "--no-worker") as server:
            server.campaign = campaign
            yield server
