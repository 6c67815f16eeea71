"""What an export holds, and what it must not."""

import hashlib
from contextlib import closing

import pytest

from earmark.server.export.formats import FORMATS
from earmark.server.export.options import Options
from earmark.server.export.writing import export
from earmark.server.jobs.learning import learn
from earmark.server.spreadsheets import unguarded
from earmark.server.store import Campaign, settings, submissions, withdrawal
from earmark.server.store.schema.collection import clips, tags
from earmark.server.store.schema.people import players
from support.exported import NO, UNSURE, VOTES, YES, awkward, contents, exported, pairs, rows


def labels(folder, **having):
    return {tuple(map(unguarded, pair)) for pair in pairs(rows(folder / "labels.csv"), **having)}


def test_labels_hold_peoples_three_verdicts_and_suggestions_only_the_open_pairs(any_campaign, out):
    awkward(any_campaign)
    exported(any_campaign, out)
    assert [labels(out, label=verdict) for verdict in ("yes", "no", "unsure")] == [YES, NO, UNSURE]
    suggested = pairs(rows(out / "suggestions.csv"))
    assert ("c24", "rock") in suggested
    assert not suggested & (YES | NO)
    assert len(rows(out / "clips.csv")) == 24
    assert len(rows(out / "votes.csv")) == VOTES


def test_a_label_says_where_it_came_from_with_sordos_score(finished, out):
    found = {(row["clip_id"], row["tag"]): row for row in rows(exported(finished, out) / "labels.csv")}
    shown = ("source", "yes", "no", "score", "chosen", "count")
    assert [found["c13", "warm"][name] for name in shown] == ["typed", "2", "0", "21", "", ""]
    assert [found["c14", "rock"][name] for name in shown] == ["verified", "0", "2", "8", "uncertain", ""]
    assert [found["c20", "jazz"][name] for name in shown] == ["verified", "2", "0", "12", "audit", ""]
    assert [found["007", "null"][name] for name in shown] == ["imported", "0", "0", "20", "", "1"]


def test_a_vote_keeps_its_circumstances(finished, out):
    typed, *_, audited, _, _, _ = (list(row.values())[:-1] for row in rows(exported(finished, out) / "votes.csv"))
    assert ",".join(typed) == "c13,warm,p1,yes,typed,true,,,,1970-01-01T00:01:43Z,1,1,won,stranger,false"
    assert ",".join(audited) == "c20,jazz,p5,yes,verified,true,audit,both,0.75,1970-01-01T00:03:20Z,,,,,false"


def test_the_labels_are_those_that_learning_stores(taught, out):
    learn(taught.campaign)
    stored = sorted((tag, row.label, row.source, row.confidence) for (_, tag), row in taught.labels().items())
    found = rows(exported(taught.campaign, out) / "labels.csv")
    assert stored == sorted((unguarded(r["tag"]), r["label"], r["source"], float(r["confidence"])) for r in found)


def test_a_suggestion_that_people_have_just_settled_is_a_label_only(taught, out):
    taught.answer(24, "rock", {1: 1, 2: 1})
    exported(taught.campaign, out)
    assert ("c24", "rock") in labels(out, label="yes")
    assert ("c24", "rock") not in pairs(rows(out / "suggestions.csv"))


def test_an_echo_of_the_machine_and_a_changed_answer_are_listed_but_not_counted(taught, out):
    taught.describe(22, {9: ["copied"]}, company="machine", echo=True)
    taught.answer(22, "folk", {9: 1})
    taught.answer(22, "folk", {9: -1})
    votes = rows(exported(taught.campaign, out) / "votes.csv")[-3:]
    assert [(row["answer"], row["counted"]) for row in votes] == [("yes", "false"), ("yes", "false"), ("no", "true")]
    assert ("c22", "copied") not in labels(out)


def test_merges_blocks_and_retirements_count_at_once(taught, out):
    taught.describe(22, {9: ["jazzy", "rude"], 10: ["jazz", "rude"]})
    taught.change(tags, tags.c.name == "jazzy", merged_into=1)
    taught.change(tags, tags.c.name.in_(["rude", "techno"]), blocked=True)
    taught.change(clips, clips.c.id == 13, retired=True)
    exported(taught.campaign, out, features=True, audio=True)
    assert ("c22", "jazz") in labels(out, label="yes")
    assert not [
        name for name, data in contents(out).items() if any(w in data for w in (b"jazzy", b"rude", b"techno", b"c13,"))
    ]
    assert not (out / "audio" / "c13.mp3").exists()


