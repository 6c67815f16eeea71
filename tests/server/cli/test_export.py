import json

from earmark.engine.audio import RATE, decode
from support.exported import contents, pairs, rows
from support.records import selected
from support.sounds import recorded, tone
from support.tables import written
from support.taught import Taught, genre_of


def import_genres(earmark, campaign, tmp_path):
    Taught(campaign)
    earmark(
        "import", "tags", written(tmp_path, "clip_id,tag\n" + "".join(f"c{n},{genre_of(n)}\n" for n in range(1, 13)))
    )


def test_tags_that_were_just_imported_are_exported_with_their_suggestions(earmark, campaign, tmp_path):
    import_genres(earmark, campaign, tmp_path)
    found = json.loads(earmark("export", tmp_path / "out", "--json").stdout)
    assert (found["clips"], found["labels"], found["files"]) == (24, 12, len(contents(tmp_path / "out")))
    assert ("c24", "rock") in pairs(rows(tmp_path / "out" / "suggestions.csv"))


def test_it_trains_only_when_the_model_is_behind_and_is_needed(earmark, campaign, tmp_path):
    import_genres(earmark, campaign, tmp_path)
    earmark("export", tmp_path / "jams", "--format", "jams")
    assert "labels 12" in earmark("export", tmp_path / "out", "--no-learn").stdout
    assert not selected(campaign, "SELECT id FROM runs")
    for _ in range(2):
        earmark("export", tmp_path / "out")
    assert len(selected(campaign, "SELECT id FROM runs")) == 1


def test_it_says_what_a_format_could_not_hold(earmark, campaign, tmp_path):
    import_genres(earmark, campaign, tmp_path)
    assert "have a path: 12." in earmark("export", tmp_path / "out", "--format", "magnatagatune").stdout


def test_mistakes_get_one_plain_message(earmark, campaign, tmp_path):
    assert "no clips" in earmark("export", tmp_path / "out", ok=False).stderr
    assert "min_confidence" in earmark("export", tmp_path / "out", "--min-confidence", "nan", ok=False).stderr
    assert not (tmp_path / "out").exists()


def test_audio_that_no_worker_has_encoded_yet_is_exported(earmark, tmp_path):
    earmark("import", "audio", recorded(tmp_path / "music" / "song.wav", tone(2)))
    earmark("export", tmp_path / "out", "--audio", "--no-learn")
    (clip,) = rows(tmp_path / "out" / "clips.csv")
    assert len(decode(tmp_path / "out" / clip["path"])) > RATE
