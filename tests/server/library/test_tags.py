import pandas as pd
import pytest

from earmark.server.errors import InputError
from earmark.server.library.clips import import_clips
from earmark.server.library.tags import import_tags
from earmark.server.store import tags
from support.records import selected
from support.tables import everything, words, written

pytestmark = pytest.mark.usefixtures("three_clips")


def test_labels_keep_their_spelling_count_and_answer_and_are_added_once(any_campaign, tmp_path):
    rows = "007,Hard Rock,2,yes\n007,Hard Rock,3,yes\n8,null,,no\n8,'=x,1,1\nc,piano,0,yes\nc,piano,1,unsure\n"
    table = written(tmp_path, "clip_id,tag,count,answer\n" + rows)
    assert import_tags(any_campaign, table)["added"] == 3
    assert words(any_campaign) == [
        ("007", "Hard Rock", None, 1, 3),
        ("8", "=x", None, 1, 1),
        ("8", "null", None, -1, 1),
    ]
    before = everything(any_campaign)
    assert import_tags(any_campaign, table)["present"] == 3
    assert everything(any_campaign) == before


def test_a_corrected_label_is_appended(campaign, tmp_path):
    for answer in ("yes", "no", "no", "yes"):
        import_tags(campaign, written(tmp_path, f"clip_id,tag,answer\nc,piano,{answer}\n"))
    assert selected(campaign, "SELECT answer FROM evidence ORDER BY id") == [(1,), (-1,), (1,)]


@pytest.mark.parametrize(
    "table",
    [
        "clip_id,tag\n007,hard rock\n007,café\n8,café\n",
        "clip_id,tag\n007,hard\u00a0 rock\n007,cafe\u0301\n8,café\n",
        "file,label\none.mp3,hard rock\nC:\\music\\X\\one.mp3,café\nx/two.mp3,café\n",
        "clip_id,tag\n7,hard rock\none,café\n8.0,café\n",
        "clip_id,tags\n007,hard rock; café\n8,café\nc,\n",
        "clip_id,tags\n007,\"['hard rock', 'café']\"\n8,['café']\nc,[]\n",
        "clip_id,hard rock,café\n007,1,1\n8,0,1\nc,0,0\n",
        "clip_id;hard rock;café\n007;1,0;TRUE\n8;;x\nc;FALSE;0,0\n",
        ",clip_id,Artist,hard rock,café,Year,Remarks,mp3_path\n0,007,Air,1,1,1998,ok,a\n1,8,Can,0,1,1971,,b\n",
    ],
    ids=["long", "look-alikes", "files", "lost zeros", "lists", "pandas lists", "wide", "wide marks", "wide and more"],
)
def test_each_layout_gives_the_same_labels(campaign, tmp_path, table):
    import_tags(campaign, written(tmp_path, table))
    assert [word[:2] for word in words(campaign)] == [("007", "café"), ("007", "hard rock"), ("8", "café")]


def test_a_wide_table_may_have_tags_named_like_columns(campaign, tmp_path):
    import_tags(campaign, written(tmp_path, "clip_id,genre,title,user\n007,1,0,1\n8,0,1,0\n"))
    assert [word[:2] for word in words(campaign)] == [("007", "genre"), ("007", "user"), ("8", "title")]


@pytest.mark.parametrize("table", ["clip_id,piano,drums\nc,0,0\n", "clip_id,tag,count\nc,piano,0\n"])
def test_a_zero_is_not_a_no(campaign, tmp_path, table):
    assert import_tags(campaign, written(tmp_path, table))["added"] == 0
    assert words(campaign) == []


