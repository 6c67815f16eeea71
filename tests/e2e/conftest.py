"""Fixtures for tests in a real browser."""

import pytest

from support.browser import Windows, launch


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
