import pytest

from earmark.server.library.votes import import_votes
from earmark.server.store import pacing
from support.records import selected
from support.tables import everything, words, written

HEADER = "clip_id,tag,player,answer\n"


def sources(campaign):
    return [source for (source,) in selected(campaign, "SELECT source FROM evidence ORDER BY id")]


def test_a_player_counts_once_with_their_last_answer(any_campaign, tmp_path):
    table = written(tmp_path, HEADER + "a,duck,p,yes\na,duck,q,No\nb,duck,p,unsure\na,duck,p,no\n")
    summary = import_votes(any_campaign, table)
    assert [summary[key] for key in ("added", "repeated", "players", "new_clips")] == [3, 1, 2, 2]
    assert words(any_campaign) == [("a", "duck", "p", -1, 1), ("a", "duck", "q", -1, 1), ("b", "duck", "p", 0, 1)]
    before = everything(any_campaign)
    assert import_votes(any_campaign, table)["present"] == 3
    assert everything(any_campaign) == before


@pytest.mark.parametrize(
    ("table", "source"),
    [
        (HEADER + "a,rock,p,yes\na,pop,q,yes\n", "choice"),
        ("task,worker,label\na,p,rock\na,q,pop\n", "choice"),
        (HEADER + "a,rock,p,yes\na,pop,p,yes\n", "votes"),
        (HEADER + "a,rock,p,yes\na,pop,q,no\n", "votes"),
        (HEADER + "a,rock,p,yes\na,rock,q,yes\n", "votes"),
    ],
    ids=["one each", "crowd-kit", "two tags", "a no", "one option"],
)
def test_only_yes_with_one_tag_a_player_and_clip_is_a_forced_choice(campaign, tmp_path, table, source):
    assert import_votes(campaign, written(tmp_path, table))["forced_choice"] == (source == "choice")
    assert sources(campaign) == [source, source]


def test_the_choices_of_one_file_share_their_time_even_across_runs(any_campaign, tmp_path, monkeypatch):
    monkeypatch.setattr(pacing, "ROWS_AT_REST", 1)
    first = HEADER + "a,rock,p,yes\na,pop,q,yes\n"
    import_votes(any_campaign, written(tmp_path, first))
    import_votes(any_campaign, written(tmp_path, first + "b,jazz,p,yes\n"))
    assert import_votes(any_campaign, written(tmp_path, HEADER + "a,sad,p,yes\na,glad,q,yes\n"))["added"] == 2
    assert selected(any_campaign, "SELECT count(*) FROM evidence GROUP BY at ORDER BY at") == [(3,), (2,)]


def test_a_choice_that_is_changed_and_changed_back_counts_again(campaign, tmp_path):
    tables = [HEADER + f"a,{tag},p,yes\na,pop,q,yes\na,rock,r,yes\n" for tag in ("rock", "pop", "rock")]
    assert [import_votes(campaign, written(tmp_path, table))["added"] for table in tables] == [3, 1, 1]


def test_choices_become_plain_votes_when_the_grown_file_shows_a_no(campaign, tmp_path):
    first = HEADER + "a,rock,p,yes\na,pop,q,yes\n"
    import_votes(campaign, written(tmp_path, first))
    import_votes(campaign, written(tmp_path, first + "a,pop,p,no\n"))
    assert sources(campaign) == ["choice"] * 2 + ["votes"] * 3


def test_answers_that_an_export_marks_as_not_counted_are_left_out(campaign, tmp_path):
    table = written(tmp_path, "clip_id,tag,player,answer,counted\na,rock,p,no,true\na,rock,p,yes,false\n")
    assert import_votes(campaign, table)["uncounted"] == 1
    assert words(campaign) == [("a", "rock", "p", -1, 1)]


BAD = {
    "row 3: no clip is called 'z'": HEADER + "c,a,p,yes\nz,a,p,yes\n",
    "row 2: the answer '' is not yes, no or unsure": HEADER + "c,a,p\n",
    "row 2: the player is empty": HEADER + "c,a,,yes\n",
    "row 1: there is no column 'player'": "clip_id,tag,answer\nc,a,yes\n",
    "row 1: 'Antwort' looks like answers": "clip_id,tag,player,Antwort\nc,a,p,ja\n8,a,p,nein\n",
}


@pytest.mark.parametrize("message", BAD)
def test_a_bad_row_is_named_and_nothing_changes(three_clips, refused, message):
    assert message in refused(import_votes, BAD[message])


def test_a_bad_table_adds_no_clips_either(refused):
    assert "row 3" in refused(import_votes, HEADER + "a,rock,p,yes\nb,rock,p,perhaps\n")


@pytest.mark.parametrize(("name", "choice"), [("music", True), ("dog", True), ("duck", False)])
def test_real_crowds_are_read_as_they_were_asked(campaign, shared, name, choice):
    table = shared / "votes" / name / "votes.csv"
    summary = import_votes(campaign, table)
    assert summary["forced_choice"] == choice
    assert summary["added"] == len(set(table.read_text().splitlines())) - 1


def test_votes_on_a_tag_stay_together_whatever_its_case(campaign, tmp_path):
    import_votes(campaign, written(tmp_path, HEADER + "a,duck,p,yes\na,DUCK,q,no\na,Duck,p,no\n"))
    assert words(campaign) == [("a", "duck", "p", -1, 1), ("a", "duck", "q", -1, 1)]
