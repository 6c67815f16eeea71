import pytest

from earmark.server.store import Campaign
from support.exported import awkward


@pytest.fixture(scope="package")
def finished(tmp_path_factory):
    """The awkward campaign, for tests that do not change it."""
    campaign = Campaign(tmp_path_factory.mktemp("finished"))
    awkward(campaign)
    yield campaign
    campaign.close()


@pytest.fixture
def taught(campaign):
    return awkward(campaign)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"
