"""What games need from the database, kept in memory: the settings, the vocabulary, the deck and retired clips."""

import random
import threading
import time
from collections import Counter
from collections.abc import Sequence

from earmark.game.deal import Deal, Kind
from earmark.game.dealing import Dealer
from earmark.game.deck import Deck, Listener
from earmark.game.tags import Vocabulary
from earmark.server.store import Campaign, catalogue, decks, revisions, settings, vocabulary

REST_FACTOR = 50  # reloading takes at most a fiftieth of the process's time
GAMES_TURN_SECONDS = 0.005  # between two parts of a deck
AT_ONCE = {"settings", "retired"}


class Stock:
    settings: settings.Settings
    vocabulary: Vocabulary
    deck: Deck
    retired: frozenset[int]

    def __init__(self, campaign: Campaign) -> None:
        self._campaign = campaign
        self._loaded: dict[str, object] = {}
        self._rests_until = 0.0
        self._dealer: Dealer | None = None
        self._dealing = threading.Lock()  # the solo page deals from its threads; a deal takes microseconds
        self.revisions: Counter[str] = Counter()
        self.refresh()

    def deal(self, kind: Kind, listeners: Sequence[Listener]) -> Deal | None:
        with self._dealing:
            if self._dealer is None or self._dealer.deck is not self.deck:
                # The system's generator: a player who could predict the next number could predict the deal.
                self._dealer = Dealer(self.deck, random.SystemRandom(), self._dealer)
            return self._dealer.deal(kind, listeners)

    def refresh(self) -> None:
        """Reload what has changed. It blocks; each attribute is replaced whole, so the loop may read meanwhile."""
        with self._campaign.db.read() as connection:
            now = revisions.current(connection)
            versions: dict[str, object] = {
                "settings": now["settings"],
                "vocabulary": (now["vocabulary"], now["settings"], now["moderation"], now["model"]),
                "retired": now["retirements"],
                "deck": decks.number(connection),
            }
            stale = {name for name, version in versions.items() if self._loaded.get(name) != version}
            if time.monotonic() < self._rests_until:
                stale &= AT_ONCE
            began = time.thread_time()
            if "settings" in stale:
                self.settings = settings.load(connection)
            if "retired" in stale:
                self.retired = frozenset(catalogue.retired(connection))
            if "vocabulary" in stale:
                self.vocabulary = vocabulary.load(connection)
            if "deck" in stale:
                self.deck = decks.load(connection, pause=GAMES_TURN_SECONDS if self._dealer else 0)
        if stale - AT_ONCE:
            self._rests_until = time.monotonic() + REST_FACTOR * (time.thread_time() - began)
        self._loaded |= {name: versions[name] for name in stale}
        self.revisions = now
