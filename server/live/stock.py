"""What games need from the database, kept in memory: the settings, the vocabulary and the deck."""

import random
from collections import Counter

from earmark.game.dealing import Dealer
from earmark.game.rules import Rules
from earmark.game.tags import Vocabulary
from earmark.server.store import Campaign, decks, revisions, settings, vocabulary


class Stock:
    settings: settings.Settings
    vocabulary: Vocabulary
    dealer: Dealer

    def __init__(self, campaign: Campaign) -> None:
        self._campaign = campaign
        self._loaded: dict[str, object] = {}
        self.revisions: Counter[str] = Counter()
        self.refresh()

    @property
    def rules(self) -> Rules:
        return Rules(self.settings.game_seconds, self.settings.verify_every, self.settings.bonus_rounds)

    def refresh(self) -> None:
        """Reload what has changed. It blocks; each attribute is replaced whole, so the loop may read meanwhile."""
        with self._campaign.db.read() as connection:
            now = revisions.current(connection)
            versions: dict[str, object] = {
                "settings": now["settings"],
                "vocabulary": (now["vocabulary"], now["settings"], now["model"]),
                "deck": decks.number(connection),
            }
            stale = {name for name, version in versions.items() if self._loaded.get(name) != version}
            if "settings" in stale:
                self.settings = settings.load(connection)
            if "vocabulary" in stale:
                self.vocabulary = vocabulary.load(connection)
            if "deck" in stale:
                # The system's generator: a player who could predict the next number could predict the deal.
                self.dealer = Dealer(decks.load(connection), random.SystemRandom())
        self._loaded, self.revisions = versions, now
