"""A campaign to learn from: playable clips in four clusters of sound, and short ways to add evidence."""

import itertools

import numpy as np
from sqlalchemy import select

from earmark.game.evidence import Evidence, Listen
from earmark.server.store import decks, features, imported, revisions, tags, testimony
from earmark.server.store.bulk import insert_many
from earmark.server.store.schema import collection, derived, people

GENRES = ("rock", "jazz", "folk", "techno")


def genre_of(clip):
    return GENRES[clip % 4]


class Taught:
    """Clips and players are numbered from 1. Clips whose numbers are equal modulo 4 sound alike."""

    def __init__(self, campaign, clips=24, players=12, with_features=True):
        self.campaign, self._games = campaign, itertools.count(1)
        random = np.random.default_rng(0)
        centres = 3 * random.normal(size=(4, 8))
        with campaign.db.write() as connection:
            rows = [(f"c{n}", f"Title {n}", True) for n in range(1, clips + 1)]
            insert_many(connection, collection.clips, ("name", "title", "ready"), rows)
            rows = [(f"p{n}", f"Player {n}", "guest", 0.0) for n in range(1, players + 1)]
            insert_many(connection, people.players, ("pseudonym", "name", "role", "created_at"), rows)
            if with_features:
                vectors = [(n, centres[n % 4] + random.normal(size=8)) for n in range(1, clips + 1)]
                features.save(connection, "descriptors", vectors)

    def describe(self, clip, words, company="stranger", **details):
        """A won round on one clip. `words` gives each of one or two players their tags."""
        evidence, listens, game = [], [], next(self._games)
        for player, typed in words.items():
            partner = next((other for other in words if other != player), None)
            setting = {"game_id": game, "round": 1, "outcome": "won", "company": company, "partner_id": partner}
            listens.append(Listen(clip, player, "describe", 100.0, 20.0, guess="same", **setting))
            evidence += [Evidence(tag, clip, player, "typed", 1, 103.0, **setting, **details) for tag in typed]
        with self.campaign.db.write() as connection:
            testimony.append(connection, evidence, listens)

    def answer(self, clip, tag, answers, source="verified", **details):
        evidence = [Evidence(tag, clip, player, source, answer, 200.0, **details) for player, answer in answers.items()]
        with self.campaign.db.write() as connection:
            testimony.append(connection, evidence)

    def trust(self, pairs):
        with self.campaign.db.write() as connection:
            ids = tags.ids_for(connection, [tag for _, tag in pairs], imported=True)
            imported.append(connection, [(clip, ids[tag], None, 1, 1) for clip, tag in pairs], imported.TRUSTED)

    def change(self, table, where, **values):
        with self.campaign.db.write() as connection:
            connection.execute(table.update().where(where).values(**values))
            revisions.bump(connection, "moderation", "collection")

    def labels(self):
        return self._by_pair(derived.labels)

    def suggestions(self):
        return self._by_pair(derived.suggestions)

    def deck(self):
        with self.campaign.db.read() as connection:
            return decks.load(connection)

    def _by_pair(self, table):
        with self.campaign.db.read() as connection:
            rows = connection.execute(select(table, collection.tags.c.name).join(collection.tags))
            return {(row.clip_id, row.name): row for row in rows}
