"""Each format, loaded with the reader that its users have."""

import csv
import gzip
import os

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest

from earmark.server.errors import InputError
from earmark.server.export.formats import FORMATS
from earmark.server.library.clips import import_clips
from earmark.server.library.features import import_features
from earmark.server.library.tags import import_tags
from earmark.server.library.votes import import_votes
from earmark.server.spreadsheets import unguarded
from earmark.server.store import features, model
from earmark.server.store.schema.collection import clips
from support.exported import NAMES, NO, TITLE, VOTES, YES, contents, exported, pairs, rows
from support.tables import written
from support.taught import Taught

os.environ["HF_HUB_OFFLINE"] = "1"  # read before `datasets` is imported

TABLES = ("clips", "tags", "labels", "suggestions", "votes")


def read(path, **options):
    """As the datasheet advises."""
    return pd.read_csv(path, keep_default_na=False, dtype={"clip_id": str}, **options)


def test_pandas_reads_every_name_back_and_no_cell_is_a_formula(finished, out):
    exported(finished, out)
    assert {"007", "NA"} <= set(read(out / "clips.csv").clip_id)
    assert unguarded(read(out / "clips.csv").title[0]) == TITLE
    assert {"null", "nan", 'say "hi", twice'} <= set(read(out / "labels.csv").tag)
    cells = [cell for table in TABLES for row in rows(out / f"{table}.csv") for cell in row.values()]
    assert not [cell for cell in cells if cell.startswith(("=", "+", "-", "@"))]


def test_pandas_defaults_still_tell_null_from_nan_by_number(finished, out):
    labels = pd.read_csv(exported(finished, out) / "labels.csv")
    assert labels[labels.tag.isna()].tag_number.nunique() == 2


def test_an_export_imports_again_unchanged(finished, campaign, out, tmp_path):
    exported(finished, out, features=True)
    import_clips(campaign, out / "clips.csv")
    import_tags(campaign, out / "labels.csv")
    import_features(campaign, out / "features_descriptors.csv")
    again = exported(campaign, tmp_path / "again", format="parquet")
    first = exported(finished, tmp_path / "first", format="parquet")
    described = ["clip_id", "path", "artist", "title", "split"]
    assert pq.read_table(again / "clips.parquet", columns=described) == pq.read_table(
        first / "clips.parquet", columns=described
    )
    labels = pq.read_table(again / "labels.parquet").to_pylist()
    assert (pairs(labels, label="yes"), pairs(labels, label="no")) == (YES, NO)
    with campaign.db.read() as new, finished.db.read() as old:
        assert np.array_equal(features.load(new, "imported")[1], features.load(old, "descriptors")[1])
    assert import_votes(campaign, out / "votes.csv")["added"] == VOTES


def test_parquet_holds_the_csv_tables_with_types_and_plain_text(finished, out, tmp_path):
    exported(finished, out, format="parquet", features=True)
    exported(finished, tmp_path / "csv")
    for name in TABLES:
        table, text = pq.read_table(out / f"{name}.parquet"), read(tmp_path / "csv" / f"{name}.csv")
        assert (table.column_names, len(table)) == (list(text), len(text))
    labels = pd.read_parquet(out / "labels.parquet")
    assert pairs(labels.to_dict("records"), label="yes") == YES
    assert (labels.confidence.dtype, labels.yes.dtype) == (float, int)
    assert pd.read_parquet(out / "clips.parquet").title[0] == TITLE
    assert pd.read_parquet(out / "features_descriptors.parquet").shape == (24, 9)


def test_affinities_are_the_models_for_every_clip_that_has_features(taught, out):
    with taught.campaign.db.write() as connection:
        connection.execute(clips.insert().values(name="featureless"))
    table = read(exported(taught.campaign, out, format="affinities") / "affinities.csv", index_col="clip_id")
    assert len(table) == 24
    np.testing.assert_allclose(table.to_numpy(), model.load(taught.campaign).affinities.T, atol=1e-6)
    assert table.loc["c24"].idxmax() == "rock"


def test_mlcroissant_validates_and_reads_every_record(finished, out):
    import mlcroissant

    dataset = mlcroissant.Dataset(exported(finished, out, format="croissant") / "croissant.json")
    records = {name: list(dataset.records(name)) for name in TABLES}
    assert {name: len(found) for name, found in records.items()} == {
        name: len(pq.read_table(out / f"{name}.parquet")) for name in TABLES
    }
    yes = [record for record in records["labels"] if record["labels/label"] == b"yes"]
    assert {(record["labels/clip_id"].decode(), record["labels/tag"].decode()) for record in yes} == YES


