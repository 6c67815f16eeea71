"""Fixtures for all tests."""

import os
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

from earmark.server.cli import main
from earmark.server.store import Campaign
from support.machine import RESEARCH_DATA
from support.services import postgres_server, redis_server

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

for name in ("EARMARK_DATA", "EARMARK_DATABASE_URL", "EARMARK_REDIS_URL"):
    os.environ.pop(name, None)  # tests must never touch the developer's own campaign


@pytest.fixture(scope="session")
def shared() -> Path:
    """The folder of research data, which is not part of the project."""
    if not RESEARCH_DATA.is_dir():
        pytest.skip(f"no research data at {RESEARCH_DATA}; set EARMARK_RESEARCH_DATA")
    return RESEARCH_DATA


@pytest.fixture
def campaign(tmp_path):
    """An empty campaign on SQLite."""
    opened = Campaign(tmp_path / "data")
    yield opened
    opened.close()


@pytest.fixture(scope="session")
def postgres():
    """Call it for the URL of a new, empty database."""
    with postgres_server() as new_database:
        yield new_database


@pytest.fixture(scope="session")
def redis_url():
    with redis_server() as url:
        yield url


@pytest.fixture(params=["sqlite", "postgresql"])
def any_campaign(request, tmp_path):
    """An empty campaign, once on each database."""
    url = request.getfixturevalue("postgres")() if request.param == "postgresql" else None
    opened = Campaign(tmp_path / "data", url)
    yield opened
    opened.close()


@pytest.fixture
def earmark(tmp_path):
    """Run a command in this process, on the `campaign` fixture's folder. It must succeed unless `ok=False`."""

    def run(*arguments, ok=True):
        result = CliRunner().invoke(
            main, ["--data", str(tmp_path / "data"), *map(str, arguments)], catch_exceptions=False
        )
        assert (result.exit_code == 0) == ok, result.output
        return result

    return run
