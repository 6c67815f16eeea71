"""The same work as the engine's, written the usual way with librosa and scikit-learn."""

from pathlib import Path

import librosa
import numpy as np
from sklearn.calibration import CalibratedClassifierCV
from sklearn.neighbors import NearestNeighbors
from sklearn.svm import SVC, LinearSVC

from earmark.engine.features.ness import summarise


def ness_features(path: Path, seconds: float) -> np.ndarray:
    """One spectrogram serves all of librosa's calls, and the texture window is the engine's own."""
    samples, _ = librosa.load(path, duration=seconds)
    spectrum = np.abs(librosa.stft(samples, n_fft=512, hop_length=512, center=False))
    unit = librosa.util.normalize(spectrum, norm=2)
    mel = librosa.feature.melspectrogram(S=spectrum**2, n_mels=40)
    frames = [
        librosa.feature.spectral_centroid(S=spectrum),
        librosa.feature.spectral_rolloff(S=spectrum),
        np.linalg.norm(np.diff(unit, prepend=unit[:, :1]), axis=0),
        librosa.feature.mfcc(S=librosa.power_to_db(mel), n_mfcc=13),
    ]
    return summarise(np.vstack(frames).T)


def descriptors(path: Path, seconds: float) -> np.ndarray:
    """Timbre, rhythm and tonality. The slow calls (constant-Q chroma, beat tracking, HPSS) are left out."""
    samples, _ = librosa.load(path, duration=seconds)
    mfcc, chroma = librosa.feature.mfcc(y=samples), librosa.feature.chroma_stft(y=samples)
    onsets = librosa.onset.onset_strength(y=samples)
    frames = [
        mfcc,
        librosa.feature.delta(mfcc),
        librosa.feature.spectral_centroid(y=samples),
        librosa.feature.spectral_bandwidth(y=samples),
        librosa.feature.spectral_rolloff(y=samples),
        librosa.feature.spectral_flatness(y=samples),
        librosa.feature.spectral_contrast(y=samples),
        librosa.feature.zero_crossing_rate(y=samples),
        librosa.feature.rms(y=samples),
        chroma,
        librosa.feature.tonnetz(chroma=chroma),
        onsets,
    ]
    stacked = np.vstack(frames)
    return np.concatenate([stacked.mean(axis=1), stacked.std(axis=1), librosa.feature.tempo(onset_envelope=onsets)])


def liblinear_stages(inputs: list[np.ndarray], labels: np.ndarray) -> None:
    """Train each tag on each stage's inputs. Platt's sigmoids are not charged to this peer."""
    for features in inputs:
        for column in labels.T:
            LinearSVC().fit(features, column)


def libsvm_stages(inputs: list[np.ndarray], labels: np.ndarray) -> None:
    """As Ness ran it: with probabilities, which libSVM gets by 5-fold cross-validation."""
    for features in inputs:
        for column in labels.T:
            CalibratedClassifierCV(SVC(kernel="linear"), ensemble=False).fit(features, column)


def exact_neighbours(vectors: np.ndarray, rows: np.ndarray, k: int) -> np.ndarray:
    return NearestNeighbors(n_neighbors=k + 1).fit(vectors).kneighbors(vectors[rows], return_distance=False)[:, 1:]
