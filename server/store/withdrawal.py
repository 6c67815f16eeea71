"""Removing all that a person gave: their rows at once, and afterwards, in the worker, the copies of their words.

Nobody else's evidence is deleted. A word that nobody else took up may be personal, so it goes; where others were asked
about it, their answers stay, on a blocked tag that has lost its name.
"""

import sqlite3
import time
from collections.abc import Collection
from contextlib import closing

import msgspec
from msgspec.structs import replace
from sqlalchemy import Connection, bindparam, exists, select

from earmark.game.categories import COMMON
from earmark.game.commands import Offer
from earmark.game.deal import Deal
from earmark.game.evidence import YES
from earmark.server.errors import InputError
from earmark.server.store import games, moderation, personal, revisions, settings, steps, submissions
from earmark.server.store.campaign import MOVED_FILE, Campaign
from earmark.server.store.conditions import TAG_AFTER_MERGES
from earmark.server.store.database import Database
from earmark.server.store.pacing import write_in_turns
from earmark.server.store.schema import play
from earmark.server.store.schema.collection import tags
from earmark.server.store.schema.people import players, reports
from earmark.server.store.schema.play import log, open_cards, seats
from earmark.server.store.schema.testimony import evidence
from earmark.server.store.tag_scores import CLOUD

CHECKPOINT_TRIES = 60  # a second apart; a training's snapshot may be open for a while
NAMELESS = "(withdrawn {})"  # by the tag's id; no typed tag has brackets

_ASKED = evidence.c.source.in_(("verified", "solo")) | (evidence.c.chosen == CLOUD)
# A word stays one person's own while others have only been asked about it, and none has said yes.
_BACKED = tags.c.imported | exists().where(evidence.c.tag_id == tags.c.id, ~_ASKED | (evidence.c.answer == YES))
_RENAME = tags.update().where(tags.c.id == bindparam("tag"))
_DISCARD = open_cards.delete().where(open_cards.c.number == bindparam("card"))
_REWRITE = log.update().where(log.c.game_id == bindparam("game"), log.c.seq == bindparam("step"))


def withdraw(connection: Connection, player: int) -> None:
    """Delete what the person gave. Their row stays, emptied, because games refer to it; so does the pseudonym, by which
    researchers can find their rows in a copy that was exported before."""
    if connection.scalar(select(players.c.role).where(players.c.id == player)) == "researcher":
        raise InputError("A researcher cannot withdraw, since the campaign's known answers and history rest on them.")
    submissions.detach(connection, player, settings.load(connection).prolific_seconds)
    emptied = {"name": "", "login": None, "password": None, "points": 0, "consent": 0, "withdrawn": True}
    connection.execute(players.update().where(players.c.id == player).values(epoch=players.c.epoch + 1, **emptied))
    _erase(connection, player)
    revisions.bump(connection, "withdrawals")


def sweep(connection: Connection, player: int) -> bool:
    """Delete what requests and games that were under way at the withdrawal stored after it. True if there was any."""
    if late := bool(connection.scalar(select(exists().where(evidence.c.player_id == player)))):
        _erase(connection, player)
    # An answer to a question that was dealt before the withdrawal brings its word back.
    answered = exists().where(evidence.c.tag_id == tags.c.id)
    revived = connection.scalars(select(tags.c.id).where(tags.c.merged_into.is_(None), answered, ~_BACKED)).all()
    if gone := _forget_words(connection, revived):
        steps.forget_about(connection, gone, ())
    if late or gone:
        revisions.bump(connection, "moderation", "vocabulary", "withdrawals")
    return late or bool(gone)


def in_play_since(connection: Connection, moment: float) -> bool:
    """Whether a game that began before then still runs. It may hold a withdrawn word among its questions."""
    running = exists().where(play.games.c.node.is_not(None), play.games.c.started_at < moment)
    return bool(connection.scalar(select(running)))