BAD = {
    "row 3: no clip is called 'z'": "clip_id,tag\nc,a\nz,a\n",
    "row 2: no clip is called '008'": "clip_id,tag\n008,a\n",
    "row 2: 'two.mp3' fits several files": "clip_id,tag\ntwo.mp3,a\n",
    "row 3: the tag is empty": "clip_id,tag\nc,a\nc,\n",
    "row 2: the count '1,000' is not": "clip_id;tag;count\nc;a;1,000\n",
    "row 2: the answer 'maybe' is not": "clip_id,tag,answer\nc,a,maybe\n",
    "row 4: an earlier row gives the opposite answer on 'a'": "clip_id,tag,answer\nc,a,yes\n8,a,no\nc,a,no\n",
    "row 1: 'present' looks like answers": "clip_id,tag,present\nc,a,1\n8,a,0\n",
    "row 3: '0.7' under 'b' is not 0, 1 or a count": "clip_id,a,b\nc,1,0\n8,0,0.7\n",
    "row 3: 'c' has other tags in row 2": "clip_id,a,b\nc,1,0\nc,0,1\n",
    "row 1: there is neither a column 'tag'": "clip_id,count\nc,2\n",
    "a machine's suggestions": "clip_id,tag,probability,origin\nc,a,0.9,svm\n",
    "use `earmark import votes`": "clip_id,tag,player,answer\nc,a,p,yes\n",
}


@pytest.mark.parametrize("message", BAD)
def test_a_bad_row_is_named_and_nothing_changes(refused, message):
    assert message in refused(import_tags, BAD[message])


@pytest.mark.parametrize("table", ["clip_id,tag\nc,a\nz,a\nz,b\n", "clip_id,a,b\nc,1,0\nz,1,1\nz,1,1\n"])
def test_unknown_clips_can_be_skipped_or_added(campaign, tmp_path, table):
    summary = import_tags(campaign, written(tmp_path, table), unknown="skip")
    assert (summary["added"], summary["skipped_rows"], summary["skipped"][0]["row"]) == (1, 2, 3)
    assert import_tags(campaign, written(tmp_path, table), unknown="add")["new_clips"] == 1
    assert [word[:2] for word in words(campaign)] == [("c", "a"), ("z", "a"), ("z", "b")]


def test_skipping_every_row_is_an_error(refused):
    assert "names no clip that is here" in refused(import_tags, "clip_id,tag\nz,a\n", unknown="skip")


def test_a_files_name_stands_for_all_its_clips(campaign, tmp_path):
    import_clips(campaign, written(tmp_path, "clip_id,path\nd1,d.mp3\nd2,d.mp3\n"))
    import_tags(campaign, written(tmp_path, "path,tags\nd.mp3,a|b\nc,b\n"))
    assert [word[:2] for word in words(campaign)] == [("c", "b"), ("d1", "a"), ("d1", "b"), ("d2", "a"), ("d2", "b")]


def test_magnatagatunes_official_files_import_as_they_are(campaign, shared):
    annotations = shared / "magnatagatune" / "annotations_final.csv.gz"
    assert import_clips(campaign, annotations.with_name("clip_info_final.csv.gz"))["present"] == 0
    assert import_tags(campaign, annotations)["tags"] == 188
    matrix = pd.read_csv(annotations, sep="\t", dtype={"clip_id": str}, index_col="clip_id").drop(columns="mp3_path")
    clips, tags = matrix.to_numpy().nonzero()
    assert [word[:2] for word in words(campaign)] == sorted(zip(matrix.index[clips], matrix.columns[tags], strict=True))


def test_letter_case_makes_no_new_tag_unless_the_vocabulary_has_both(campaign, tmp_path):
    with campaign.db.write() as connection:
        tags.ids_for(connection, ["piano", "CM", "Cm"], imported=True)
    import_tags(campaign, written(tmp_path, "clip_id,tag\n007,Rock\n007,ROCK\n8,rock\n8,PIANO\nc,CM\nc,Cm\n"))
    found = [word[:2] for word in words(campaign)]
    assert found == [("007", "Rock"), ("8", "Rock"), ("8", "piano"), ("c", "CM"), ("c", "Cm")]


def test_two_columns_that_differ_only_in_case_are_refused(campaign, tmp_path):
    with pytest.raises(InputError, match="'CM' and 'Cm' would be one tag"):
        import_tags(campaign, written(tmp_path, "clip_id,CM,D,Cm\n007,1,0,-1\n"))
    assert words(campaign) == []
