"""A stored campaign in the middle of play, with generated features and simulated evidence. It serves for timing."""

from pathlib import Path

import numpy as np

from earmark.game.evidence import Evidence, Listen
from earmark.server.simulator.world import KnownTags
from earmark.server.store import Campaign, features, testimony
from earmark.server.store.bulk import insert_many
from earmark.server.store.schema import collection, people

TAGS, FEATURES, PLAYERS = 188, 256, 200


def busy_campaign(folder: Path, clips: int, rounds: int) -> tuple[Campaign, np.ndarray]:
    """With the truth, in which about five of 188 tags fit a clip, some far more often than others."""
    campaign, random = Campaign(folder), np.random.default_rng(0)

    def normal(*shape: int) -> np.ndarray:
        return random.standard_normal(shape, dtype=np.float32)

    traits = normal(clips, 16)
    truth = traits @ normal(16, TAGS) / 5 + 0.6 * normal(clips, TAGS) > 0.6 + 0.36 * np.log(np.arange(1, TAGS + 1))
    with campaign.db.write() as connection:
        rows = [(f"c{clip}", f"Artist {clip // 10}", True) for clip in range(clips)]
        insert_many(connection, collection.clips, ("name", "artist", "ready"), rows)
        names = [(f"p{player}", f"Player {player}", "guest", 0.0) for player in range(PLAYERS)]
        insert_many(connection, people.players, ("pseudonym", "name", "role", "created_at"), names)
        vectors = traits @ normal(16, FEATURES) + 3 * normal(clips, FEATURES)
        features.save(connection, "descriptors", list(enumerate(vectors, 1)))
    add_play(campaign, truth, 0, rounds)
    return campaign, truth


def add_play(campaign: Campaign, truth: np.ndarray, first: int, rounds: int) -> None:
    world, random, evidence, listens = KnownTags(truth), np.random.default_rng(first), [], []
    for game in range(first, first + rounds):
        players = (random.choice(PLAYERS, 2, replace=False) + 1).tolist()
        verifying, same = game % 3 == 2, game % 2 == 0
        clips = random.integers(len(truth), size=2)[[0, int(not (same or verifying))]].tolist()
        asked = {*np.flatnonzero(truth[clips[0]])[:2].tolist(), *random.integers(20, size=3).tolist()}
        for player, partner, clip in zip(players, players[::-1], clips, strict=True):
            heard = world.listen(clip, random)
            setting = {"game_id": game, "round": 1, "company": "stranger", "partner_id": partner}
            if verifying:
                said = [(tag, "verified", 1 if heard.answers[tag] else -1) for tag in asked]
                listens.append(Listen(clip + 1, player, "verify", 0.0, 24.0, outcome="done", **setting))
            else:
                said = [(tag, "typed", 1) for tag in np.flatnonzero(heard.typed).tolist()]
                guess = "same" if same else "different"
                listens.append(Listen(clip + 1, player, "describe", 0.0, 24.0, outcome="won", guess=guess, **setting))
            evidence += [Evidence(f"tag {tag}", clip + 1, player, *word, 5.0, **setting) for tag, *word in said]
    with campaign.db.write() as connection:
        testimony.append(connection, evidence, listens)
