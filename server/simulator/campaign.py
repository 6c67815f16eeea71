"""One simulated campaign. What learns here is what learns in the worker, and it sees nothing but the evidence."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from random import Random
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from earmark.engine.arrays import Mask
from earmark.engine.consensus import Company, Consensus, Listens, Source, Words, fit_consensus
from earmark.engine.selection import select
from earmark.game.deal import Clip, Deal, Kind
from earmark.game.dealing import SAME_SHARE, Dealer
from earmark.game.deck import Card, Deck, Listener
from earmark.game.events import RoundEnded
from earmark.game.rules import Rules
from earmark.server.jobs.learning.deck import build_deck, clips_of
from earmark.server.jobs.learning.training import train
from earmark.server.simulator.players import Player, meetings
from earmark.server.simulator.table import play
from earmark.server.simulator.world import World
from earmark.server.store.corpus import Corpus
from earmark.server.store.model import ORIGINS, Model
from earmark.server.store.statements import GUESSES, OUTCOMES

DECKS_A_CLIP = 8  # new decks while each clip gets one listen on average; the worker makes one every few seconds


@dataclass(frozen=True)
class Design:
    """Parts of the loop can be switched off, to see what each contributes."""

    chosen_clips: bool = True
    verify_every: int = Rules().verify_every


class State(NamedTuple):
    listens: int
    consensus: Consensus
    words: Words
    model: Model

    def best_estimate(self) -> Mask:
        table = self.people_alone()
        table[:, self.model.tags] = self.model.estimates.T > 0.5
        return table

    def people_alone(self) -> Mask:
        """What people's evidence makes likelier than not, also on one person's word."""
        return self._table(self.consensus.confidence > 0.5)

    def labels(self) -> Mask:
        return self._table(self.consensus.labels > 0)

    def _table(self, by_pair: Mask) -> Mask:
        table = np.zeros((len(self.consensus.exposure), len(self.consensus.rates)), bool)
        table[self.consensus.clips, self.consensus.tags] = by_pair
        return table


class _Loop:
    """The store, the worker and the dealer of a campaign. The corpus's ids are its row numbers."""

    def __init__(self, corpus: Corpus, tags: int, design: Design, seed: int) -> None:
        self._corpus, self._tags, self._design = corpus, tags, design
        self._rng, self._coins = np.random.default_rng([seed, 1]), Random(seed)
        self._words: list[tuple[int, ...]] = []
        self._listens: list[tuple[int, ...]] = []
        self._cards = {clip: Card(Clip(clip)) for clip in range(len(corpus.ids))}
        self._dealer = Dealer(Deck(), self._coins)
        self._model: Model | None = None
        self.learn(training=True)

    def deal(self, listeners: list[Listener], kind: Kind) -> Deal | None:
        if kind == "describe" and not self._design.chosen_clips:
            first, other = (self._cards[clip].clip for clip in self._coins.sample(range(len(self._cards)), 2))
            return Deal("describe", ((first,), (first if self._coins.random() < SAME_SHARE else other,)))
        return self._dealer.deal(kind, listeners)

    def record(self, ended: RoundEnded, number: int) -> None:
        for said in ended.evidence:
            assert said.partner_id is not None
            what = (said.clip_id, int(said.tag), said.player_id, said.answer, Source[said.source.upper()])
            how = (number, said.partner_id, Company.STRANGER, OUTCOMES.get(said.outcome, 0), said.echo)
            self._words.append((*what, *how, ORIGINS.index(said.origin) if said.chosen == "audit" else 0))
        for listen in ended.listens:
            card = self._cards[listen.clip_id]
            self._cards[listen.clip_id] = replace(card, listens=card.listens + 1)
            if listen.kind == "describe":
                row = (listen.clip_id, listen.player_id, number, GUESSES[listen.guess], OUTCOMES[listen.outcome])
                self._listens.append(row)

    def learn(self, *, training: bool) -> tuple[Consensus, Words, Model]:
        words = Words(*np.array(self._words, np.intp).reshape(-1, 11).T.copy())
        listens = Listens(*np.array(self._listens, np.intp).reshape(-1, 5).T.copy())
        consensus = fit_consensus(words, listens, clips=len(self._cards), tags=self._tags)
        if training or self._model is None:
            self._model = train(consensus, self._corpus, np.ones(self._tags, bool)).model
        selection = select(consensus, self._model, self._corpus.ids, self._rng)
        plain = {clip: self._cards[clip] for clip in clips_of(selection)}
        deck = build_deck(
            selection, plain, {tag: str(tag) for tag in range(self._tags)}, consensus, listens, self._model
        )
        self._dealer = Dealer(deck, self._coins, self._dealer)
        return consensus, words, self._model


def run_campaign(
    world: World, corpus: Corpus, players: list[Player], design: Design, stops: Sequence[int], seed: int
) -> Iterator[State]:
    """Trains, and yields the state, at each of these ascending numbers of listens. Every round costs two."""
    loop = _Loop(corpus, world.truth.shape[1], design, seed)
    rounds = enumerate(_rounds(loop, world, players, design, np.random.default_rng([seed, 0])), 1)
    every = max(len(corpus.ids) // DECKS_A_CLIP // 2, 1)
    dealing = design.chosen_clips or design.verify_every
    for stop in stops:
        for number, ended in rounds:
            loop.record(ended, number)
            if 2 * number >= stop:
                yield State(2 * number, *loop.learn(training=True))
                break
            if dealing and number % every == 0:
                loop.learn(training=False)


def _rounds(
    loop: _Loop, world: World, players: list[Player], design: Design, rng: np.random.Generator
) -> Iterator[RoundEnded]:
    rules = Rules(verify_every=design.verify_every, bonus_rounds=False)
    listeners = {player.id: Listener(player.id) for player in players}
    for game, pair in enumerate(meetings(players, rng)):
        seated = [listeners[player.id] for player in pair]
        for ended in play(game, rules, pair, partial(loop.deal, seated), world, rng):
            for said in ended.evidence:  # as at a live table, since the deck may not have seen it yet
                listeners[said.player_id].note(said.clip_id, [said.tag])
            yield ended
