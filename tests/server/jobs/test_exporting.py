import zipfile

from earmark.server.jobs import exporting
from earmark.server.library.audio import import_audio
from earmark.server.progress import unwatched
from support.sounds import recorded, tone


def test_an_export_straight_after_an_import_holds_the_audio(campaign, tmp_path):
    recorded(tmp_path / "song.wav", tone(3))
    import_audio(campaign, [tmp_path / "song.wav"])
    summary = exporting.run(campaign, unwatched, options={"audio": True})
    with zipfile.ZipFile(next(campaign.folder.rglob(summary["archive"]))) as archive:
        assert [name for name in archive.namelist() if name.endswith("song.mp3")]
