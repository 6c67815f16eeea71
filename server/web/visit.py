"""The request in hand: its campaign, its settings, and who is asking."""

from collections.abc import Callable
from random import Random
from typing import Any, TypeVar
from urllib.parse import quote

import msgspec
from flask import Response, abort, current_app, g, redirect, request, session

from earmark.game.nicknames import nickname
from earmark.game.tags import Vocabulary
from earmark.server.errors import InputError
from earmark.server.store import Campaign, players
from earmark.server.store.players import OBSTACLES, Player
from earmark.server.store.settings import Settings
from earmark.server.web.throttle import throttle

T = TypeVar("T")
View = TypeVar("View", bound=Callable[..., Any])


def campaign() -> Campaign:
    opened: Campaign = current_app.extensions["campaign"]
    return opened


def settings() -> Settings:
    current: Settings = g.settings
    return current


def vocabulary() -> Vocabulary:
    current: Vocabulary = current_app.extensions["stock"].vocabulary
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
        player = players.create(connection, nickname(Random()))
    sign_in(player)
    return player


def sign_in(player: Player) -> None:
    session.permanent = True
    session.update(player=player.id, epoch=player.epoch)
    g.player = player


def sign_out() -> None:
    session.clear()
    g.player = None


def admitted() -> Player:
    """The visitor, if they may give evidence."""
    player = visitor() or abort(403, "Your session has ended. Reload the page.")
    if obstacle := player.obstacle(settings()):
        abort(403, OBSTACLES[obstacle])
    return player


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
    # Quoted, because browsers read a backslash as a slash, and drop tabs.
    target = quote(request.values.get("next", ""), safe="/?&=%+#")
    return target if target.startswith("/") and not target.startswith("//") else default


def body(shape: type[T]) -> T:
    """The request's JSON."""
    try:
        return msgspec.json.decode(request.get_data(), type=shape)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise InputError(f"Not a valid request: {error}") from error


def download(content: str, mimetype: str, name: str) -> Response:
    """A response that the browser saves under this name, which must be a plain one of ours."""
    return Response(content, mimetype=mimetype, headers={"Content-Disposition": f"attachment; filename={name}"})


def accepts(size: int) -> Callable[[View], View]:
    """Let researchers send this view a body of up to `size` bytes."""

    def mark(view: View) -> View:
        vars(view)["body_limit"] = size
        return view

    return mark
