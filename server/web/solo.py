"""The solo verification page. A card stays on the server: the page gets its tags and a ticket, and it counts once."""

import secrets
import time
from typing import Annotated, Any, Literal

from flask import Blueprint, abort, current_app, render_template
from msgspec import Meta, Struct, to_builtins

from earmark.game.solo import mark
from earmark.game.view import credit
from earmark.server.store import decks, open_cards, players, standings, testimony
from earmark.server.store.open_cards import OpenCard
from earmark.server.store.players import Player
from earmark.server.web.audio import tickets
from earmark.server.web.leaders import level_of, today
from earmark.server.web.throttle import throttle
from earmark.server.web.visit import admitted, body, campaign, visitor

blueprint = Blueprint("solo", __name__, url_prefix="/verify")

CARD_SECONDS = 30 * 60  # after that, its tags may have been settled, merged or blocked


class Wish(Struct):
    skip: int | None = None  # the number of a card to give up


class Answers(Struct):
    card: int
    answers: list[Literal["yes", "no", "unsure"]]
    seconds: Annotated[float, Meta(ge=0)]  # of listening


@blueprint.get("")
def page() -> str:
    return render_template("play/solo.html", standing=level_of(visitor()))


@blueprint.post("/cards")
def deal() -> dict[str, Any]:
    """The card in hand, so that a reload loses nothing, or else a new one."""
    player, wish = admitted(), body(Wish)
    throttle("cards", player.id)
    held = _in_hand(player)
    return {"card": _face(held if held and held.number != wish.skip else _draw(player, held))}


@blueprint.post("/answers")
def answer() -> dict[str, Any]:
    player, given = admitted(), body(Answers)
    throttle("cards", player.id)
    card, now = _in_hand(player), time.time()
    if card is None or card.number != given.card:
        abort(409, "That card is already answered, or too old.")
    if len(given.answers) != len(card.deal.questions):
        abort(400, f"This card has {len(card.deal.questions)} questions.")
    with campaign().db.write() as connection:
        if not open_cards.close(connection, player.id, card.number):
            abort(409, "That card is already answered.")
        earned = standings.record(connection, player.id).days.get(today(), 0)
        marked = mark(card.deal, player.id, given.answers, min(given.seconds, now - card.dealt_at), now, earned)
        testimony.append(connection, marked.evidence, [marked.listen])
        players.award(connection, {player.id: marked.points}, now)
    return {
        "points": marked.points,
        "answers": marked.answers,
        "missed": marked.missed,
        "track": to_builtins(credit(card.deal.clips[0][0])),
        "standing": level_of(player._replace(points=player.points + marked.points)),
        "next": _face(_draw(player)),
    }


def _in_hand(player: Player) -> OpenCard | None:
    with campaign().db.read() as connection:
        card = open_cards.find(connection, player.id)
    return card if card and time.time() - card.dealt_at < CARD_SECONDS else None


def _draw(player: Player, skipped: OpenCard | None = None) -> OpenCard | None:
    with campaign().db.read() as connection:
        listener = decks.listener(connection, player)
    if skipped:
        listener.note(skipped.deal.clips[0][0].id, (question.tag for question in skipped.deal.questions))
    dealt = current_app.extensions["stock"].deal("verify", [listener])  # the deck that games are dealt from
    if not dealt or dealt.kind != "verify":
        return None
    card = OpenCard(secrets.randbits(52), time.time(), dealt)  # JavaScript's numbers hold 53 bits
    with campaign().db.write() as connection:
        open_cards.put(connection, player.id, card)
    return card


def _face(card: OpenCard | None) -> dict[str, Any] | None:
    """All that the page may see of a card before it is answered."""
    if card is None:
        return None
    return {
        "number": card.number,
        "audio": tickets().address(card.number, 0, 0, card.deal.clips[0][0].id),
        "questions": [question.tag for question in card.deal.questions],
    }