def test_no_name_and_no_word_of_an_excluded_or_withdrawn_player_is_in_any_format(taught, tmp_path):
    taught.describe(22, {9: ["cheatword"], 10: ["leaverword"]})
    taught.describe(23, {9: ["hollow"], 11: ["hollow"]})
    taught.change(players, players.c.id == 1, name="Ada Lovelace", login="ada-login")
    with taught.campaign.db.write() as connection:
        submissions.arrive(connection, 2, "5f00prolific", "study", "visit")
    learn(taught.campaign)
    taught.change(players, players.c.id == 9, excluded=True)
    with taught.campaign.db.write() as connection:
        withdrawal.withdraw(connection, 10)
    secrets = (b"Lovelace", b"ada-login", b"Player ", b"5f00prolific", b"cheatword", b"leaverword", b",p9,", b",p10,")
    for name in FORMATS:
        exported(taught.campaign, tmp_path / "all" / name, format=name)
    assert not [(name, word) for name, data in contents(tmp_path / "all").items() for word in secrets if word in data]
    assert ("c23", "hollow") in labels(tmp_path / "all" / "csv", label="unsure")


def test_what_is_played_during_an_export_is_in_none_of_its_files(any_campaign, tmp_path):
    taught = awkward(any_campaign)
    before = contents(exported(any_campaign, tmp_path / "before"))

    def play(done, _total):
        if done:
            taught.describe(13, {done % 5 + 3: ["warm", "late"], 12: ["late"]})
            taught.change(players, players.c.id == 1, excluded=True)

    export(any_campaign, tmp_path / "during", Options(), play)
    assert contents(tmp_path / "during") == before
    assert ("c13", "late") in labels(exported(any_campaign, tmp_path / "after"))


def test_the_same_data_gives_the_same_bytes_with_true_checksums(finished, tmp_path):
    with closing(Campaign(tmp_path / "twin")) as twin:
        awkward(twin)
        learn(twin)
        for name in FORMATS:
            first, second = (
                contents(exported(each, tmp_path / f"{name}{n}", format=name, audio=True, features=True))
                for n, each in enumerate((finished, twin))
            )
            assert first == second, name
            listed = first.pop("SHA256SUMS").decode().splitlines()
            assert listed == [f"{hashlib.sha256(data).hexdigest()}  {file}" for file, data in sorted(first.items())]


@pytest.mark.parametrize(
    ("options", "expected", "votes"),
    [
        ({"min_confidence": 0.997}, {pair for pair in YES if pair[0] not in ("c13", "c20", "c21")}, VOTES),
        ({"sources": ("typed",)}, {("c13", "warm"), ("c13", "lonely")}, 3),
        ({"sources": ("verified", "solo")}, {("c14", "rock"), ("c20", "jazz"), ("c21", "jazz")}, 6),
        ({"min_clips": 4}, {pair for pair in YES if pair[1] == "jazz"}, 4),
        ({"audit_only": True}, {("c20", "jazz")}, 2),
        ({"min_clips": 99}, set(), 0),
    ],
)
def test_a_filter_thins_labels_and_votes_but_moves_no_clip(finished, tmp_path, out, options, expected, votes):
    exported(finished, out, **options)
    assert labels(out) == expected
    assert len(rows(out / "votes.csv")) == votes
    assert rows(out / "clips.csv") == rows(exported(finished, tmp_path / "whole") / "clips.csv")


def test_a_sure_no_passes_the_confidence_filter(finished, out):
    assert labels(exported(finished, out, min_confidence=0.7), label="no") == NO


def test_a_source_that_is_left_out_does_not_vouch_for_a_label(taught, out):
    taught.describe(8, {9: ["rock"]})
    assert ("c8", "rock") in labels(exported(taught.campaign, out, sources=("typed",)), label="unsure")


def test_the_datasheet_and_citation_hold_the_campaigns_own_figures(taught, out):
    import yaml

    title = 'Folk & <b>"Fire"</b>: 100%'
    with taught.campaign.db.write() as connection:
        settings.change(connection, title=title)
    sheet = (exported(taught.campaign, out) / "DATASHEET.md").read_text(encoding="utf-8")
    assert sheet.startswith('# Datasheet: Folk \\& \\<b\\>"Fire"\\</b\\>: 100%\n')
    for figure in (
        f"| all | 24 | 12 | 15 | {len(YES)} | 1 | 1 |",
        "| typed | typed in a game | 3 | 2 |",
        "| audit | 2 |",
        "| Voted here | 8 |",
        "alpha is 1.00 on the 3 questions",
        "Of 1 suggestions drawn at random",
        'title = {{Folk \\& <b>"Fire"</b>: 100\\%}},',
    ):
        assert figure in sheet
    citation = yaml.safe_load((out / "CITATION.cff").read_bytes())
    assert (citation["title"], citation["date-released"]) == (title, "1970-01-01")
