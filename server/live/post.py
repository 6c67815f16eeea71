"""Delivery: events to players, and messages to the other nodes through Redis.

Nothing here waits. What must cross the network is queued, in order, for `forward_next`. Redis may lose any of it;
clients send again until they are answered.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import msgspec
import socketio

from earmark.server.live.messages import Message, Waits
from earmark.server.runtime import Wire

EVENT = b"42"  # how Engine.IO and Socket.IO begin an event that asks for no reply; a JSON array follows


@dataclass(slots=True)
class Line:
    """A player's one connection."""

    sid: str
    player: int
    address: str
    cookie: dict[str, Any]
    wire: Wire | None
    backlog: Any  # Engine.IO's queue of packets for it
    waits: Waits | None = None
    last_partner: int | None = None


@dataclass
class Post:
    server: socketio.Server
    redis_url: str | None
    channel: str
    receive: Callable[[Message], None] = field(init=False)
    node: int = 0
    lines: dict[int, Line] = field(default_factory=dict)  # by player

    def __post_init__(self) -> None:
        self._outbox = self.server.eio.create_queue()
        if self.redis_url:
            from redis import Redis

            self._publisher = Redis.from_url(self.redis_url, socket_timeout=5)
            self._subscriber: Any = Redis.from_url(self.redis_url, socket_keepalive=True, socket_timeout=None)

    def tell(self, player: int, event: str, data: Any) -> None:
        line = self.lines.get(player)
        if line and line.wire and line.backlog.empty():
            line.wire.send_encoded(EVENT + msgspec.json.encode((event, data)))
        elif line:
            self.server.emit(event, data, to=line.sid, ignore_queue=True)
        elif self.redis_url:
            self._outbox.put(partial(self.server.emit, event, data, to=room(player)))

    def hang_up(self, line: Line) -> None:
        self.server.start_background_task(self.server.disconnect, line.sid, ignore_queue=True)

    def supersede(self, player: int) -> None:
        """Close the player's connection here, as they have opened another."""
        if line := self.lines.pop(player, None):
            self.server.emit("elsewhere", {}, to=line.sid, ignore_queue=True)
            self.hang_up(line)

    def announce(self, message: Message) -> None:
        """To all nodes, this one included."""
        self.publish(message)
        self.receive(message)

    def publish(self, message: Message) -> None:
        """To the other nodes."""
        if self.redis_url:
            self._outbox.put(
                partial(self._publisher.publish, self.channel, msgspec.msgpack.encode((self.node, message)))
            )

    def forward_next(self) -> None:
        self._outbox.get()()

    def listen(self) -> None:
        """Receive the other nodes' messages until the connection to Redis breaks."""
        decode = msgspec.msgpack.Decoder(tuple[int, Message]).decode
        with self._subscriber.pubsub(ignore_subscribe_messages=True) as subscription:
            subscription.subscribe(self.channel)
            for item in subscription.listen():
                sender, message = decode(item["data"])
                if sender != self.node:
                    self.receive(message)


def room(player: int) -> str:
    return f"player:{player}"
