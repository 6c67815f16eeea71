"""Make the fixture of the present format: `python tests/formats/make.py`. Never make a released one again.

The music is generated and the players are simulated. Beside the data folder goes what this release made of it.
"""

import json
import os
import shutil
import sqlite3
import tempfile
import time
from contextlib import closing
from pathlib import Path
from random import Random

from earmark.game.commands import Answer, Fail, Guess, Hear, Next, Pick, Say, Start
from earmark.game.deck import Listener
from earmark.game.rules import Rules
from earmark.game.solo import mark
from earmark.server.export.options import Options
from earmark.server.export.writing import export
from earmark.server.jobs.worker import Lane
from earmark.server.library.audio import import_audio
from earmark.server.library.demo.pieces import PIECES, write_piece
from earmark.server.library.features import import_features
from earmark.server.library.tags import import_tags
from earmark.server.library.votes import import_votes
from earmark.server.live.stock import Stock
from earmark.server.live.table import Table
from earmark.server.store import (
    Campaign,
    accounts,
    consents,
    games,
    invitations,
    jobs,
    moderation,
    open_cards,
    players,
    reports,
    submissions,
    testimony,
    withdrawal,
)
from earmark.server.store.counts import counts
from earmark.server.store.schema.collection import tracks
from earmark.server.store.upgrade import known_versions

MUSIC = PIECES[:18:3]
PASSWORD = "a fixture's password"
NODE = 1


def bring_in(campaign, folder):
    for piece in MUSIC:
        write_piece((piece, folder))
    tables = {
        "clips": ["clip_id,path,artist,title,licence", *(f"{p.name},{p.file},{p.artist},{p.title},CC0" for p in MUSIC)],
        "tags": ["clip_id,tag,answer", *(f"{p.name},{t},{a}" for p in MUSIC[:5] for t, a in p.answers().items())],
        "votes": [
            "clip_id,tag,player,answer",
            *(f"{p.name},slow,voter {n},{p.answers()['slow']}" for p in MUSIC[3:] for n in (1, 2)),
        ],
        "features": ["clip_id,tempo,room", *(f"{p.name},{p.style.tempo},{p.style.room}" for p in MUSIC)],
    }
    for name, lines in tables.items():
        (folder / f"{name}.csv").write_text("\n".join(lines), encoding="utf-8")
    import_audio(campaign, [folder], metadata=folder / "clips.csv", seconds=1)
    import_tags(campaign, folder / "tags.csv")
    import_votes(campaign, folder / "votes.csv")
    import_features(campaign, folder / "features.csv")


def recruit(campaign):
    with campaign.db.write() as connection:
        consents.configure(connection, {"title": "A generated campaign", "consent_text": "Tags will be published."})
        consents.configure(connection, {"features": "imported"})  # a tagger on the audio's descriptors takes a megabyte
        researcher = accounts.create(connection, accounts.credentials("Ada", PASSWORD), "researcher").id
        member = accounts.create(connection, accounts.credentials("Zoë", PASSWORD), "member").id
        people = [member, *(players.create(connection, f"Simulated {n}").id for n in range(4))]
        for person in people:
            consents.accept(connection, person, 1)
        invitations.create(connection, "A class", 30)
        invitations.accept(connection, invitations.page(connection, 1).rows[0].token, member)
        submissions.arrive(connection, people[1], "0" * 24, "a-study", "a-visit")
    return researcher, people


def moves(round, seat, word):
    where = {"seat": seat, "round": round.number}
    truth = MUSIC[round.deal.clips[seat][0].id - 1].answers()
    if round.deal.kind == "verify":
        return [Answer(n, truth.get(q.tag, "no"), **where) for n, q in enumerate(round.deal.questions)]
    if round.deal.kind == "bonus":
        return [Pick(0, **where)]
    tags = [tag for tag, answer in truth.items() if answer == "yes"][seat : seat + 2]
    return [*(Say(tag, **where) for tag in (*tags, word)), Guess("same" if round.deal.same else "different", **where)]


