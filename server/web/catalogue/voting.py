"""Confirming, rejecting and adding tags. Each is a row of evidence with the source `catalogue`, which marks it as
given with the clip's tags in view. A person's last row on a tag is their vote, and an answer of 0 takes it back."""

import time
from typing import Any, Literal

import msgspec
from flask import Blueprint, abort

from earmark.game.categories import CATEGORIES
from earmark.game.evidence import NO, UNSURE, YES, Evidence
from earmark.game.rules import Refused
from earmark.server.errors import InputError
from earmark.server.library.search.clouds import Mark
from earmark.server.store import Connection, catalogue, players, testimony
from earmark.server.store.catalogue import Clip
from earmark.server.store.players import Player
from earmark.server.store.tag_scores import ANNOTATION, CLOUD
from earmark.server.web import visit
from earmark.server.web.catalogue import asking
from earmark.server.web.catalogue.api import mark_json
from earmark.server.web.throttle import throttle
from earmark.server.web.visit import campaign, settings, visitor, vocabulary

blueprint = Blueprint("voting", __name__)

MOST_ANNOTATIONS = 40  # of one person on one clip, that nobody else has backed

OBSTACLES = players.OBSTACLES | {"account": "Sign in to confirm, reject or add tags."}


class Vote(msgspec.Struct):
    clip_id: str
    tag: str
    vote: Literal[1, 0, -1]


class Annotation(msgspec.Struct):
    clip_id: str
    tag: str
    category: str | None = None


def obstacle() -> str | None:
    """Why the visitor cannot vote. A guest cannot: new ones cost nothing, so one person could be a crowd."""
    player = visitor()
    return "account" if player is None or player.role == "guest" else player.obstacle(settings())


@blueprint.post("/vote")
def vote() -> dict[str, Any]:
    player, body = _voter(), visit.body(Vote)
    with campaign().db.write() as connection:
        clip = asking.clip_named(connection, body.clip_id)
        mark = _marks(connection, clip).get(body.tag) or abort(404, "This clip does not have that tag any more.")
        _cast(connection, player, clip, mark, body.vote)
        return _answer(connection, clip, body.tag, body.vote)


@blueprint.post("/annotate")
def annotate() -> dict[str, Any]:
    """Writing a tag that the cloud already shows is a vote on it."""
    player, body = _voter(), visit.body(Annotation)
    if body.category and body.category not in CATEGORIES:
        raise InputError(f"The category must be one of {', '.join(CATEGORIES)}.")
    words = vocabulary()
    try:
        tag, negated = words.clean(body.tag)
    except Refused as refusal:
        raise InputError(str(refusal)) from refusal
    answer = NO if negated else YES
    with campaign().db.write() as connection:
        clip = asking.clip_named(connection, body.clip_id)
        marks = _marks(connection, clip)
        if tag in marks:
            _cast(connection, player, clip, marks[tag], answer)
        elif (
            sum(mark.vote != UNSURE and mark.kind in ("unconfirmed", "gone") for mark in marks.values())
            >= MOST_ANNOTATIONS
        ):
            raise InputError(f"You can add up to {MOST_ANNOTATIONS} tags to one clip.")
        else:
            word = Evidence(tag, clip.id, player.id, "catalogue", answer, time.time(), chosen=ANNOTATION)
            testimony.append(connection, [word])
        if body.category and words.category(tag) is None:
            catalogue.categorise(connection, tag, body.category, imported_too=player.is_researcher)
        return _answer(connection, clip, tag, answer)


def _voter() -> Player:
    player = visitor()
    if (reason := obstacle()) or player is None:
        abort(403, OBSTACLES[reason or "account"])
    throttle("votes", player.id)
    return player


def _marks(connection: Connection, clip: Clip) -> dict[str, Mark]:
    return {mark.tag: mark for mark in asking.clouds_of(connection, [clip])[clip.id]}


def _cast(connection: Connection, player: Player, clip: Clip, mark: Mark, answer: int) -> None:
    if answer == mark.vote:
        return  # a second press, or a request that was sent again
    word = Evidence(mark.tag, clip.id, player.id, "catalogue", answer, time.time(), chosen=CLOUD)
    testimony.append(connection, [msgspec.structs.replace(word, origin=mark.origin, probability=mark.probability)])


def _answer(connection: Connection, clip: Clip, tag: str, answer: int) -> dict[str, Any]:
    marks = _marks(connection, clip)
    score = marks[tag].score if tag in marks else 0
    return {"tag": tag, "vote": answer, "score": score, "tags": list(map(mark_json, marks.values()))}
