import librosa
import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from earmark.engine import RATE, descriptor_names, descriptors, extract, ness_features
from earmark.engine.features.ness import frame_features, summarise
from earmark.engine.features.spectra import magnitudes

TIME = np.arange(10 * RATE) / RATE
NOISE = np.random.default_rng(0).normal(0, 0.1, len(TIME)).astype(np.float32)


def notes(*pitches):
    return sum(0.1 * np.sin(2 * np.pi * 440 * 2 ** ((pitch - 69) / 12) * TIME) for pitch in pitches)


def named(samples, prefix):
    return descriptors(samples)[[name.startswith(prefix) for name in descriptor_names()]]


def test_the_frame_features_are_librosas():
    samples = (notes(57, 64, 88) * np.sin(TIME) + NOISE * (TIME % 1) ** 3).astype(np.float32)
    spectrum = np.abs(librosa.stft(samples, n_fft=512, hop_length=512, center=False))
    ours = frame_features(magnitudes(samples, window=512, hop=512)).T
    mel = librosa.feature.melspectrogram(S=spectrum**2, n_mels=40)
    flux = np.linalg.norm(np.diff(librosa.util.normalize(spectrum, norm=2)), axis=0)
    assert ours[0] == pytest.approx(librosa.feature.spectral_centroid(S=spectrum)[0], rel=1e-3)
    assert np.mean(ours[1] == librosa.feature.spectral_rolloff(S=spectrum)[0].astype(np.float32)) > 0.99
    assert ours[2, 1:] == pytest.approx(flux, abs=1e-3)
    assert ours[3:] == pytest.approx(librosa.feature.mfcc(S=librosa.power_to_db(mel), n_mfcc=13), abs=0.01)


def test_the_texture_window_follows_equations_1_and_2():
    frames = np.random.default_rng(0).normal(5, 2, (200, 16)).astype(np.float32)
    windows = sliding_window_view(frames, 40, axis=0)
    texture = np.hstack([windows.mean(axis=2), windows.std(axis=2)])
    assert summarise(frames) == pytest.approx(np.concatenate([texture.mean(axis=0), texture.std(axis=0)]), abs=1e-4)


def test_one_call_gives_the_same_as_two():
    both = extract(NOISE)
    assert both.ness.shape == (64,)
    assert both.ness == pytest.approx(ness_features(NOISE), rel=1e-4, abs=1e-4)
    assert np.array_equal(both.descriptors, descriptors(NOISE))
    assert len(set(descriptor_names())) == len(both.descriptors)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize(
    "samples",
    [np.zeros(RATE), np.ones(RATE), np.eye(1, RATE, 9000)[0], NOISE[:10], NOISE * 1e-20, 8 * np.sign(notes(40))],
    ids=["silence", "offset", "click", "tiny", "faint", "loud"],
)
def test_any_clip_has_finite_features(samples):
    assert all(np.isfinite(vector).all() and vector.dtype == np.float32 for vector in extract(samples))


def test_only_the_level_depends_on_the_level():
    music = notes(60, 64, 67) * (TIME % 0.5 < 0.3) + NOISE / 10
    changed = ~np.isclose(descriptors(music), descriptors(music / 4), rtol=0.02, atol=0.02)
    assert np.array(descriptor_names())[changed].tolist() == ["timbre.level.0"]


@pytest.mark.parametrize("tempo", [90, 120, 150])
def test_a_beat_has_its_tempo_and_a_clearer_pulse_than_noise(tempo):
    beat = NOISE * np.exp(-30 * (TIME % (60 / tempo)))
    assert named(beat, "rhythm.tempo")[0] == pytest.approx(tempo, rel=0.03)
    assert named(beat, "rhythm.pulse_clarity")[0] > 2 * named(NOISE, "rhythm.pulse_clarity")[0]


@pytest.mark.parametrize("tonic", [60, 65])
def test_major_and_minor_are_told_apart_in_any_key(tonic):
    major, minor = (named(notes(tonic, tonic + third, tonic + 7), "tonality.key.2")[0] for third in (4, 3))
    assert major > 0 > minor


def test_vibrato_glides_and_a_steady_note_does_not():
    steady, sung = (
        sum(np.sin(2 * np.pi * 330 * n * (TIME + depth * np.sin(2 * np.pi * 5 * TIME))) / n for n in range(1, 9))
        for depth in (0, 0.0005)
    )
    assert named(sung, "timbre.partial_glide").sum() > 3 * named(steady, "timbre.partial_glide").sum()


def test_samples_that_are_not_mono_or_not_numbers_are_refused():
    with pytest.raises(ValueError, match="mono"):
        extract(np.zeros((2, RATE)))
    with pytest.raises(ValueError, match="NaN"):
        extract(np.full(RATE, np.nan))
