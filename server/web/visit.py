"""The request in hand: its campaign, its settings, and who is asking."""

import random
from collections.abc import Callable
from typing import Any, TypeVar
from urllib.parse import quote

from flask import abort, current_app, g, redirect, request, session

from earmark.game.deal import Deal
from earmark.game.deck import Listener
from earmark.server.store import Campaign, players
from earmark.server.store.players import OBSTACLES, Player
from earmark.server.store.settings import Settings
from earmark.server.web.throttle import throttle

View = TypeVar("View", bound=Callable[..., Any])

MOODS = (
    "Airy",
    "Brassy",
    "Breezy",
    "Bright",
    "Funky",
    "Gentle",
    "Groovy",
    "Jazzy",
    "Lively",
    "Mellow",
    "Smooth",
    "Swift",
)
PLAYERS = ("Banjo", "Bongo", "Cello", "Fiddle", "Flute", "Harp", "Kazoo", "Lute", "Marimba", "Oboe", "Sitar", "Tuba")


def campaign() -> Campaign:
    opened: Campaign = current_app.extensions["campaign"]
    return opened


def deal_verification(listener: Listener) -> Deal | None:
    """A card of questions for one person, from the deck that games are dealt from too."""
    deal: Deal | None = current_app.extensions["stock"].deal("verify", [listener])
    return deal if deal and deal.kind == "verify" else None


def settings() -> Settings:
    current: Settings = g.settings
    return current


def visitor() -> Player | None:
    """The guest, member or researcher whom the session names."""
    player: Player | None = g.player
    return player


def ensure_player() -> Player:
    """The visitor, made a guest first if they are new. Call it only on a POST, so that crawlers create nobody."""
    if player := visitor():
        return player
    throttle("guests")
    with campaign().db.write() as connection:
        player = players.create(connection, f"{random.choice(MOODS)} {random.choice(PLAYERS)} {random.randint(10, 99)}")
    sign_in(player)
    return player


def sign_in(player: Player) -> None:
    session.permanent = True
    session.update(player=player.id, epoch=player.epoch)
    g.player = player


def sign_out() -> None:
    session.clear()
    g.player = None


def require_invitation() -> None:
    """In a campaign by invitation, outsiders get no account and see neither its names nor its words."""
    player = visitor()
    if settings().invitation_only and not (player and player.is_invited):
        abort(403, OBSTACLES["invitation"])


def require_researcher() -> None:
    """For a blueprint's `before_request`. A visitor is sent to sign in; a player is refused."""
    player = visitor()
    if player is None and request.method == "GET":
        abort(redirect(current_app.url_for("accounts.sign_in", next=request.full_path.rstrip("?"))))
    if player is None or not player.is_researcher:
        abort(403, "This area is for the campaign's researchers.")


def next_address(default: str = "/") -> str:
    """The request's `next`, if it is a path on this site."""
    target = quote(
        request.values.get("next", ""), safe="/?&=%+#"
    )  # browsers read a backslash as a slash, and drop tabs
    return target if target.startswith("/") and not target.startswith("//") else default


def accepts(size: int) -> Callable[[View], View]:
    """Let researchers send this view a body of up to `size` bytes."""

    def mark(view: View) -> View:
        vars(view)["body_limit"] = size
        return view

    return mark
