"""The loop's quality and speed beside its baselines and crowd-kit. Exits non-zero if a floor is missed.

    python benchmarks/loop.py [--full] [--cpu] [listens] [cheats] [emotions] [consensus] [freshness]

All players are simulated. `--full` uses five seeds for the parts and the cheats too, and adds 258,000 clips.
"""

import sys
import tempfile
import warnings
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from random import Random

import numpy as np
import pandas as pd
from engine_data import DATA, read_rows, real_collection
from loop_campaign import add_play, busy_campaign
from scoreboard import Line, Options, run, timed

from earmark.engine import decode, descriptors
from earmark.engine.consensus import Source, Words, fit_consensus
from earmark.engine.forecast import Rates, expected
from earmark.game.dealing import Dealer
from earmark.game.deck import Listener
from earmark.server.jobs.learning import labels, learn, model
from earmark.server.progress import unwatched
from earmark.server.simulator import study as studies
from earmark.server.simulator.campaign import Design, State
from earmark.server.simulator.players import CHEATS
from earmark.server.simulator.study import Curve, Study
from earmark.server.simulator.world import KnownTags, RealAnswers
from earmark.server.store import decks
from earmark.server.store.corpus import Corpus

VOTES = "Real votes | Majority | Dawid-Skene | One-coin Dawid-Skene | Earmark | Floor"
LISTENS = "Simulated, {} | Listens a clip for F1 {:.2f} | Saving | F1 at 1 | at 2 | at 3 | Floor"
CHEATING = "Simulated, 30% of players | Best estimate | Change | Labels' precision | Floor"
PLAN = "Simulated, listens a clip | Clips with a label | Planned | Labels a clip | Planned"
SPEED = "Speed | Peer | Earmark | Ratio | Floor"
SEEDS, TARGET = (0, 1, 2, 3, 4), 0.8


def consensus(options: Options) -> Iterator[Line]:
    from crowdkit.aggregation import DawidSkene, MajorityVote, OneCoinDawidSkene

    warnings.filterwarnings("ignore", module="crowdkit")
    for name in ("music", "duck", "dog"):
        votes, truth = (pd.read_csv(DATA / "votes" / name / file, dtype=str) for file in ("votes.csv", "truth.csv"))
        verdict = "answer" if "answer" in truth else "tag"
        table = pd.DataFrame({"task": votes.clip_id, "worker": votes.player, "label": votes[verdict]})
        found = [method().fit_predict(table) for method in (MajorityVote, DawidSkene, OneCoinDawidSkene)]
        *peers, ours = (np.mean(each[truth.clip_id].to_numpy() == truth[verdict]) for each in (*found, verdicts(table)))
        floor = max(peers) - 0.01
        yield Line(VOTES, (name, *(f"{score:.3f}" for score in (*peers, ours, floor))), ours >= floor)
    for count, kind in ((2, "yes or no"), (4, "one of four")):
        table = million_votes(count)
        peer = min(timed(options, DawidSkene(n_iter=20).fit_predict, table)[0] for _ in range(3))
        ours = min(timed(options, fit_numbered, table, count)[0] for _ in range(3))
        cells = (f"A million generated votes, {kind}", f"Dawid-Skene {peer:.1f} s", f"{ours:.2f} s")
        yield Line(SPEED, (*cells, f"{peer / ours:.0f}x", "10x"), peer >= 10 * ours)


def verdicts(table: pd.DataFrame) -> pd.Series:
    """Earmark's consensus, from and to the tables that crowd-kit uses."""
    (clip, clips), (option, names), (player, _) = (pd.factorize(table[key]) for key in ("task", "label", "worker"))
    if len(names) == 2:
        yes = names.get_loc("yes")
        odds = fit_consensus(Words(clip, 0, player, np.where(option == yes, 1, -1))).log_odds
        return pd.Series(names[np.where(odds > 0, yes, 1 - yes)], clips)
    odds = fit_consensus(Words(clip, option, player, 1, Source.CHOICE)).log_odds
    return pd.Series(names[odds.reshape(len(clips), -1).argmax(axis=1)], clips)


def fit_numbered(table: pd.DataFrame, options: int) -> None:
    """For a table whose clips, players and options are numbers already, as a campaign's are."""
    clip, player, said = (table[key].to_numpy() for key in ("task", "worker", "label"))
    fit_consensus(Words(clip, 0, player, 2 * said - 1) if options == 2 else Words(clip, said, player, 1, Source.CHOICE))


