"""Quality against listens: Earmark's curves beside the baselines', averaged over seeds."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from earmark.engine.arrays import Floats
from earmark.engine.evaluation.report import Chart, Report, Row, Table
from earmark.engine.similarity import embed
from earmark.server.progress import Progress, unwatched
from earmark.server.simulator.baselines import sordo_loop, typed_tags
from earmark.server.simulator.campaign import Design, State, run_campaign
from earmark.server.simulator.players import Cheat, crowd
from earmark.server.simulator.world import World, f1
from earmark.server.store.corpus import Corpus

ESTIMATE, PEOPLE, LABELS = "Earmark: best estimate", "Earmark: people's evidence alone", "Earmark: labels"
BASELINES = "Two-player agreement", "All typed tags", "Sordo's loop"
RANDOM, WITH_MODEL, CHOSEN = "Random clips, consensus", "+ audio model", "+ chosen clips"
BASELINE_LISTENS = 12  # a clip; the baselines cost nothing to run, and are slow to arrive

Curve = list[tuple[float, float]]  # (listens a clip, F1)
_Judge = Callable[[State], np.ndarray]


@dataclass(frozen=True)
class Study:
    corpus: Corpus
    """Its ids are its row numbers."""
    world: Callable[[int], World]
    """A fresh one for a seed."""
    listens: float = 4
    """A clip, to which Earmark is run."""
    players: int = 100
    seeds: tuple[int, ...] = (0,)
    cheat: Cheat | None = None
    cheat_share: float = 0.3

    def earmark(self, progress: Progress = unwatched) -> dict[str, Curve]:
        judges = {ESTIMATE: State.best_estimate, PEOPLE: State.people_alone, LABELS: State.labels}
        return self._curves(Design(), judges, progress)

    def parts(self, progress: Progress = unwatched) -> dict[str, Curve]:
        """The steps from random dealing to the whole loop, which adds verification rounds to the last."""
        judges = {RANDOM: State.people_alone, WITH_MODEL: State.best_estimate}
        dealt_at_random = replace(self, listens=max(self.listens, 5))._curves(Design(False, 0), judges, progress)
        return dealt_at_random | self._curves(Design(True, 0), {CHOSEN: State.best_estimate}, progress)

    def baselines(self) -> dict[str, Curve]:
        """With honest players only."""
        steps = _steps(max(self.listens, BASELINE_LISTENS))
        stops, embedding = self._stops(steps), embed(self.corpus.features, self.corpus.blocks)
        scores = np.mean([self._baseline_scores(embedding, stops, seed) for seed in self.seeds], axis=0)
        return {name: list(zip(steps, row.tolist(), strict=True)) for name, row in zip(BASELINES, scores, strict=True)}

    def states(self, design: Design, seed: int) -> Iterator[tuple[World, State]]:
        world, players = self.world(seed), crowd(self.players, self.cheat, self.cheat_share)
        for state in run_campaign(world, self.corpus, players, design, self._stops(_steps(self.listens)), seed):
            yield world, state

    def _baseline_scores(self, embedding: Floats, stops: list[int], seed: int) -> list[list[float]]:
        agreed, typed = map(list, zip(*typed_tags(self.world(seed), stops, seed), strict=True))
        return [agreed, typed, list(sordo_loop(self.world(seed), embedding, stops, seed))]

    def _curves(self, design: Design, judges: Mapping[str, _Judge], progress: Progress) -> dict[str, Curve]:
        steps = _steps(self.listens)
        scores: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(len(steps)))
        for run, seed in enumerate(self.seeds):
            for step, (world, state) in enumerate(self.states(design, seed)):
                for name, judge in judges.items():
                    scores[name][step] += f1(world.truth, judge(state)) / len(self.seeds)
                progress(run * len(steps) + step + 1, len(self.seeds) * len(steps))
        return {name: list(zip(steps, row.tolist(), strict=True)) for name, row in scores.items()}

    def _stops(self, steps: list[float]) -> list[int]:
        return [round(step * len(self.corpus.ids)) for step in steps]


def _steps(last: float) -> list[float]:
    """The listens a clip at which the model is trained and quality is measured."""
    usual = (0.1, 0.25, *np.arange(0.5, 4, 0.5).tolist(), *range(4, int(last) + 1))
    return [*(float(step) for step in usual if step < last), float(last)]


def listens_to(curve: Curve, target: float) -> float:
    """Where the curve first reaches the target, between its points; NaN if it never does."""
    for (before, low), (after, high) in pairwise([(0.0, 0.0), *curve]):
        if high >= target:
            return before + (after - before) * (target - low) / (high - low)
    return np.nan


def _score_at(curve: Curve, listens: float) -> float:
    return float(np.interp(listens, [at for at, _ in curve], [score for _, score in curve]))


def reachable(curves: dict[str, Curve], target: float) -> float:
    """The target, or if no baseline gets there, the highest hundredth that one does."""
    peak = max(score for name in BASELINES for _, score in curves[name])
    return target if peak >= target else max(int(peak * 100), 1) / 100


def saving(curves: dict[str, Curve], name: str, target: float) -> float:
    """How many times fewer listens than the best baseline."""
    needed = [listens for baseline in BASELINES if not np.isnan(listens := listens_to(curves[baseline], target))]
    return min(needed, default=np.nan) / listens_to(curves[name], target)


def report(study: Study, curves: dict[str, Curve], target: float, method: str) -> Report:
    level = reachable(curves, target)
    needed: list[Row] = [
        {
            "method": name,
            "listens_a_clip": listens_to(curve, level),
            "saving": saving(curves, name, level),
            "f1": _score_at(curve, study.listens),
        }
        for name, curve in curves.items()
    ]
    note = f"The saving is against the best baseline. F1 is at {study.listens:g} listens a clip. A dash: not reached."
    if level != target:
        note += f" No baseline gets to {target:.2f}, so the target is lowered."
    points: list[Row] = [
        {"method": name, "listens_a_clip": listens, "f1": score}
        for name, curve in curves.items()
        for listens, score in curve
    ]
    chart = Chart("lines", "listens_a_clip", "f1", ("method",))
    tables = [
        Table("needed", f"Listens needed for F1 {level:.2f} (simulated)", needed, note),
        Table("curves", "Quality against listens (simulated)", points, chart=chart, brief=0),
    ]
    sizes = {"clips": len(study.corpus.ids), "tags": study.world(0).truth.shape[1], "players": study.players}
    if len(study.seeds) > 1:
        sizes["seeds"] = len(study.seeds)
    return Report("A simulated campaign", method, sizes, tables)
