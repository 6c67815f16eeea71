"""Ness's experiment (2009, section 4): cross-validation by artist, with thresholds from each tag's frequency."""

from collections.abc import Callable, Sequence

import numpy as np

from earmark.engine.arrays import Floats, Mask
from earmark.engine.evaluation.collection import SMALL_COLLECTION, Collection, Progress, artist_folds
from earmark.engine.evaluation.report import Chart, Report, Row, Table, averaged
from earmark.engine.metrics import tagging as metrics
from earmark.engine.ness import NessTagger
from earmark.engine.sordo_tagger import SordoTagger
from earmark.engine.tagger import Tagger

BASELINE = "most-common"
METHODS: dict[str, Callable[[Collection], Tagger | NessTagger | SordoTagger]] = {
    "sordo": lambda clips: SordoTagger(blocks=clips.blocks),
    "ness-audio": lambda clips: NessTagger(stacked=False),
    "ness": lambda clips: NessTagger(),
    "default": lambda clips: Tagger(blocks=clips.blocks),
}
USUAL_METHODS = ("ness-audio", "ness", "default")
TOP_TAGS = (20, 30, 40, 50, 100)
VOCABULARY = 200
"""Ness's vocabularies had 174 and 188 tags. His second stage costs clips times the cube of the tags."""
_SCOPES: dict[metrics.Scope, str] = {"tag": "per_tag", "clip": "per_clip", "global": "global"}


def evaluate_tagger(
    collection: Collection,
    *,
    methods: Sequence[str] = USUAL_METHODS,
    tags: int = VOCABULARY,
    top: Sequence[int] = TOP_TAGS,
    folds: int = 2,
    shuffles: int | None = None,
    seed: int = 0,
    progress: Progress | None = None,
) -> Report:
    """Ness's tables 1 to 4 on the commonest `tags`. Every method is trained anew for each smaller number in `top`."""
    clips = collection.tagged()
    clips.require_enough()
    labelled_tags = len(clips.tags)
    clips = clips.part(np.ones(len(clips.labels), bool), np.arange(min(tags, labelled_tags)))
    shuffles = shuffles or (5 if len(clips.labels) <= SMALL_COLLECTION else 1)
    sizes = [*sorted({size for size in top if size < len(clips.tags)}), len(clips.tags)]
    tests = list(artist_folds(clips.artists, folds, shuffles, seed))
    runs = [(name, size, test) for name in dict.fromkeys([BASELINE, *methods]) for size in sizes for test in tests]
    rows: dict[str, list[Row]] = {key: [] for key in (*_SCOPES.values(), "top_tags", "tags")}
    bins: dict[str, np.ndarray] = {}
    for done, (name, size, test) in enumerate(runs):
        if progress:
            progress(done, len(runs))
        truth = clips.labels[test, :size]
        affinities, predicted = _predict(name, clips, size, test)
        rows["top_tags"].append({"method": name, "tags": size, **_measures(truth, affinities, predicted, "tag")})
        if size < len(clips.tags):
            continue
        for scope, key in _SCOPES.items():
            rows[key].append({"method": name, **_measures(truth, affinities, predicted, scope)})
        rows["tags"] += _each_tag(name, clips, truth, affinities, predicted)
        said, found, counts = metrics.reliability(truth, affinities)
        totals = bins.setdefault(name, np.zeros((10, 3)))
        np.add.at(
            totals, np.minimum(said * 10, 9).astype(int), np.column_stack([said * counts, found * counts, counts])
        )
    method = (
        f"Means over {folds} folds by artist and {shuffles} shuffle{'s' * (shuffles > 1)}. "
        "Each tag goes to the share of test clips that had it in training."
    )
    if len(clips.tags) < labelled_tags:
        method += f" Only the {len(clips.tags):,} commonest tags take part."
    if clips.ness_features is not None:
        method += " Ness's methods use his 64 features."
    return Report("Tagging, after Ness et al. (2009)", method, clips.sizes(), _tables(rows, bins))


def _predict(name: str, clips: Collection, size: int, test: Mask) -> tuple[Floats, Mask]:
    training = clips.labels[~test, :size]
    shares = training.mean(axis=0)
    if name == BASELINE:
        shape = (int(test.sum()), size)
        return np.broadcast_to(shares.astype(np.float32), shape), np.broadcast_to(metrics.most_common(training), shape)
    model = METHODS[name](clips)
    features = clips.features
    if isinstance(model, NessTagger) and clips.ness_features is not None:
        features = clips.ness_features
    affinities = model.fit(features[~test], training, clips.artists[~test]).predict_proba(features[test])
    return affinities, metrics.top_share(affinities, shares)


def _measures(truth: Mask, affinities: Floats, predicted: Mask, scope: metrics.Scope) -> Row:
    row: Row = {**metrics.retrieval(truth, predicted, scope)._asdict()}
    row["roc_auc"] = metrics.roc_auc(truth, affinities, scope)
    if scope == "tag":
        row["map"] = metrics.mean(metrics.average_precisions(truth, affinities))
    elif scope == "global":
        row["calibration_error"] = metrics.calibration_error(truth, affinities)
    return row


def _each_tag(name: str, clips: Collection, truth: Mask, affinities: Floats, predicted: Mask) -> list[Row]:
    if name == BASELINE:
        return []
    f = np.where(truth.any(axis=0), metrics.precision_recall_f(truth, predicted)[2], np.nan)
    areas, precisions = metrics.roc_aucs(truth, affinities), metrics.average_precisions(truth, affinities)
    return [
        {"method": name, "tag": tag, "clips": int(count), "f": score, "roc_auc": area, "average_precision": precision}
        for tag, count, score, area, precision in zip(
            clips.tags, clips.labels.sum(axis=0), f, areas, precisions, strict=True
        )
    ]


def _tables(rows: dict[str, list[Row]], bins: dict[str, np.ndarray]) -> list[Table]:
    by = ("method",)
    curves: list[Row] = [
        {"method": name, "probability": said / count, "share_true": found / count, "pairs": int(count)}
        for name, totals in bins.items()
        for said, found, count in totals
        if count and name != BASELINE
    ]
    return [
        Table(
            "per_tag",
            "Means over tags (table 1)",
            averaged(rows["per_tag"], by),
            chart=Chart("bars", "method", "roc_auc"),
        ),
        Table("per_clip", "Means over clips (table 1)", averaged(rows["per_clip"], by)),
        Table("global", "Over all pairs of clip and tag (table 2)", averaged(rows["global"], by)),
        Table(
            "top_tags",
            "Means over the commonest tags, trained on those alone (tables 3 and 4)",
            averaged(rows["top_tags"], ("method", "tags")),
            chart=Chart("lines", "tags", "f", by),
        ),
        Table(
            "reliability",
            "How often a probability came true",
            curves,
            note="Pairs are counted over all folds and shuffles.",
            chart=Chart("reliability", "probability", "share_true", by),
            brief=0,
        ),
        Table(
            "tags",
            "Each tag",
            averaged(rows["tags"], ("method", "tag", "clips")),
            chart=Chart("points", "clips", "roc_auc", by),
            brief=0,
        ),
    ]
