import json

import pytest

from earmark.server.library.clips import import_clips
from support.records import selected
from support.tables import everything, written


def test_clips_are_added_and_updated_and_an_empty_cell_erases_nothing(any_campaign, tmp_path):
    import_clips(any_campaign, written(tmp_path, "clip_id,artist,title\n007,Air,'=A\n7,Can,B\n8,Low,C\n"))
    later = written(tmp_path, "ID;License;Artist\n007;CC0;\n8;;Low\n9;;\n")
    assert import_clips(any_campaign, later) == {"added": 1, "updated": 1, "present": 1, "skipped": []}
    assert selected(any_campaign, "SELECT name, artist, title, licence FROM clips ORDER BY id") == [
        ("007", "Air", "=A", "CC0"),
        ("7", "Can", "B", ""),
        ("8", "Low", "C", ""),
        ("9", "", "", ""),
    ]
    before = everything(any_campaign)
    assert import_clips(any_campaign, later)["present"] == 3
    assert everything(any_campaign) == before


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("a,X,\n,Y,", "row 3: the clip_id is empty"),
        ("a,X,\na,Y,", "row 3: 'a' is described differently in row 2"),
        ("a,X,soon", "row 2: 'soon' under 'start' is not seconds"),
        ('"a\nb",X,', "row 2: the clip_id 'a\\nb' holds a control character"),
        (f"a,{'x' * 1001},", "is longer than 1,000 characters"),
    ],
    ids=range(5),
)
def test_a_bad_row_is_named_and_nothing_changes(refused, rows, message):
    assert message in refused(import_clips, f"clip_id,artist,start\n{rows}\n")


def test_magnatagatunes_further_columns_are_kept(campaign, tmp_path):
    import_clips(campaign, written(tmp_path, '"clip_id"\t"track_number"\t"mp3_path"\n"2"\t"01"\t"f/a.mp3"\n'))
    [(path, details)] = selected(campaign, "SELECT path, details FROM clips")
    assert (path, json.loads(details)) == ("f/a.mp3", {"track_number": "01"})
