"""The Socket.IO events: who may connect, and who may play.

Handlers sit on the underlying Socket.IO server, without a Flask context each, and keep a client's events in order.
"""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Annotated, Any, Literal, NamedTuple

import msgspec
from socketio.exceptions import ConnectionRefusedError as Unwanted

from earmark.game.commands import AnyMove
from earmark.game.deck import Listener
from earmark.game.pairing import FRIEND_CODE, Waiter
from earmark.server import proxy
from earmark.server.live import messages, metrics
from earmark.server.live.gate import Gate
from earmark.server.live.node import Node
from earmark.server.live.post import EVENT, Line, room
from earmark.server.runtime import WIRE, Offload
from earmark.server.store import decks, games, players, settings
from earmark.server.store.database import StoreUnavailable

# Connections beyond the seats, for players who are reading an end screen or being told that the server is full.
SPARE_SHARE, SPARE_LINES = 0.25, 100

LOBBY = {
    "idle": "",
    "waiting": "Looking for a partner.",
    "empty": "There is no music to play yet. If some was just imported, it will be ready in a moment.",
    "full": "The server is full. Please try again in a few minutes.",
    **players.OBSTACLES,
}

ReadCookie = Callable[[dict[str, Any]], Mapping[str, Any]]  # a WSGI environment's session


class Play(msgspec.Struct):
    friend: Annotated[str, msgspec.Meta(pattern=rf"\A({FRIEND_CODE.pattern})?\Z")] = ""


_decode_move = msgspec.json.Decoder(tuple[Literal["move"], AnyMove]).decode


class Standing(NamedTuple):
    seated: bool
    obstacle: str | None = None
    listener: Listener | None = None


