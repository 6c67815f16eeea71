"""The engine's accuracy and speed beside the papers' methods and its peers. Exits non-zero if a floor is missed.

    python benchmarks/engine.py [--full] [--cpu] [--threads N] [accuracy] [audio] [training] [propagation]

Slow peers are timed on a sample and scaled up; `--full` runs LinearSVC and the exact neighbours whole.
"""

import multiprocessing
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from typing import Any

import numpy as np
import psutil
from engine_data import DATA, magnatagatune, real_collection
from scoreboard import Line, Options, run, timed

from earmark import engine
from earmark.engine import sordo
from earmark.engine.arrays import sample_rows
from earmark.engine.evaluation.collection import annotated_share
from earmark.engine.evaluation.proposers import Proposers
from earmark.engine.evaluation.tagging import evaluate_tagger
from earmark.engine.metrics.propagation import score_proposals

ACCURACY = "Accuracy | Most common tags | Paper's method | Earmark | Floor"
SPEED = "Speed | Peer | Peer's time | Earmark | Ratio | Floor"
TRAINING_CLIPS, PROPAGATED_CLIPS, ANNOTATED = 21_642, 258_000, 0.48
MOST_GIGABYTES, LEAST_RECALL = 2, 0.95
collection = cache(real_collection)


def timed_alone(options: Options, work: Callable[..., Any], *arguments: Any) -> tuple[float, Any, float]:
    """In a new process, so that its peak memory, in gigabytes and with its inputs, is known too."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_watched, options, work, *arguments).result()


def _watched(options: Options, work: Callable[..., Any], *arguments: Any) -> tuple[float, Any, float]:
    # The system's own high-water mark would include the parent's, which a new process inherits.
    process, sizes, done = psutil.Process(), [], threading.Event()

    def watch() -> None:
        while not done.wait(0.02):
            sizes.append(process.memory_info().rss)

    threading.Thread(target=watch, daemon=True).start()
    seconds, result = timed(options, work, *arguments)
    done.set()
    return seconds, result, max(sizes) / 1e9


def speed(name: str, peer: str, theirs: float, ours: float, floor: float, extra: str = "", met: bool = True) -> Line:
    times = [
        f"{seconds * 1000:.0f} ms" if ours < 1 else f"{seconds:,.{int(seconds < 100)}f} s" for seconds in (theirs, ours)
    ]
    cells = (name, peer, times[0], times[1] + extra, f"{theirs / ours:,.1f}x", f"{floor:g}x" if floor else "")
    return Line(SPEED, cells, met and theirs / ours >= floor)


def accuracy(options: Options) -> Iterator[Line]:
    errors = []
    for name, floor in (("emotify", 0.74), ("majorminer", 0.815), ("cal500", 0.66)):
        report = evaluate_tagger(collection(name), methods=("ness", "default"), top=())
        cells = [f"{row['roc_auc']:.3f} / {row['map']:.3f} / {row['f']:.3f}" for row in report.table("per_tag")]
        met = float(report.table("per_tag")[-1]["roc_auc"]) >= floor
        yield Line(ACCURACY, (f"Per-tag ROC-AUC / mAP / F, {name}", *cells, str(floor)), met)
        errors.append([row["calibration_error"] for row in report.table("global")])
    worst = np.max(errors, axis=0)
    yield Line(
        ACCURACY, ("Calibration error, worst of the three", *(f"{e:.3f}" for e in worst), "0.03"), worst[-1] < 0.03
    )

    clips = collection("majorminer")
    proposers = Proposers(clips, sizes=(10,))
    for share, floor in ((0.1, 0.53), (0.2, 0), (0.4, 0.56)):
        draws = []
        for seed in range(5):
            known = annotated_share(len(clips.labels), share, seed)
            results = proposers.each(("sordo", "default"), known, np.flatnonzero(~known))
            draws.append([score_proposals(clips.labels[~known], weights).f2 for _, weights in results])
        baseline, paper, from_audio, with_artists = np.mean(draws, axis=0)
        cells = [f"{baseline:.3f}", f"{paper:.3f}", f"{from_audio:.3f} ({with_artists:.3f} with artists)"]
        yield Line(
            ACCURACY,
            (f"Propagation F2, majorminer, {share:.0%} annotated", *cells, str(floor or "")),
            from_audio >= floor,
        )


def audio(options: Options) -> Iterator[Line]:
    import engine_peers as peers

    files = sorted((DATA / "emotify" / "originals").glob("*.mp3"))
    for name, ours, theirs, floor in (
        ("Ness's 64 features", engine.ness_features, peers.ness_features, 1.8),
        ("the full descriptors", engine.descriptors, peers.descriptors, 3),
    ):
        rivals = (theirs, lambda path, seconds, ours=ours: ours(engine.decode(path, seconds=seconds)))
        # They take turns, so that a busy moment falls on both. The best of five hides librosa's compiling.
        rounds = [
            [timed(options, lambda rival=rival: [rival(file, 30) for file in files])[0] for rival in rivals]
            for _ in range(5)
        ]
        yield speed(f"30 s of MP3 to {name}", "librosa", *(np.min(rounds, axis=0) / len(files)), floor)


def fit(model: Any, *data: np.ndarray) -> None:
    model.fit(*data)


def training(options: Options) -> Iterator[Line]:
    import engine_peers as peers

    features, labels, groups = magnatagatune(TRAINING_CLIPS, collection("emotify").ness_features)
    linear, model = timed(options, engine.NessTagger().fit, features, labels)
    scaled = model.scaler_.transform(features)
    inputs = [scaled, model.stages_[0].affinities(scaled)]

    def peer(work: Callable[..., None], count: int) -> float:
        """Timed on `count` tags that are evenly spread from the rarest to the commonest."""
        tags = np.argsort(labels.sum(axis=0))[((np.arange(count) + 0.5) * 188 / count).astype(int)]
        return timed(options, work, inputs, labels[:, tags])[0] * 188 / count

    count = 188 if options.full else 32
    liblinear, name = peer(peers.liblinear_stages, count), f"LinearSVC, timed on {count} tags"
    yield speed("Ness's stacked SVM, 21,642 clips x 188 tags", name, liblinear, linear, 5)
    count = 16 if options.full else 4
    yield speed("The same", f"libSVM, timed on {count} tags", peer(peers.libsvm_stages, count), linear, 0)
    seconds, _, peak = timed_alone(options, fit, engine.Tagger(), features, labels, groups)
    yield speed(
        "The default tagger at that size", name, liblinear, seconds, 1, f", {peak:.1f} GB", peak < MOST_GIGABYTES
    )


def spread_as_sordo(features: np.ndarray, known: np.ndarray, labels: np.ndarray, groups: np.ndarray) -> np.ndarray:
    neighbours = sordo.similar_clips(engine.embed(features))
    sordo.density_schedule(neighbours, labels & known[:, None])
    return neighbours


def spread_by_default(features: np.ndarray, known: np.ndarray, labels: np.ndarray, groups: np.ndarray) -> np.ndarray:
    return engine.propagate(features, known, labels[known], groups).neighbours


def propagation(options: Options) -> Iterator[Line]:
    import engine_peers as peers

    features, labels, groups = magnatagatune(PROPAGATED_CLIPS, collection("emotify").ness_features)
    known = annotated_share(PROPAGATED_CLIPS, ANNOTATED, 0)
    embedding, rows = (
        engine.embed(features),
        sample_rows(PROPAGATED_CLIPS, PROPAGATED_CLIPS if options.full else 8000, 1),
    )
    seconds, truth = timed(options, peers.exact_neighbours, embedding, rows, 10)
    exact, name = seconds * PROPAGATED_CLIPS / len(rows), f"exact neighbours alone, timed on {len(rows):,} clips"
    # The default seeks neighbours among the labelled clips only, so its recall is against those.
    places = sample_rows(known.sum(), 2000, 1)
    labelled = np.flatnonzero(known)
    among_labelled = labelled[peers.exact_neighbours(embedding[known], places, 10)]
    for title, work, checked, wanted in (
        ("Sordo's propagation, 258,000 clips", spread_as_sordo, rows, truth),
        ("Default propagation at that size, with training", spread_by_default, labelled[places], among_labelled),
    ):
        seconds, found, peak = timed_alone(options, work, features, known, labels, groups)
        recall = (found[checked, :, None] == wanted[:, None, :]).any(axis=1).mean()
        met = peak < MOST_GIGABYTES and recall >= LEAST_RECALL
        yield speed(title, name, exact, seconds, 4, f", {peak:.1f} GB, recall {recall:.3f}", met)


if __name__ == "__main__":
    sys.exit(run(__doc__, accuracy, audio, training, propagation))