def play(campaign, number, pair, words, rounds=None):
    """One game, to its end or into the middle of a round. The audio of the second round fails."""
    now = time.time() - 3600 + 300 * number
    seating = [(Listener(person), 2.0) for person in pair]
    table = Table.start(Start(number, Rules(), pair), seating, Stock(campaign), Random(number), now)
    while not table.game.over:
        round = table.game.round
        if round.number == 2:
            table.apply(Fail(round=2), now)
        else:
            for seat in (0, 1):
                table.apply(Hear(seat=seat, round=round.number), now)
            now += min(30, 0.99 * table.game.clock)
            for seat in (0, 1):
                for move in moves(round, seat, words[seat]):
                    table.apply(move, now)
                if round.number == rounds:
                    break
        if round.number == rounds:
            break
        if table.game.clock_at(now) < 10:
            table.advance(now + 60)
        elif table.game.round.number == round.number:
            for seat in (0, 1):
                table.apply(Next(seat=seat, round=round.number), now)
    with campaign.db.write() as connection:
        games.record(connection, NODE, table.unsaved)
    return table.game


def verify_alone(campaign, person):
    """One card answered, and one left in hand."""
    stock, listener, now = Stock(campaign), Listener(person), time.time()
    card = stock.deal("verify", [listener])
    marked = mark(card, person, ["unsure"] * len(card.questions), 5, now, 0)
    with campaign.db.write() as connection:
        testimony.append(connection, marked.evidence, [marked.listen])
        open_cards.put(connection, person, open_cards.OpenCard(1, now, stock.deal("verify", [listener]) or card))


def work(campaign):
    with closing(campaign.locks()) as locks:
        for lane in ("audio", "files", "model", "labels", "figures"):
            Lane(campaign, lane).work(locks)
    with campaign.db.read() as connection:
        assert not [job for job in jobs.recent(connection) if job.error]


def run_campaign(campaign, sources):
    bring_in(campaign, sources)
    researcher, (member, paid, leaver, *last_pair) = recruit(campaign)
    work(campaign)
    play(campaign, 1, (member, paid), ("dreamy", "dreamlike"))
    play(campaign, 2, (member, leaver), ("dreamy", "withdrawnword"))
    work(campaign)
    with campaign.db.write() as connection:
        dreamlike = moderation.named(connection, "dreamlike").id
        moderation.merge(connection, researcher, dreamlike, "dreamy")
        moderation.set_known(connection, researcher, len(MUSIC), dreamlike, 1)
        reports.file(connection, member, "broken", time.time(), 1, None, 1)
        withdrawal.withdraw(connection, leaver)
        jobs.enqueue(connection, "erase", player=leaver)
    work(campaign)
    verify_alone(campaign, member)
    unfinished = play(campaign, 3, tuple(last_pair), ("warm", "warm"), rounds=4)
    work(campaign)
    with campaign.db.write() as connection:
        for number, piece in enumerate(MUSIC, 1):
            connection.execute(tracks.update().filter_by(id=number).values(source=os.fsencode(f"/music/{piece.file}")))
    return unfinished


def expectations(campaign, unfinished, exported):
    export(campaign, exported, Options())
    with campaign.db.read() as connection:
        return {
            "status": counts(connection),
            "accounts": {"Ada": "researcher", "Zoë": "member"},
            "password": PASSWORD,
            "unfinished": {
                "node": NODE,
                "game": unfinished.id,
                "round": unfinished.round.number,
                "scores": [seat.score for seat in unfinished.seats],
                "said": [[said.tag for said in hand.said] for hand in unfinished.round.hands],
            },
            "labels": [",".join(row.split(",")[:3]) for row in (exported / "labels.csv").read_text().splitlines()[1:]],
        }


def main():
    target = Path(__file__).parent / known_versions()[-1].lstrip("0")
    with tempfile.TemporaryDirectory() as name:
        data, sources, exported = (Path(name) / part for part in ("data", "sources", "export"))
        sources.mkdir()
        with closing(Campaign(data)) as campaign:
            assert campaign.secret  # as after the first start of the server
            expected = expectations(campaign, run_campaign(campaign, sources), exported)
        with closing(sqlite3.connect(data / "earmark.db")) as database:  # small pages, for a small file
            database.executescript("PRAGMA journal_mode=DELETE; PRAGMA page_size=1024; VACUUM; PRAGMA journal_mode=WAL")
        shutil.rmtree(target, ignore_errors=True)
        shutil.copytree(data, target / "data", ignore=shutil.ignore_patterns("locks"))
    (target / "expected.json").write_text(json.dumps(expected, indent=1) + "\n")


if __name__ == "__main__":
    main()
