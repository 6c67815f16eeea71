import numpy as np
import pytest
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import GroupKFold, cross_val_predict, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.svm import LinearSVC
from sklearn.utils.estimator_checks import check_estimator

from earmark.engine import NessTagger, SordoTagger, Tagger
from earmark.engine.archive import ArchiveError
from earmark.engine.kernel_svm import fit_exact, fit_landmarks
from earmark.engine.linear_svm import fit_linear_svms
from earmark.engine.metrics.tagging import calibration_error, roc_auc
from support.collections import generated

CLIPS = generated()
X, Y, ARTISTS = CLIPS.features, CLIPS.labels, CLIPS.artists
each_tagger = pytest.mark.parametrize("kind", [Tagger, NessTagger, SordoTagger])
pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@each_tagger
def test_taggers_work_in_pipelines_and_cross_validation(kind):
    pipeline, folds = make_pipeline(StandardScaler(), kind()), GroupKFold(3)
    assert cross_val_score(pipeline, X, Y, groups=ARTISTS, cv=folds, scoring="roc_auc").min() > 0.85
    assert cross_val_score(pipeline, X, Y, groups=ARTISTS, cv=folds, scoring="f1_macro").min() > 0.6
    assert cross_val_predict(pipeline, X, Y, groups=ARTISTS, cv=folds, method="predict_proba").shape == Y.shape


@each_tagger
@pytest.mark.filterwarnings("ignore")
def test_taggers_pass_scikit_learns_own_checks(kind):
    excused = {
        "check_classifier_multioutput": "thresholds come from each tag's frequency, and are not one half",
        "check_supervised_y_2d": "a matrix of one column is one tag",
    }
    if kind is SordoTagger:
        excused["check_classifiers_multilabel_output_format_predict_proba"] = "a frequency can be 0 or 1"
    assert len(check_estimator(kind(), expected_failed_checks=excused)) > 40


@each_tagger
@pytest.mark.parametrize("clips", [1, 2, 3, 40])
def test_tags_with_no_one_or_all_positives_do_not_break_training(kind, clips):
    labels = np.column_stack([np.zeros(clips), np.arange(clips) == 0, np.ones(clips)])
    never, once, always = kind().fit(X[:clips], labels, ARTISTS[:clips]).predict_proba(X[100:]).T
    assert np.isfinite(once).all()
    assert never.max() < always.min()


@pytest.mark.parametrize("exact_clips", [5000, 0])
def test_identical_clips_and_a_single_artist_do_not_break_training(exact_clips):
    tagger = Tagger(exact_clips=exact_clips).fit(np.ones_like(X), Y, ["one"] * len(X))
    assert tagger.predict_proba(X[:1])[0] == pytest.approx(Y.mean(axis=0), abs=0.05)
    assert roc_auc(Y, tagger.fit(X, Y, ["one"] * len(X)).held_out_) > 0.9


def test_the_linear_svms_are_liblinears_and_know_their_leave_one_out_values():
    scaled = MinMaxScaler().fit_transform(X[:100])
    svms = fit_linear_svms(scaled, Y[:100])
    for tag, column in enumerate(Y[:100].T):
        theirs = LinearSVC(tol=1e-7).fit(scaled, column).decision_function(scaled)
        assert scaled @ svms.weights[:, tag] + svms.intercepts[tag] == pytest.approx(theirs, abs=0.01)
    without = fit_linear_svms(scaled[1:], Y[1:100])
    assert svms.left_out[0] == pytest.approx(scaled[0] @ without.weights + without.intercepts, abs=0.03)