def test_jams_validates_a_file_for_every_clip(finished, out):
    import jams

    exported(finished, out, format="jams")
    documents = {
        jam.file_metadata.identifiers.clip_id: jam
        for jam in (jams.load(str(path), validate=True) for path in out.glob("jams/*"))
    }
    assert len(documents) == 24
    tagging = {name: jam.search(namespace="tag_open")[0] for name, jam in documents.items()}
    assert {(name, tag.value) for name, annotation in tagging.items() for tag in annotation.data} == YES
    assert {(name, tag) for name, annotation in tagging.items() for tag in annotation.sandbox.absent_tags} == NO
    assert (documents["007"].file_metadata.title, documents["007"].file_metadata.duration) == (TITLE, 30)


@pytest.mark.parametrize("how", ["by its card", "as an audio folder", "without audio", "with audio in one split"])
def test_datasets_loads_every_clip_though_one_is_named_train_and_splits_have_no_tags(
    taught, out, tmp_path, monkeypatch, how
):
    import datasets

    if how.startswith("with"):
        taught.change(clips, clips.c.id > (0 if how == "without audio" else 2), ready=False)
    exported(taught.campaign, out, format="huggingface", audit_only=True, features=True)
    place = {"path": "audiofolder", "data_dir": str(out)} if how == "as an audio folder" else {"path": str(out)}
    # The one step that is stood in for: wrapping a file's path, for which `datasets` imports PyTorch.
    monkeypatch.setattr(datasets.Audio, "encode_example", lambda _, path: {"path": path, "bytes": None})
    loaded = datasets.load_dataset(**place, cache_dir=str(tmp_path / "cache"))
    assert set(loaded) == {"train", "validation", "test"}
    records = {row["clip_id"]: row for split in loaded.values() for row in split.data.to_pylist()}
    assert len(records) == 24
    assert {(name, tag) for name, row in records.items() for tag in row["tags"]} == {("c20", "jazz")}
    if how != "without audio":
        assert (out / records["night_train"]["audio"]["path"]).read_bytes() == b"sound of 2"
        assert records["c24"]["audio"] is None


def test_the_audio_folders_rows_hold_labels_as_they_are(finished, out):
    exported(finished, out, format="huggingface")
    records = [row for path in out.glob("*/metadata.parquet") for row in pq.read_table(path).to_pylist()]
    assert {(row["clip_id"], tag) for row in records for tag in row["tags"]} == YES
    assert {(row["clip_id"], tag) for row in records for tag in row["absent_tags"]} == NO
    assert all(len(row["tags"]) == len(row["confidences"]) for row in records)


def test_magnatagatunes_dialect_and_comparisons(taught, out):
    taught.change(clips, clips.c.id == 23, path="")
    exported(taught.campaign, out, format="magnatagatune")
    matrix = read(out / "annotations_final.csv", sep="\t", index_col="clip_id").drop(columns="mp3_path")
    assert (len(matrix), len(read(out / "clip_info_final.csv", sep="\t"))) == (23, 24)
    assert {tuple(map(unguarded, pair)) for pair, mark in matrix.stack().items() if mark} == YES
    assert "lonely" not in matrix
    assert (out / "comparisons_final.csv").read_bytes().split(b"\r\n")[1:] == [
        b'"c7"\t"c8"\t"c9"\t"1"\t"0"\t"2"\t"music/7.wav"\t"music/8.wav"\t"music/9.wav"',
        b"",
    ]


def test_magnatagatunes_own_files_come_back(shared, campaign, out):
    clip_file, annotations = (
        shared / "magnatagatune" / f"{name}_final.csv.gz" for name in ("clip_info", "annotations")
    )
    import_clips(campaign, clip_file)
    import_tags(campaign, annotations)
    exported(campaign, out, format="magnatagatune")
    assert (out / annotations.stem).read_bytes() == gzip.decompress(annotations.read_bytes())
    # Some titles begin with a dash, which a spreadsheet would run.
    assert (out / clip_file.stem).read_bytes().replace(b"\t\"'-", b'\t"-') == gzip.decompress(clip_file.read_bytes())


