import json
from dataclasses import replace

import numpy as np
import pytest

from earmark.engine.evaluation.collection import TooLittleData, artist_folds
from earmark.engine.evaluation.page import render_page
from earmark.engine.evaluation.propagation import evaluate_propagation
from earmark.engine.evaluation.similarity import evaluate_similarity
from earmark.engine.evaluation.tagging import evaluate_tagger
from support.collections import generated

CLIPS = generated(200)
pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def test_folds_never_split_an_artist_and_test_each_clip_once():
    tests = list(artist_folds(CLIPS.artists, 3, 1))
    assert (np.sum(tests, axis=0) == 1).all()
    assert not any(set(CLIPS.artists[test]) & set(CLIPS.artists[~test]) for test in tests)


def test_the_tagger_report_has_nesss_tables_and_a_baseline():
    report = evaluate_tagger(CLIPS, top=(3, 50), shuffles=1)
    areas = {row["method"]: row["roc_auc"] for row in report.table("per_tag")}
    assert areas.pop("most-common") == 0.5
    assert list(areas) == ["ness-audio", "ness", "default"]
    assert min(areas.values()) > 0.85
    assert [row["tags"] for row in report.table("top_tags") if row["method"] == "ness"] == [3, 6]
    assert all(f"table{words}" in report.text() for words in (" 1", " 2", "s 3 and 4"))


def test_labels_that_only_the_artist_explains_score_as_chance():
    random = np.random.default_rng(0)
    features = random.normal(size=(40, 30)).astype(np.float32)[CLIPS.artists]
    clips = replace(CLIPS, features=features, labels=(random.random((40, 6)) < 0.6)[CLIPS.artists])
    assert all(row["roc_auc"] < 0.6 for row in evaluate_tagger(clips, shuffles=2).table("per_tag"))


def test_the_propagation_report_has_sordos_tables_and_leaves_languages_out():
    labels = np.column_stack([CLIPS.labels, ~CLIPS.labels[:, 0], CLIPS.labels[:, 1]])
    report = evaluate_propagation(replace(CLIPS, labels=labels, tags=(*CLIPS.tags, "other", "english")), draws=1)
    assert all(f"(table 4.{number})" in report.text() for number in range(1, 10))
    assert "english" not in json.dumps(report.json(), allow_nan=False)
    f2 = {row["method"]: row["f2"] for row in report.table("partly_annotated") if row["annotated"] == 0.1}
    assert f2["default"] > f2["most-common"] > f2["sordo-10"]
    sizes = [row["clips"] for row in report.table("classes")]
    assert [sum(list(row.values())[1:]) for row in report.table("confusion_sordo")] == sizes


def test_the_page_has_plots_and_keeps_tags_as_text():
    names = ("<script>x</script>", "$\\oops{$", "鋼琴", "d", "e", "f")
    page = render_page(evaluate_propagation(replace(CLIPS, tags=names), classes=names[:3], shares=(0.4,), draws=1))
    assert page.count("data:image/svg+xml") == 4
    assert "<script" not in page
    assert "&lt;script&gt;" in page


def test_ten_clips_are_enough_for_every_table():
    clips = replace(generated(10), labels=np.eye(10, 6, dtype=bool) | (np.arange(6) == 0))
    for report in (evaluate_tagger(clips, shuffles=1), evaluate_propagation(clips, draws=1)):
        assert json.loads(json.dumps(report.json(), allow_nan=False))["clips"] == 10
        assert "<table>" in render_page(report)


def test_too_little_data_says_what_is_lacking():
    with pytest.raises(TooLittleData, match="at least 10 clips"):
        evaluate_tagger(generated(5))
    with pytest.raises(TooLittleData, match="2 artists"):
        evaluate_tagger(replace(CLIPS, artists=0 * CLIPS.artists))
    with pytest.raises(TooLittleData, match="'polka'"):
        evaluate_propagation(CLIPS, classes=("tag 0", "polka"))
    with pytest.raises(TooLittleData, match="Bonus rounds"):
        evaluate_similarity({}, np.zeros((0, 3), int))


def test_a_similarity_agrees_when_the_clips_not_picked_are_its_closest_pair():
    angles = np.array([0, 0.1, 1.5, 1.7])
    votes = np.array([[2, 0, 1], [2, 1, 0], [0, 2, 3], [2, 0, 3]])
    report = evaluate_similarity({"audio": np.c_[np.cos(angles), np.sin(angles)], "deaf": np.ones((4, 1))}, votes)
    found = {row["similarity"]: row["agreement"] for row in report.table("votes")}
    assert found == pytest.approx({"audio": 0.75, "deaf": 1 / 3, "another player": 0.5})
    assert report.table("unanimous")[0].items() >= {"triples": 1, "agreement": 1}.items()


def test_the_tagger_is_evaluated_on_the_commonest_tags_and_says_so():
    report = evaluate_tagger(CLIPS, methods=("ness",), tags=4, top=(2, 5), shuffles=1)
    assert [row["tag"] for row in report.table("tags")] == list(CLIPS.tagged().tags[:4])
    assert [row["tags"] for row in report.table("top_tags") if row["method"] == "ness"] == [2, 4]
    assert "Only the 4 commonest tags" in report.text()


@pytest.mark.parametrize("methods", [("sordo",), ("sordo-hybrid",), ("default",)])
def test_progress_counts_every_step_of_the_propagation_experiments(methods):
    seen = []
    evaluate_propagation(CLIPS, methods=methods, shares=(0.2, 0.4), draws=2, progress=lambda *step: seen.append(step))
    assert seen == [(done, len(seen)) for done in range(len(seen))]
