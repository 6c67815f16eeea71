import subprocess
import sys

import numpy as np
import pytest

from earmark.engine import embed, is_audible, propagate
from earmark.engine.metrics.tagging import calibration_error, roc_auc
from earmark.engine.propagation import ORIGINS
from earmark.engine.saved import SavedModel, load_model, save_model
from support.collections import generated

CLIPS = generated(600)
KNOWN = np.random.default_rng(0).random(600) < 0.4
pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.fixture(scope="module")
def result():
    return propagate(CLIPS.features, KNOWN, CLIPS.labels[KNOWN], CLIPS.artists)


def test_unlabelled_clips_get_accurate_calibrated_probabilities(result):
    assert roc_auc(CLIPS.labels[~KNOWN], result.probabilities[~KNOWN]) > 0.92
    assert calibration_error(CLIPS.labels[~KNOWN], result.probabilities[~KNOWN]) < 0.04
    assert {ORIGINS[origin] for origin in result.origins[result.suggested]} == set(ORIGINS)


def test_each_clip_has_its_nearest_labelled_clips_but_never_itself(result):
    assert np.allclose(result.embedding, embed(CLIPS.features), atol=1e-4)
    similarity = np.where(KNOWN & ~np.eye(600, dtype=bool), result.embedding @ result.embedding.T, -2)
    assert np.mean(result.neighbours == np.argsort(-similarity)[:, :10]) > 0.999


@pytest.mark.parametrize("artists", [None, CLIPS.artists])
def test_a_clips_own_labels_do_not_shape_its_probabilities(artists):
    noise = np.random.default_rng(1).random((600, 20)) < 0.2
    probabilities = propagate(CLIPS.features, np.ones(600, bool), noise, artists).probabilities
    assert roc_auc(noise, probabilities) == pytest.approx(0.5, abs=0.03)


@pytest.mark.parametrize(("count", "labelled"), [(30, 1), (30, 2), (30, 15), (600, 300)])
def test_a_new_tag_reaches_the_neighbours_of_its_one_example_and_no_far_clip(count, labelled):
    labels = np.column_stack([np.arange(labelled) == 0, CLIPS.labels[:labelled]])
    result = propagate(CLIPS.features[:count], np.arange(count) < labelled, labels)
    order = np.argsort(-result.embedding @ result.embedding[0])
    assert result.suggested[order[1:4], 0].all()
    assert {ORIGINS[origin] for origin in result.origins[order[1:4], 0]} == {"neighbours"}
    assert not result.suggested[order[count * 2 // 3 :], 0].any()
    assert not result.suggested[0, 0]


def test_an_artists_other_clips_count_only_where_they_have_been_right():
    random = np.random.default_rng(0)
    features, labels = random.normal(size=(600, 8)), (random.random((120, 5)) < 0.3)[CLIPS.artists]
    told, untold = (propagate(features, KNOWN, labels[KNOWN], artists) for artists in (CLIPS.artists, None))
    assert roc_auc(labels[~KNOWN], told.probabilities[~KNOWN]) > 0.9
    assert roc_auc(labels[~KNOWN], untold.probabilities[~KNOWN]) < 0.6


def test_what_audio_cannot_carry_is_not_propagated():
    result = propagate(CLIPS.features, KNOWN, CLIPS.labels[KNOWN], audible=[False, *[True] * 5])
    assert result.suggested.any(axis=0).tolist() == [False, *[True] * 5]
    assert np.ptp(result.probabilities[:, 0]) == 0
    assert not any(map(is_audible, ["English", "not english", "sung in French", "spanish_lyrics", "seen live"]))
    assert all(map(is_audible, ["spanish guitar", "french horn", "english horn", "latin", "arabic", "female vocal"]))


def test_a_saved_model_treats_new_audio_like_an_unlabelled_clip_of_a_stranger(tmp_path):
    labels = np.column_stack([CLIPS.labels, np.arange(600) == KNOWN.argmax()])
    result = propagate(CLIPS.features, KNOWN, labels[KNOWN])
    save_model(tmp_path / "new" / "model.npz", SavedModel(result.model, ("ü", "b"), ("imported",), ("c1",)))
    saved = load_model(tmp_path / "new" / "model.npz")
    again = saved.propagator.suggest(CLIPS.features[~KNOWN])
    assert saved.tags == ("ü", "b")
    assert np.allclose(again.probabilities, result.probabilities[~KNOWN], atol=1e-3)
    assert np.array_equal(np.flatnonzero(KNOWN)[again.neighbours], result.neighbours[~KNOWN])
    with pytest.raises(ValueError, match="Expected 12 features"):
        saved.propagator.suggest(np.zeros((1, 3)))


@pytest.mark.parametrize("features", [np.zeros((1, 1)), np.zeros((9, 3)), np.eye(2, 500), np.array([[-3e38], [3e38]])])
def test_degenerate_collections_get_probabilities(features):
    probabilities = propagate(features, np.arange(len(features)) == 0, [[1, 0, 0.4]]).probabilities
    assert ((probabilities > 0) & (probabilities < 1)).all()


@pytest.mark.parametrize(
    ("features", "labelled", "labels", "message"),
    [
        ([[0], [np.nan]], [True, False], [[1]], "row 1 is NaN"),
        ([[0], [1]], [0, 1], [[1]], "boolean"),
        ([[0], [1]], [True, False], [[1], [0]], "shape"),
        ([[0], [1]], [False, False], np.zeros((0, 1)), "at least one labelled clip"),
    ],
)
def test_bad_input_is_named(features, labelled, labels, message):
    with pytest.raises(ValueError, match=message):
        propagate(features, labelled, labels)


def test_the_package_audio_and_propagation_load_neither_librosa_nor_scikit_learn():
    code = (
        "import sys, earmark.engine.audio, earmark.engine.features, earmark.engine.saved;"
        "print({'librosa', 'sklearn', 'numba'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
