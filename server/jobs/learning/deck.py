"""From a selection to the deck that the web process deals from, in memory."""

from collections import defaultdict

import numpy as np
from msgspec.structs import replace

from earmark.engine.arrays import Indices
from earmark.engine.consensus import Consensus, Listens
from earmark.engine.consensus.testimony import totals
from earmark.engine.selection import Questions, Selection
from earmark.game.deal import Question
from earmark.game.deck import Card, Deck, Quiz
from earmark.server.store.model import ORIGINS, Model

PROVEN_ANSWERS, PROVEN_ACCURACY = 12, 0.7
REPLAYED_PRECISION = 0.4  # nobody should have to play with a recording of junk
_WORDS, _SOUND, _DESCRIBERS, _KNOWN_ANSWERS = 12, 12, 20, 3  # on one card; the last of each kind
_RECENT_ROUNDS = 50_000


def clips_of(selection: Selection) -> list[int]:
    """Every clip that needs a card, those most worth describing first."""
    every = np.concatenate([selection.clips, selection.quizzes, selection.checks, selection.audits.clips])
    return list(dict.fromkeys(every.tolist()))


def trustworthy(consensus: Consensus) -> set[int]:
    players = consensus.players
    heard = consensus.voices.players[consensus.voices.players < len(players.typed)]
    heard = np.flatnonzero(np.bincount(heard))
    return set(heard[(players.precision[heard] >= REPLAYED_PRECISION) | (players.typed[heard] == 0)].tolist())


def build_deck(
    selection: Selection,
    plain: dict[int, Card],
    names: dict[int, str],
    consensus: Consensus,
    listens: Listens,
    prior: Model | None,
) -> Deck:
    """`plain` has a card for each of `clips_of(selection)`."""
    order = clips_of(selection)
    clips = np.sort(order)
    words, sounds = _words(clips, names, consensus, prior), _sounds(clips, prior)
    describers: dict[int, list[int]] = defaultdict(list)
    ours = np.isin(listens.clips, clips)
    for clip, player in zip(listens.clips[ours].tolist(), listens.players[ours].tolist(), strict=True):
        describers[clip].append(player)
    cards = {
        clip: replace(
            plain[clip],
            words=words[clip],
            sound=sounds.get(clip, ()),
            describers=tuple(describers[clip][-_DESCRIBERS:]),
        )
        for clip in order
    }
    writer = _QuizWriter(selection, names, consensus)
    players = consensus.players
    proven = (players.answers >= PROVEN_ANSWERS) & (
        np.minimum(players.sensitivity, players.specificity) >= PROVEN_ACCURACY
    )
    return Deck(
        cards,
        tuple(map(writer.quiz, selection.quizzes.tolist())),
        tuple(writer.quiz(clip, asked) for clip, asked in writer.asked(selection.audits, "audit")),
        tuple(map(writer.quiz, selection.checks.tolist())),
        frozenset(np.flatnonzero(proven).tolist()),
        _skills(listens),
    )


_Asked = tuple[Question, frozenset[int]]


class _QuizWriter:
    def __init__(self, selection: Selection, names: dict[int, str], consensus: Consensus) -> None:
        self._names, self._consensus = names, consensus
        self._urgent = set(selection.urgent.tolist())
        self._by_clip: dict[int, list[_Asked]] = defaultdict(list)
        quizzed = np.concatenate([selection.quizzes, selection.checks, selection.audits.clips])
        for clip, asked in self.asked(
            selection.questions.take(np.isin(selection.questions.clips, quizzed)), "uncertain"
        ):
            self._by_clip[clip].append(asked)
        for truth in (1, -1):
            pairs = np.flatnonzero(consensus.known == truth)
            pairs = pairs[np.isin(consensus.clips[pairs], quizzed)]
            clips = consensus.clips[pairs]
            pairs = pairs[np.arange(len(pairs)) - np.searchsorted(clips, clips) < _KNOWN_ANSWERS]
            for pair, barred in zip(pairs.tolist(), self._speakers(pairs), strict=True):
                question = Question(names[consensus.tags[pair]], "known", "", float(truth > 0), truth > 0)
                self._by_clip[int(consensus.clips[pair])].append((question, barred))

    def asked(self, questions: Questions, chosen: str) -> list[tuple[int, _Asked]]:
        columns = (questions.clips, questions.tags, questions.origins, questions.probabilities.round(4))
        rows = zip(*(column.tolist() for column in columns), self._speakers(questions.pairs), strict=True)
        return [
            (clip, (Question(self._names[tag], chosen, ORIGINS[origin] or "people", probability), barred))
            for clip, tag, origin, probability, barred in rows
        ]

    def quiz(self, clip: int, first: _Asked | None = None) -> Quiz:
        asked = self._by_clip[clip]
        if first:
            asked = [first, *(other for other in asked if other[0].tag != first[0].tag)]
        questions, barred = zip(*asked, strict=True)
        return Quiz(clip, questions, barred, clip in self._urgent)

    def _speakers(self, pairs: Indices) -> list[frozenset[int]]:
        consensus = self._consensus
        starts, ends = (np.searchsorted(consensus.voice_pairs, pairs, side).tolist() for side in ("left", "right"))
        people = len(consensus.players.answers)  # beyond them speak the imports and the researchers
        return [
            frozenset(player for player in consensus.voices.players[start:end].tolist() if player < people)
            for start, end in zip(starts, ends, strict=True)
        ]


def _words(
    clips: Indices, names: dict[int, str], consensus: Consensus, prior: Model | None
) -> dict[int, dict[str, float]]:
    """Labels and suggestions, likeliest first. One person's word is neither."""
    chances: dict[int, dict[int, float]] = defaultdict(dict)
    if prior is not None:
        places = prior.clip_places(clips)
        places = places[places >= 0]
        tags, rows = np.nonzero(prior.origins[:, places])
        columns = (prior.clips[places[rows]], prior.tags[tags], prior.affinities[tags, places[rows]])
        for clip, tag, chance in zip(*(column.tolist() for column in columns), strict=True):
            chances[clip][tag] = chance
    pairs = np.flatnonzero(consensus.labels)
    pairs = pairs[np.isin(consensus.clips[pairs], clips)]
    confidence = consensus.confidence[pairs] * (consensus.labels[pairs] > 0)
    for clip, tag, chance in zip(
        consensus.clips[pairs].tolist(), consensus.tags[pairs].tolist(), confidence.tolist(), strict=True
    ):
        chances[clip][tag] = chance
    likeliest = ((clip, sorted(chances[clip].items(), key=lambda item: -item[1])[:_WORDS]) for clip in clips.tolist())
    return {clip: {names[tag]: round(chance, 3) for tag, chance in best if chance} for clip, best in likeliest}


def _sounds(clips: Indices, prior: Model | None) -> dict[int, tuple[float, ...]]:
    if prior is None:
        return {}
    places = prior.clip_places(clips)
    vectors = prior.embedding[places[places >= 0], :_SOUND]
    vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
    return dict(zip(clips[places >= 0].tolist(), map(tuple, vectors.tolist()), strict=True))


def _skills(listens: Listens) -> dict[int, float]:
    """0 for someone who wins half of their rounds or has just begun, 1 for nine in ten over a long time."""
    players, outcomes = listens.players[-_RECENT_ROUNDS:], listens.outcomes[-_RECENT_ROUNDS:]
    lead = totals(players, outcomes * 1.0, 0) / (totals(players, outcomes != 0, 0) + 6)
    good = np.flatnonzero(lead > 0)
    return dict(zip(good.tolist(), np.minimum(lead[good] / 0.8, 1).round(2).tolist(), strict=True))