def forget_questions(database: Database) -> None:
    """One person's word is put to others as a question. Where its tag has gone, so do the cards and the log's copy."""
    offers = select(log.c.game_id, log.c.seq, log.c.command).where(
        log.c.command.contains('"questions":[{'),
        log.c.game_id.in_(select(play.games.c.id).where(play.games.c.node.is_(None))),  # a running game is replayed
    )
    with database.read() as connection:
        names = {"", *connection.scalars(select(tags.c.name))}

        def blanked(deal: Deal) -> Deal:
            return replace(deal, questions=tuple(q if q.tag in names else replace(q, tag="") for q in deal.questions))

        held = connection.execute(select(open_cards.c.number, open_cards.c.deal))
        deals = {number: msgspec.json.decode(text, type=Deal) for number, text in held}
        cards = [{"card": number} for number, dealt in deals.items() if blanked(dealt) != dealt]
        changes = []
        for game, step, text in connection.execute(offers, execution_options={"yield_per": 4096}):
            offer = msgspec.json.decode(text, type=Offer)
            if offer.deal and (deal := blanked(offer.deal)) != offer.deal:
                command = msgspec.json.encode(replace(offer, deal=deal)).decode()
                changes.append({"game": game, "step": step, "command": command})
    write_in_turns(database, cards, lambda to, part: to.execute(_DISCARD, part))
    write_in_turns(database, changes, lambda to, part: to.execute(_REWRITE, part))


def empty_old_copies(campaign: Campaign) -> None:
    """The database that a move left behind, and SQLite's write-ahead log, which keeps old pages for days."""
    if (moved := campaign.folder / MOVED_FILE).exists():
        moved.write_bytes(b"")  # its name alone stops anyone from starting an empty campaign in the folder
    if campaign.db.is_sqlite:
        # A connection of its own, which soon gives up: while it waits for a reader, games wait for it.
        with closing(sqlite3.connect(str(campaign.db.engine.url.database), timeout=0.05)) as connection:
            for _ in range(CHECKPOINT_TRIES):
                busy, *_pages = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
                if not busy:
                    return
                time.sleep(1)


def _erase(connection: Connection, player: int) -> None:
    used = set(connection.scalars(select(evidence.c.tag_id).where(evidence.c.player_id == player).distinct()))
    concerning = (reports.c.player_id == player) | (reports.c.partner_id == player)  # a reason may quote them
    removed = connection.scalars(reports.delete().where(concerning).returning(reports.c.id)).all()
    for table in personal.tables():
        if table is not seats:
            connection.execute(table.delete().where(table.c.player_id == player))
    games.blank_words(connection, player)
    gone = _forget_words(connection, used)
    steps.forget_about(connection, gone, {("players", player), *(("reports", report) for report in removed)})
    revisions.bump(connection, "moderation", "vocabulary")


def _forget_words(connection: Connection, used: Collection[int]) -> set[int]:
    """Of these tags and their spellings, remove the words that nobody backs. Returns the tags that lost theirs."""
    roots = select(TAG_AFTER_MERGES).where(tags.c.id.in_(used)).correlate(None)
    columns = (tags.c.id, tags.c.name, TAG_AFTER_MERGES.label("root"), _BACKED.label("backed"))
    related = connection.execute(select(*columns).where(TAG_AFTER_MERGES.in_(roots))).all()
    taken_up = {tag.root for tag in related if tag.backed}
    unbacked = {tag.id: tag for tag in related if not tag.backed}
    theirs = unbacked.keys() & used
    # A renamed tag keeps its first name as a spelling, and that name was the person's word.
    own = {
        tag.id: tag
        for tag in unbacked.values()
        if tag.root not in taken_up or (tag.id != tag.root and theirs & {tag.id, tag.root})
    }
    dropped = moderation.drop_unused(connection, own)
    renamed = [
        {"tag": tag.id, "name": NAMELESS.format(tag.id), "blocked": tag.id == tag.root}
        for tag in own.values()
        if tag.id not in dropped and tag.name not in COMMON and tag.name != NAMELESS.format(tag.id)
    ]
    if renamed:
        connection.execute(_RENAME, renamed)
    return dropped | {change["tag"] for change in renamed}
