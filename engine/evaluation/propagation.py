"""Sordo's experiments (2007, chapter 4): hide some clips' labels, propagate, and compare with what was hidden."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from earmark.engine import sordo
from earmark.engine.arrays import Floats, Indices, Mask, sample_rows
from earmark.engine.evaluation.collection import (
    SMALL_COLLECTION,
    Collection,
    Progress,
    TooLittleData,
    annotated_share,
)
from earmark.engine.evaluation.proposers import METHODS, Proposers
from earmark.engine.evaluation.report import Chart, Report, Row, Table, averaged
from earmark.engine.metrics import propagation as metrics
from earmark.engine.metrics.tagging import mean, retrieval
from earmark.engine.vocabulary import is_audible

SHARES = (0.1, 0.2, 0.4, 0.5)
_CLASS_SHARES = (0.7, 0.5, 0.3)
_SCHEDULE_SHARE = 0.48
_SCORED_CLIPS = 10_000
_CLASSES, _CLASS_CLIPS = 4, 5


class _Plan(NamedTuple):
    methods: Sequence[str]
    seeds: range
    step: Callable[[], None]


def evaluate_propagation(
    collection: Collection,
    *,
    methods: Sequence[str] = METHODS,
    shares: Sequence[float] = SHARES,
    classes: Sequence[str] = (),
    draws: int | None = None,
    seed: int = 0,
    progress: Progress | None = None,
) -> Report:
    """Sordo's tables 4.1 to 4.9. `classes` exclude each other, as his moods do; by default such tags are sought."""
    audible = np.flatnonzero(
        list(map(is_audible, collection.tags)) if collection.audible is None else collection.audible
    )
    clips = collection.part(np.ones(len(collection.labels), bool), audible).tagged()
    clips.require_enough()
    chosen = _named(clips, classes) if classes else _exclusive_tags(clips.labels)
    draws = draws or (3 if len(clips.labels) <= SMALL_COLLECTION else 1)
    searches = (4 if "sordo" in methods else 2) + draws * ("sordo-hybrid" in methods)
    trainings = (2 + draws * (2 * len(shares) + 1)) * ("default" in methods)
    steps = iter(range(total := searches + trainings + 1))  # and one for the classes

    def step() -> None:
        if progress:
            progress(next(steps), total)

    plan, proposers = _Plan(methods, range(seed, seed + draws), step), Proposers(clips, step=step)
    experiments: list[Callable[[], Iterator[Table]]] = [
        partial(_fully_annotated, proposers, plan),
        partial(_partly_annotated, proposers, plan, shares),
        partial(_one_class_each, clips, chosen, plan),
        partial(_schedules, proposers, plan),
        partial(_expanding, proposers, plan),
    ]
    method = f"Annotated clips are drawn at random; means over {draws} draw{'s' * (draws > 1)}."
    if len(clips.labels) > _SCORED_CLIPS:
        method += f" Tables 4.1 to 4.3 score a sample of {_SCORED_CLIPS:,} clips."
    if left_out := len(collection.tags) - len(audible):
        method += f" Tags that audio cannot carry are left out ({left_out})."
    tables = [table for experiment in experiments for table in experiment()]
    return Report("Propagation, after Sordo (2007)", method, clips.sizes(), tables)


def _fully_annotated(proposers: Proposers, plan: _Plan) -> Iterator[Table]:
    labels = proposers.clips.labels
    scored = sample_rows(len(labels), _SCORED_CLIPS)
    rows: list[Row] = [
        {"method": name, "filter": constraint, **metrics.score_proposals(labels[scored], weights)._asdict()}
        for name, constraint, weights in proposers.each_left_out(plan.methods, scored)
    ]
    note = "The number after a method is its neighbours. A filter keeps the clip's own artist or album out of reach."
    yield Table("fully_annotated", "All other clips annotated (table 4.1)", rows, note)