def test_jamendos_rows_suit_its_reader(finished, out):
    def tracks(name):
        with (out / name).open(encoding="utf-8", newline="") as file:
            header, *found = csv.reader(file, delimiter="\t")
        assert header == ["TRACK_ID", "ARTIST_ID", "ALBUM_ID", "PATH", "DURATION", "TAGS"]
        return found

    exported(finished, out, format="jamendo")
    whole = tracks("autotagging.tsv")
    assert [len({int(row[column].split("_")[1]) for row in whole}) for column in range(3)] == [24, 12, 12]
    assert {float(row[4]) for row in whole} == {30}
    assert {category for row in whole for category, _ in (tag.split("---") for tag in row[5:])} == {
        "genre",
        "mood/theme",
    }
    clip_names = {row["jamendo_id"]: unguarded(row["clip_id"]) for row in rows(out / "clips.csv")}
    tag_names = {row["jamendo_tag"]: unguarded(row["tag"]) for row in rows(out / "tags.csv")}
    assert {(clip_names[row[0]], tag_names[tag]) for row in whole for tag in row[5:]} == YES
    assert (
        sorted(row for split in ("train", "validation", "test") for row in tracks(f"autotagging-{split}.tsv")) == whole
    )


def test_crowd_kit_aggregates_each_players_last_answer(taught, out):
    from crowdkit.aggregation import DawidSkene, MajorityVote

    taught.answer(1, "null", {1: 1, 2: -1, 3: -1, 4: 0})
    taught.answer(1, "null", {1: -1})
    votes = pd.read_csv(exported(taught.campaign, out, format="crowdkit") / "votes.csv")
    assert len(votes) == VOTES + 3
    assert not votes.duplicated(["task", "worker"]).any()
    verdicts = MajorityVote().fit_predict(votes)
    assert [verdicts[task] for task in ("007:null", "c14:rock", "c20:jazz")] == ["no", "no", "yes"]
    assert len(DawidSkene(n_iter=2).fit_predict(votes)) == 6


def test_a_forced_choice_is_one_task_for_each_clip(campaign, out, tmp_path):
    for text in ("a,pop,ann\na,rock,bob\nb,rock,ann\n", "a,rock,ann\nb,pop,bob\n"):
        import_votes(campaign, written(tmp_path, "clip_id,tag,player\n" + text))
    votes = rows(exported(campaign, out, format="crowdkit") / "votes.csv")
    assert sorted((row["task"], row["label"]) for row in votes) == [
        ("a", "rock"),
        ("a", "rock"),
        ("b", "pop"),
        ("b", "rock"),
    ]
    assert not [name for name, data in contents(out).items() if b",ann," in data or b",bob," in data]


def test_a_lost_audio_file_is_named(taught, out):
    taught.campaign.audio_path(9).unlink()
    with pytest.raises(InputError, match="clip 'c9' is missing"):
        exported(taught.campaign, out, audio=True)


def test_audio_is_filed_under_safe_names_that_the_clips_table_gives(finished, out):
    table = {unguarded(row["clip_id"]): row for row in rows(exported(finished, out, audio=True) / "clips.csv")}
    for clip, name in (NAMES | {7: "c7"}).items():
        assert (out / table[name]["path"]).read_bytes() == b"sound of %d" % clip
    assert (table["007"]["path"], table["007"]["start"], table["007"]["track_start"]) == (
        "audio/007.mp3",
        "0.0",
        "10.0",
    )
    assert len({path.name.lower() for path in out.glob("audio/*")}) == 23
    assert not list(out.glob("audio/*train*"))


@pytest.mark.parametrize("name", sorted(set(FORMATS) - {"affinities"}))
def test_a_campaign_without_any_tag_exports_its_clips(campaign, out, name):
    Taught(campaign, clips=1, with_features=False).change(clips, clips.c.id == 1, ready=False)
    assert b'"clips": 1,' in contents(exported(campaign, out, format=name))["export.json"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"format": "affinities"}, "no model"),
        ({"format": "xml"}, "no format"),
        ({"audio": True}, "audio"),
        ({"features": True}, "features"),
    ],
)
def test_what_cannot_be_exported_is_refused_and_leaves_nothing(campaign, tmp_path, options, cause):
    Taught(campaign, with_features=False).change(clips, clips.c.id > 0, ready=False)
    with pytest.raises(InputError, match=cause):
        exported(campaign, tmp_path / "new" / "out", **options)
    assert [path.name for path in tmp_path.iterdir()] == ["data"]
