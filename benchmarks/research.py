"""The researcher's pages on a large campaign of made-up play: 25,000 clips and a million pieces of evidence.

Pages are timed through Flask's test client, without a network. Exits non-zero if one takes over 100 ms.
"""

import statistics
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import numpy as np

from earmark.server.app.site import create_site
from earmark.server.jobs import figures
from earmark.server.jobs.learning import labels
from earmark.server.progress import unwatched
from earmark.server.store import Campaign, players, submissions, tags, withdrawal
from earmark.server.store.bulk import insert_many
from earmark.server.store.schema import metadata

CLIPS, TAGS, PEOPLE, GAMES = 25_000, 2000, 200, 20_000
ROUNDS, WORDS = 5, 5  # in a game, and from each of its two seats in a round
LIMIT_MS = 100
PAGES = (
    *("", "/add", "/clips", "/clips?page=500", "/clips?q=title+2499", "/clips?show=unlabelled", "/clips/1"),
    *("/clips/1/tags/1", "/tags", "/tags?order=typing", "/tags/1", "/tags/1?label=unsure&page=50", "/people"),
    *("/people/1", "/reports", "/payments", "/invite", "/history", "/settings", "/export"),
)


def fill(campaign: Campaign) -> None:
    rng, start = np.random.default_rng(0), time.time() - GAMES * 60
    own_tags = (rng.zipf(1.3, (CLIPS, 12)) - 1) % TAGS + 1
    games, seats, listens, evidence = [], [], [], []
    for game in range(GAMES):
        at, pair = start + game * 60, (rng.choice(PEOPLE, 2, replace=False) + 1).tolist()
        games.append((game, at))
        seats += [(game, player, 2.0, at + 180, "finished", 300) for player in pair]
        for round, clip in enumerate(rng.integers(1, CLIPS + 1, ROUNDS).tolist()):
            kind, source = ("verify", "verified") if round == 2 else ("describe", "typed")
            for player, partner in (pair, pair[::-1]):
                setting = (clip, player, at, game, round, "won", "stranger", partner)
                listens.append((*setting, kind, 30.0))
                evidence += [(*setting, source, tag, 1) for tag in rng.permutation(own_tags[clip - 1])[:WORDS].tolist()]
    shared = ("clip_id", "player_id", "at", "game_id", "round", "outcome", "company", "partner_id")
    clips = [(f"c{n}", f"Artist {n // 20}", f"Title {n}", True) for n in range(CLIPS)]
    with campaign.db.write() as connection:
        tags.ids_for(connection, [f"tag {n}" for n in range(TAGS)])
        for n in range(PEOPLE):
            submissions.arrive(connection, players.create(connection, f"Player {n}").id, f"{n:024x}", "study", "visit")
        connection.execute(metadata.tables["submissions"].update().values(arrived_at=0))
        for table, columns, rows in (
            ("clips", ("name", "artist", "title", "ready"), clips),
            ("games", ("id", "started_at"), games),
            ("seats", ("game_id", "player_id", "waited", "left_at", "parting", "score"), seats),
            ("listens", (*shared, "kind", "seconds"), listens),
            ("evidence", (*shared, "source", "tag_id", "answer"), evidence),
        ):
            insert_many(connection, metadata.tables[table], columns, rows)
    labels.run(campaign, unwatched)


def milliseconds(work, *arguments) -> float:
    started = time.perf_counter()
    work(*arguments)
    return 1000 * (time.perf_counter() - started)


def measure(campaign: Campaign) -> bool:
    print(f"{milliseconds(figures.run, campaign, unwatched):8.0f} ms  the figures, in the worker")
    client = create_site(campaign).test_client()
    with campaign.db.write() as connection, client.session_transaction() as session:
        session.update(player=players.create(connection, "Ada", "researcher").id, epoch=0)

    def fetch(page: str) -> None:
        if (status := client.get(f"/research{page}").status_code) != 200:
            sys.exit(f"/research{page} answered {status}.")

    medians = {page: statistics.median(milliseconds(fetch, page) for _ in range(7)) for page in PAGES}
    for page, median in medians.items():
        print(f"{median:8.0f} ms  /research{page}")
    with campaign.db.write() as connection:
        print(f"{milliseconds(withdrawal.withdraw, connection, PEOPLE):8.0f} ms  a withdrawal of 5,000 words")
    return max(medians.values()) < LIMIT_MS


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, closing(Campaign(Path(folder))) as large:
        fill(large)
        sys.exit(0 if measure(large) else f"A page took over {LIMIT_MS} ms.")