def _partly_annotated(proposers: Proposers, plan: _Plan, shares: Sequence[float]) -> Iterator[Table]:
    labels = proposers.clips.labels
    scores: list[Row] = []
    covered: list[Row] = []
    for share in shares:
        for seed in plan.seeds:
            known = annotated_share(len(labels), share, seed)
            hidden = np.flatnonzero(~known)
            scored = hidden[sample_rows(len(hidden), _SCORED_CLIPS)]
            for name, weights in proposers.each(plan.methods, known, scored):
                row: Row = {"annotated": share, "method": name}
                scores.append(row | metrics.score_proposals(labels[scored], weights)._asdict())
                gains = {
                    f"recall_over_{least}": metrics.coverage(labels[scored], weights, least) * len(hidden) / len(labels)
                    for least in (0.8, 0.6, 0.4)
                }
                covered.append(row | gains)
    by = ("annotated", "method")
    yield Table(
        "partly_annotated",
        "Part of the clips annotated (table 4.2)",
        averaged(scores, by),
        "default knows who each clip's artist is; default-audio, like Sordo's method, does not.",
        Chart("lines", "annotated", "f2", ("method",)),
    )
    yield Table("coverage", "Share of the collection newly annotated, by recall (table 4.3)", averaged(covered, by))


def _named(clips: Collection, names: Sequence[str]) -> list[int]:
    if unknown := [name for name in names if name not in clips.tags]:
        raise TooLittleData(f"No clip with features has the label {unknown[0]!r}, or audio cannot carry it.")
    chosen = [clips.tags.index(name) for name in dict.fromkeys(names)]
    if len(chosen) < 2 or np.count_nonzero(clips.labels[:, chosen].sum(axis=1) == 1) < _CLASS_CLIPS:
        raise TooLittleData(f"Name two classes or more, with at least {_CLASS_CLIPS} clips that have exactly one.")
    return chosen


def _exclusive_tags(labels: Mask) -> list[int]:
    """Up to four common tags that seldom meet on a clip. The columns are in order of frequency."""
    common = labels[:, :100].astype(np.float32)
    together = common.T @ common
    counts = together.diagonal()
    apart = (together <= 0.2 * np.minimum.outer(counts, counts)) & (counts >= _CLASS_CLIPS)
    best: list[int] = []
    for first in np.flatnonzero(counts >= _CLASS_CLIPS).tolist():
        chosen = [first]
        while len(chosen) < _CLASSES and (others := np.flatnonzero(apart[chosen].all(axis=0))).size:
            chosen.append(int(others[0]))
        if len(chosen) > max(len(best), 1):
            best = chosen
    return sorted(best)


def _one_class_each(collection: Collection, chosen: list[int], plan: _Plan) -> Iterator[Table]:
    """The mood experiment of section 4.1.2, on the clips that have exactly one of the chosen tags."""
    plan.step()
    title = "Clips with exactly one of these tags (table 4.4)"
    if not chosen:
        yield Table(
            "classes", title, [], "No common tags exclude each other, so tables 4.4 to 4.7 need classes to be named."
        )
        return
    clips = collection.part(collection.labels[:, chosen].sum(axis=1) == 1, np.array(chosen))
    proposers, classes = Proposers(clips, sizes=(10,)), clips.labels.argmax(axis=1)
    counts = clips.labels.sum(axis=0).tolist()
    yield Table("classes", title, [{"tag": tag, "clips": count} for tag, count in zip(clips.tags, counts, strict=True)])
    firsts: list[Row] = []
    for name, _, weights in proposers.each_left_out(plan.methods, np.arange(len(classes)), filtered=False):
        if name.startswith(("sordo-", "default")):
            yield _confusion(name, clips.tags, classes, weights)
        firsts += _precisions_at_1(name, clips.tags, classes, weights)
    yield Table("precision_at_1", "The best proposal, all other clips annotated (table 4.6)", firsts)

    partly: list[Row] = []
    for share in _CLASS_SHARES:
        for seed in plan.seeds:
            known = annotated_share(len(classes), share, seed)
            for name, weights in proposers.each(plan.methods, known, np.flatnonzero(~known)):
                right = metrics.precision_at_1(classes[~known], weights)
                after = float(known.sum() + right.sum()) / len(classes)
                partly.append({"annotated": share, "method": name, "p_at_1": mean(right), "correct_afterwards": after})
    title = "The best proposal, part of the clips annotated (table 4.7)"
    yield Table("partly_annotated_classes", title, averaged(partly, ("annotated", "method")))


