"""One web process's share of the play: it routes messages, keeps time, and keeps its claim on its games."""

import logging
import time
from collections.abc import Callable, Sequence

from earmark.server.live import messages, metrics
from earmark.server.live.hall import Hall
from earmark.server.live.lobby import Lobby
from earmark.server.live.ownership import Ownership
from earmark.server.live.post import Post
from earmark.server.live.stock import Stock
from earmark.server.live.writer import Writer
from earmark.server.runtime import Offload
from earmark.server.store import Campaign, games
from earmark.server.store.database import StoreUnavailable
from earmark.server.store.pacing import CROWD
from earmark.server.tickets import Tickets

log = logging.getLogger(__name__)

COMMIT_SECONDS = 0.018  # the least time between commits; one costs as much as several moves
TICK_SECONDS = 0.05
UPKEEP_SECONDS = 0.5
VETTING_SECONDS = 5
# On a machine too slow for `capacity`, long turns close the door first. A small crowd is never their cause.
STRAINED_SECONDS = 0.05
SMOOTHING = 0.03


class Node:
    def __init__(
        self, campaign: Campaign, stock: Stock, post: Post, tickets: Tickets, offload: Offload, capacity: int
    ) -> None:
        self.campaign, self.stock, self.post, self.offload, self.capacity = campaign, stock, post, offload, capacity
        self.writer = Writer(self._commit, offload, post.server.eio.create_event())
        self.hall = Hall(stock, self.writer, post, tickets)
        self.lobby = Lobby(self.hall, post)
        self.turn = 0.0  # seconds to take, store and answer the moves that have gathered, smoothed
        self._ownership: Ownership | None = None
        self._vetted: tuple[int, float] | None = None
        post.receive = self._receive
        self.upkeep()

    @property
    def available(self) -> bool:
        return self._ownership is not None

    @property
    def full(self) -> bool:
        playing = len(self.hall.seated) + len(self.lobby)
        return playing >= self.capacity or (playing >= CROWD and self.turn > STRAINED_SECONDS)

    def run(self) -> None:
        metrics.CONNECTED.set_function(lambda: len(self.post.lines))
        metrics.SEATED.set_function(lambda: len(self.hall.seated))
        metrics.TURN.set_function(lambda: self.turn)
        duties = [self._write_soon, self._tick_soon, self._upkeep_soon]
        if self.post.redis_url:
            duties += [self.post.forward_next, self.post.listen]
        for duty in duties:
            self.post.server.start_background_task(self._forever, duty)

    def upkeep(self) -> None:
        """Renew this node's locks, take over the games of dead nodes, and load what the worker has prepared."""
        try:
            ownership = self._ownership or self.offload(Ownership, self.campaign, self.stock)
            self.post.node = ownership.node
            self.lobby.pairs = self.offload(ownership.holds_lobby)
        except StoreUnavailable:
            self._resign()
            raise
        dropped = set(self.hall.dropped)
        try:
            orphans = self.offload(ownership.orphans, dropped)
        except Exception:
            if self._ownership is None:
                self.offload(ownership.close)
            raise
        self._ownership = ownership  # only now: a game started earlier would have been taken for an inherited one
        self.hall.dropped -= dropped
        for table, last_step_at in orphans:
            self.hall.adopt(table, last_step_at)
        self.offload(self.stock.refresh)
        # Not only on a change: someone who was excluded while waiting takes their seat later.
        vetting = (self.stock.revisions["moderation"], time.monotonic() // VETTING_SECONDS)
        if vetting != self._vetted:
            self._vetted = vetting
            self.hall.dismiss(self.offload(self._unwelcome))

    def _resign(self) -> None:
        ownership, self._ownership = self._ownership, None
        self.lobby.pairs = False
        self.hall.drop_all()
        if ownership:
            self.offload(ownership.close)

    def _commit(self, steps: Sequence[games.Step]) -> None:
        if not (ownership := self._ownership):
            raise StoreUnavailable("This node has lost its connection to the database.")
        ownership.commit(steps)

    def _unwelcome(self) -> list[int]:
        with self.campaign.db.read() as connection:
            return games.unwelcome(connection)

    def _receive(self, message: messages.Message) -> None:
        hall, lobby, post = self.hall, self.lobby, self.post
        match message:
            case messages.Moved(player, move) if player in hall.seated:
                hall.move(player, move)
            case messages.Waits():
                lobby.add(message)
            case messages.StopsWaiting(player):
                lobby.remove(player)
            case messages.Matched():
                lobby.seat(message)
            case messages.Seated(players):
                for player in players:
                    lobby.remove(player)
                    if line := post.lines.get(player):
                        line.waits = None
            case messages.Arrived(player, node):
                if node != post.node:
                    post.supersede(player)
                if player in hall.seated:
                    hall.arrive(player, node)
            case messages.Departed(player, node):
                lobby.remove(player)
                if player in hall.seated:
                    hall.depart(player, node)
            case messages.RollCall(players):
                for player in players:
                    if player in post.lines:
                        post.announce(messages.Arrived(player, post.node))

    def _write_soon(self) -> None:
        self.writer.wait()
        began = time.monotonic()
        self.hall.take_moves()
        self.writer.flush()
        took = time.monotonic() - began
        self.turn += SMOOTHING * (min(took, 1) - self.turn)
        self.post.server.sleep(max(0, COMMIT_SECONDS - took))

    def _tick_soon(self) -> None:
        self.post.server.sleep(TICK_SECONDS)
        self.hall.tick()
        self.lobby.tick()

    def _upkeep_soon(self) -> None:
        self.post.server.sleep(UPKEEP_SECONDS)
        self.upkeep()

    def _forever(self, duty: Callable[[], None]) -> None:
        while True:
            try:
                duty()
            except StoreUnavailable as error:
                log.error("%s", error)
            except Exception:
                log.exception("%s failed, and is tried again.", duty.__name__)
                self.post.server.sleep(UPKEEP_SECONDS)