def million_votes(options: int) -> pd.DataFrame:
    """Ten on each of 100,000 clips, by 1,000 people who are from 55% to 95% right."""
    random, count = np.random.default_rng(0), 1_000_000
    clips, players = random.permutation(np.arange(count) // 10), random.integers(1000, size=count)
    wrong = random.random(count) > random.uniform(0.55, 0.95, 1000)[players]
    said = random.integers(options, size=count // 10)[clips] + wrong * random.integers(1, options, size=count)
    return pd.DataFrame({"task": clips, "worker": players, "label": said % options})


def corpus_of(features: np.ndarray, artists: list[str]) -> Corpus:
    return Corpus(np.arange(len(features)), [], artists, features, (), (features.shape[1],))


@cache
def majorminer() -> Study:
    collection = real_collection("majorminer")
    world = KnownTags(collection.labels)
    return Study(corpus_of(collection.features, list(map(str, collection.artists))), lambda _: world, 3.5, seeds=SEEDS)


def savings(name: str, curves: dict[str, Curve], floor: float | None) -> Iterator[Line]:
    target = studies.reachable(curves, TARGET)
    for method, curve in curves.items():
        needed, saving = studies.listens_to(curve, target), studies.saving(curves, method, target)
        reached = (f"over {curve[-1][0]:g}", "") if np.isnan(needed) else (f"{needed:.2f}", f"{saving:.2f}x")
        scores = (f"{dict(curve)[listens]:.3f}" for listens in (1, 2, 3))
        least = floor if method == studies.ESTIMATE else None
        cells = (method, *reached, *scores, f"{least:g}x" if least else "")
        yield Line(LISTENS.format(name, target), cells, not least or saving >= least)


def listens(options: Options) -> Iterator[Line]:
    study = replace(majorminer(), listens=7) if options.full else majorminer()
    parts = replace(majorminer(), seeds=SEEDS if options.full else SEEDS[:1]).parts()
    yield from savings("majorminer", study.baselines() | parts | study.earmark(), 2)
    for _, state in study.states(Design(), 0) if options.full else ():
        if (each := round(state.listens / len(study.corpus.ids), 2)) in (1, 2, 3, 5, 7):
            found, planned = state.labels().sum(axis=1), expected(each, Rates())
            shares = (f"{share:.0%}" for share in (np.mean(found > 0), planned.covered))
            yield Line(PLAN, (f"{each:g}", *shares, f"{found.mean():.2f}", f"{planned.labels:.2f}"))


def cheats(options: Options) -> Iterator[Line]:
    """Each campaign has 70 honest players, who give 2.5 listens a clip."""

    def final(study: Study) -> np.ndarray:
        ends = [list(study.states(Design(), seed))[-1] for seed in (SEEDS if options.full else SEEDS[:1])]
        scores = [(studies.f1(w.truth, State.best_estimate(s)), w.truth[s.labels()].mean()) for w, s in ends]
        return np.mean(scores, axis=0)

    honest, precision = final(replace(majorminer(), players=70, listens=2.5))
    yield Line(CHEATING, ("The honest listens alone", f"{honest:.3f}", "", f"{precision:.3f}", ""))
    for cheat in CHEATS:
        score, precision = final(replace(majorminer(), listens=2.5 / 0.7, cheat=cheat))
        cells = (cheat, f"{score:.3f}", f"{score - honest:+.3f}", f"{precision:.3f}", "-0.050")
        yield Line(CHEATING, cells, honest - score < 0.05)


def emotions(_options: Options) -> Iterator[Line]:
    clips, answers = (read_rows(DATA / "emotify" / file)[1:] for file in ("clips.csv", "emotion_answers.csv"))
    features = np.array([descriptors(decode(DATA / "emotify" / path)) for _, path, *_ in clips])
    row_of = {clip: row for row, (clip, *_) in enumerate(clips)}
    about, ticks = np.array([row_of[row[0]] for row in answers]), np.array([row[1:] for row in answers]) == "1"
    corpus = corpus_of(features, [artist for _, _, artist, *_ in clips])
    study = Study(
        corpus, lambda seed: RealAnswers(about, ticks, len(clips), np.random.default_rng(seed)), 8, seeds=SEEDS
    )
    yield from savings("emotify's real answers", study.baselines() | study.earmark(), None)


def freshness(options: Options) -> Iterator[Line]:
    """Through the real jobs, on SQLite."""
    for clips, rounds in [(5000, 7500), (258_000, 130_000)][: 1 + options.full]:
        with tempfile.TemporaryDirectory() as folder:
            campaign, truth = busy_campaign(Path(folder), clips, rounds)
            size, small = f"{clips:,} clips, {2 * rounds:,} listens", clips <= 5000
            yield Line(SPEED, (f"First `learn`, {size}", "", f"{timed(options, learn, campaign)[0]:.1f} s", "", ""))
            add_play(campaign, truth, rounds, 20)
            for name, job, floor in (("Fresh labels and deck", labels.run, 5), ("Fresh model", model.run, 60)):
                seconds = timed(options, job, campaign, unwatched)[0]
                cells = (f"{name}, {size}", "", f"{seconds:.1f} s", "", f"{floor} s" * small)
                yield Line(SPEED, cells, seconds < floor or not small)
            with campaign.db.read() as connection:
                dealer = Dealer(decks.load(connection), Random(0))
            campaign.close()
        seconds = timed(options, deal_games, dealer, 1000)[0]
        yield Line(SPEED, (f"One deal, {size}", "", f"{seconds / 6000 * 1e6:.0f} µs", "", ""))


def deal_games(dealer: Dealer, games: int) -> None:
    for game in range(games):
        listeners = [Listener(game % 100 + 1), Listener(game % 100 + 101)]
        for kind in ("describe", "describe", "verify") * 2:
            dealer.deal(kind, listeners)


if __name__ == "__main__":
    sys.exit(run(__doc__, listens, cheats, emotions, consensus, freshness))