def test_held_out_outputs_equal_training_again_without_the_group():
    points, labels, groups = X[:60] / 8, Y[:60].astype(np.float32), ARTISTS[:60]
    kernel = np.exp(-2 * np.square(points[:, None] - points).sum(axis=2)) + 0.1
    _, by_group, by_clip = fit_exact(points, labels, groups, gamma=2, ridge=1)

    def again(out):
        model = KernelRidge(kernel="precomputed").fit(kernel[~out][:, ~out], labels[~out] - labels[~out].mean(axis=0))
        return model.predict(kernel[out][:, ~out])

    assert by_group[groups == 3] == pytest.approx(again(groups == 3), abs=1e-4)
    assert by_clip[7:8] == pytest.approx(again(np.arange(60) == 7), abs=1e-4)


def test_a_fold_of_the_approximation_is_blind_to_its_own_labels():
    def outputs(labels):
        _, folds = fit_landmarks(X / 8, labels.astype(np.float32), ARTISTS % 5, gamma=2, ridge=1, landmarks=40)
        return folds.decide(X / 8)

    inside = ARTISTS % 5 == 0
    change = np.abs(outputs(Y) - outputs(Y ^ inside[:, None]))
    assert change[inside].max() < 1e-4 < 0.1 < change[~inside].max()


@pytest.mark.parametrize("exact_clips", [5000, 0])
def test_held_out_probabilities_cannot_tell_labels_that_only_the_artist_explains(exact_clips):
    random = np.random.default_rng(0)
    features = random.normal(size=(60, 30))[ARTISTS] + 0.1 * random.normal(size=(300, 30))
    labels = (random.random((60, 30)) < 0.3)[ARTISTS]
    tagger = Tagger(exact_clips=exact_clips).fit(features, labels, ARTISTS)
    assert roc_auc(labels, tagger.predict_proba(features)) > 0.9
    assert roc_auc(labels, tagger.held_out_) == pytest.approx(0.5, abs=0.06)


@pytest.mark.parametrize("options", [{}, {"exact_clips": 0, "landmarks": 100}])
def test_probabilities_are_accurate_and_calibrated_on_new_artists(options):
    clips = generated(2500)
    tagger = Tagger(**options).fit(clips.features[:500], clips.labels[:500], clips.artists[:500])
    probabilities = tagger.predict_proba(clips.features[500:])
    assert roc_auc(clips.labels[500:], probabilities) > 0.92
    assert calibration_error(clips.labels[500:], probabilities) < 0.03


def test_soft_labels_give_soft_probabilities():
    probabilities = Tagger().fit(X, 0.2 + 0.4 * Y, ARTISTS).predict_proba(X)
    assert probabilities[Y].mean() == pytest.approx(0.52, abs=0.06)
    assert probabilities[~Y].mean() == pytest.approx(0.25, abs=0.06)


def test_predictions_keep_each_tags_frequency():
    assert NessTagger().fit(X, Y).predict(X).sum(axis=0) == pytest.approx(Y.sum(axis=0), abs=1)


def test_a_saved_tagger_predicts_the_same(tmp_path):
    tagger = Tagger(blocks=(4, 8), ridge=3).fit(X, np.where(Y[:, 0], "rock", "folk").astype(object))
    tagger.save(tmp_path / "model.npz")
    loaded = Tagger.load(tmp_path / "model.npz")
    assert loaded.get_params() == tagger.get_params()
    assert np.array_equal(loaded.predict_proba(X), tagger.predict_proba(X))
    assert loaded.predict(X).tolist() == tagger.predict(X).tolist()


def test_a_pickle_or_a_cut_file_is_refused(tmp_path):
    path = tmp_path / "model.npz"
    Tagger().fit(X, Y).save(path)
    whole = path.read_bytes()
    np.savez(path, **{**np.load(path), "model.classes": np.array([{}], dtype=object)})
    for content in (path.read_bytes(), whole[:-100], b""):
        path.write_bytes(content)
        with pytest.raises(ArchiveError, match=r"model\.npz"):
            Tagger.load(path)


def test_labels_outside_0_to_1_are_refused():
    with pytest.raises(ValueError, match="between 0 and 1"):
        Tagger().fit(X, Y * 3)