def _confusion(name: str, tags: Sequence[str], classes: Indices, weights: Floats) -> Table:
    rows: list[Row] = [
        {"(true tag)": tag, **dict(zip([*tags, "(none)"], counts, strict=True))}
        for tag, counts in zip(tags, metrics.confusion(classes, weights).tolist(), strict=True)
    ]
    key = f"confusion_{name.split('-')[0]}"
    return Table(key, f"True tags against best proposals, {name} (table 4.5)", rows, chart=Chart("matrix"))


def _precisions_at_1(name: str, tags: Sequence[str], classes: Indices, weights: Floats) -> list[Row]:
    plain, weighted = metrics.precision_at_1(classes, weights), metrics.weighted_precision_at_1(classes, weights)
    rows: list[Row] = [
        {"method": name, "tag": tag, "p_at_1": mean(plain[classes == at]), "wp_at_1": mean(weighted[classes == at])}
        for at, tag in enumerate(tags)
    ]
    return rows + averaged([row | {"tag": "(mean)"} for row in rows], ("method", "tag"))


def _schedules(proposers: Proposers, plan: _Plan) -> Iterator[Table]:
    """Section 4.2, from the share of annotated clips that Sordo had, in one draw."""
    clips = proposers.clips
    manual = clips.labels & annotated_share(len(clips.labels), _SCHEDULE_SHARE, plan.seeds[0])[:, None]
    for constraint, key, which in (
        ("none", "schedule", "(table 4.8)"),
        ("artist", "schedule_by_artist", "with the artist filter (table 4.9)"),
    ):
        neighbours = proposers.neighbours(constraint)[:, :10]
        weights, step = sordo.density_schedule(neighbours, manual)
        rows: list[Row] = []
        for iteration, density in enumerate(sordo.DENSITIES, 1):
            reached = step == iteration
            _, precision, recall, _ = retrieval(clips.labels[reached], weights[reached] > 0, "clip")
            rows.append(
                {
                    "iteration": iteration,
                    "density": density,
                    "clips": int(reached.sum()),
                    "precision": precision,
                    "recall": recall,
                }
            )
        start = manual.any(axis=1).mean()
        note = f"The annotated share grew from {start:.0%} to {start + np.mean(step > 0):.0%}."
        yield Table(key, f"The density schedule {which}", rows, note)
        if constraint == "none":
            spread = _spread(clips.tags, manual, weights > 0, neighbours)
    yield Table(
        "nn_precision",
        "Each tag's spread under the schedule (equation 4.6, figure 4.3)",
        spread,
        chart=Chart("points", "propagated", "nn_precision"),
        brief=10,
    )


def _expanding(proposers: Proposers, plan: _Plan) -> Iterator[Table]:
    """Section 3.1.2, which the thesis does not measure. Only here has a clip tags for a hybrid similarity."""
    labels = proposers.clips.labels
    several = np.flatnonzero(labels.sum(axis=1) > 1)
    rows: list[Row] = []
    for seed in plan.seeds if several.size else ():
        scored = several[sample_rows(len(several), min(len(labels) // 5, _SCORED_CLIPS), seed)]
        truth = labels[scored]
        places = np.argsort(np.argsort(np.random.default_rng(seed).random(truth.shape) - truth))
        shown = places < truth.sum(axis=1, keepdims=True) // 2
        for name, weights in proposers.each_expanding(plan.methods, shown, scored):
            rows.append({"method": name, **metrics.score_proposals(truth & ~shown, weights)._asdict()})
    note = "A fifth of the clips lose half their tags, and are scored on those." if rows else "No clip has two tags."
    yield Table("expanding", "Expanding clips that already have tags", averaged(rows, ("method",)), note)


def _spread(tags: Sequence[str], manual: Mask, propagated: Mask, neighbours: Indices) -> list[Row]:
    precisions = metrics.nn_precision(propagated, sordo.frequencies(neighbours, manual | propagated))
    columns = zip(tags, manual.sum(axis=0).tolist(), propagated.sum(axis=0).tolist(), precisions, strict=True)
    return [{"tag": tag, "manual": had, "propagated": got, "nn_precision": value} for tag, had, got, value in columns]