class Sockets:
    def __init__(self, node: Node, read_cookie: ReadCookie, offload: Offload) -> None:
        self._node, self._post, self._read_cookie, self._offload = node, node.post, read_cookie, offload
        self._lines: dict[str, Line] = {}  # by sid
        for event in ("connect", "disconnect", "play", "cancel", "move"):
            node.post.server.on(event, getattr(self, event))
        self._gate = Gate(node.post.server)

    def connect(self, sid: str, environ: dict[str, Any], _auth: object = None) -> None:
        cookie, server = dict(self._read_cookie(environ)), self._post.server
        connection = server.manager.eio_sid_from_sid(sid, "/")
        backlog = server.eio.sockets[connection].queue
        try:
            standing = self._offload(self._standing, cookie, False)
        except StoreUnavailable:
            raise Unwanted("unavailable") from None
        if standing is None:
            raise Unwanted("unknown")
        if not standing.seated and len(self._lines) >= (1 + SPARE_SHARE) * self._node.capacity + SPARE_LINES:
            metrics.TURNED_AWAY.inc()
            raise Unwanted("full")
        # Behind a proxy that nobody configured, all pairs would count as sharing a room.
        address = "" if proxy.is_unconfigured(environ) else environ.get("REMOTE_ADDR")
        line = self._lines[sid] = Line(sid, cookie["player"], address or sid, cookie, environ.get(WIRE), backlog)
        if line.wire:
            line.wire.shortcut = partial(self._move_at_once, connection, line)
        self._post.server.start_background_task(self._greet, line, standing.seated)  # once the handshake is sent

    def disconnect(self, sid: str, _reason: object = None) -> None:
        line = self._lines.pop(sid, None)
        if line and self._post.lines.get(line.player) is line:
            del self._post.lines[line.player]
            # Not from here: sending to a dead connection calls this handler, in the middle of the hall's work.
            self._post.server.start_background_task(self._part, line.player)

    def play(self, sid: str, data: object = None, *_: object) -> None:
        if not (line := self._line(sid)):
            return
        try:
            friend = msgspec.convert(data or {}, Play).friend
        except msgspec.ValidationError:
            self._refuse(line, data, "That friend link is not complete.")
            return
        if line.waits and line.waits.waiter.friend == friend:
            self._post.announce(line.waits)
        elif self._node.available:
            self._enter(line, friend)

    def cancel(self, sid: str, *_: object) -> None:
        if (line := self._line(sid)) and line.player not in self._node.hall.seated:
            line.waits = None
            self._post.announce(messages.StopsWaiting(line.player))
            self._tell_lobby(line, "idle")

    def move(self, sid: str, data: object = None, *_: object) -> None:
        if not (line := self._line(sid)):
            return
        try:
            self._route(line, msgspec.convert(data, AnyMove))
        except msgspec.ValidationError as error:
            self._refuse(line, data, f"Not a valid move: {str(error)[:200]}")

    def _move_at_once(self, connection: str, line: Line, packet: bytes) -> bool:
        """A valid move, straight from the wire. Any other packet goes through Socket.IO to the handlers above."""
        if not packet.startswith(EVENT):
            return False
        try:
            _, move = _decode_move(packet.removeprefix(EVENT))
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            return False
        if self._gate.admits(connection) and self._post.lines.get(line.player) is line:
            self._route(line, move)
        return True

    def _route(self, line: Line, move: AnyMove) -> None:
        if line.player in self._node.hall.seated:
            self._node.hall.move(line.player, move)
        elif self._post.redis_url or self._node.hall.dropped or not self._node.available:
            self._post.publish(messages.Moved(line.player, move))  # if nobody has the game yet, it is sent again
        else:
            self._post.tell(line.player, "refused", {"id": move.id, "reason": "late", "message": "The game is over."})

    def _greet(self, line: Line, seated: bool) -> None:
        if line.sid not in self._lines:
            return
        self._post.supersede(line.player)
        self._post.lines[line.player] = line
        if self._post.redis_url:
            self._post.server.enter_room(line.sid, room(line.player))
        self._post.announce(messages.StopsWaiting(line.player))
        self._post.announce(messages.Arrived(line.player, self._post.node))
        ended_meanwhile = not self._post.redis_url and not self._node.hall.dropped
        if line.player not in self._node.hall.seated and (not seated or ended_meanwhile):
            self._tell_lobby(line, "idle")

    def _part(self, player: int) -> None:
        if player not in self._post.lines:
            self._post.announce(messages.Departed(player, self._post.node))

    def _enter(self, line: Line, friend: str) -> None:
        node, post = self._node, self._post
        try:
            standing = self._offload(self._standing, line.cookie, not node.full)
        except StoreUnavailable:
            return  # the client asks again
        if post.lines.get(line.player) is not line:
            return
        if standing is None:
            post.hang_up(line)
        elif standing.seated or line.player in node.hall.seated:
            post.announce(messages.Arrived(line.player, post.node))
        elif standing.obstacle:
            self._tell_lobby(line, standing.obstacle)
        elif standing.listener is None or node.full:
            metrics.TURNED_AWAY.inc()
            self._tell_lobby(line, "full")
        elif not node.stock.deck.cards:
            self._tell_lobby(line, "empty")
        else:
            waiter = Waiter(line.player, node.hall.clock(), line.address, friend, line.last_partner)
            line.waits = messages.Waits(waiter, standing.listener, post.node)
            self._tell_lobby(line, "waiting")
            post.announce(line.waits)

    def _standing(self, cookie: Mapping[str, Any], for_play: bool) -> Standing | None:
        with self._node.campaign.db.read() as connection:
            if not (player := players.identify(connection, cookie)):
                return None
            seated = games.is_seated(connection, player.id)
            if not for_play:
                return Standing(seated)
            return Standing(seated, player.obstacle(settings.load(connection)), decks.listener(connection, player))

    def _line(self, sid: str) -> Line | None:
        """The sender of an event, if it is a player's current connection."""
        line = self._lines.get(sid)
        return line if line and self._post.lines.get(line.player) is line else None

    def _refuse(self, line: Line, data: object, message: str) -> None:
        metrics.REFUSED.labels("malformed").inc()
        sent = data.get("id") if isinstance(data, dict) else ""
        answer = {"id": sent[:32] if isinstance(sent, str) else "", "reason": "malformed", "message": message}
        self._post.tell(line.player, "refused", answer)

    def _tell_lobby(self, line: Line, state: str) -> None:
        self._post.tell(line.player, "lobby", {"state": state, "message": LOBBY[state]})
