import pytest

from earmark.server.errors import InputError
from earmark.server.library.clips import import_clips
from support.tables import everything, written

CLIPS = "clip_id,path\n007,x/one.mp3\n8,x/two.mp3\nc,y/two.mp3\n"


@pytest.fixture
def three_clips(request, tmp_path):
    """Put the clips 007, 8 and c into the test's campaign."""
    name = "any_campaign" if "any_campaign" in request.fixturenames else "campaign"
    import_clips(request.getfixturevalue(name), written(tmp_path, CLIPS, "clips.csv"))


@pytest.fixture
def refused(campaign, tmp_path):
    """Import a table that must be refused by its name and change nothing. Gives the message."""

    def run(importer, content, **options):
        before = everything(campaign)
        with pytest.raises(InputError, match=r"table\.csv") as refusal:
            importer(campaign, written(tmp_path, content), **options)
        assert everything(campaign) == before
        return str(refusal.value)

    return run
