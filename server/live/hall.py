"""The games that this node runs. Each change goes: step, store, and only then tell the players."""

import heapq
import time
from collections import deque
from collections.abc import Callable, Iterable
from functools import lru_cache, partial
from random import Random

import msgspec
from msgspec.structs import replace

from earmark.game.commands import AnyMove, Away, Back, Join, Leave, Resume, Say, Start
from earmark.game.events import Parted
from earmark.game.rules import Refused
from earmark.game.view import view
from earmark.server.live import metrics
from earmark.server.live.messages import RollCall, Seated, Waits
from earmark.server.live.post import Post
from earmark.server.live.stock import Stock
from earmark.server.live.table import Seating, Table
from earmark.server.live.writer import Entry, Writer
from earmark.server.tickets import Tickets

TROUBLE = "The server could not save your last move. It will be sent again; nothing that was confirmed is lost."


class Room:
    """A table, with what the hall keeps about it."""

    def __init__(self, table: Table, drop: Callable[["Room"], None], tickets: Tickets, address: str = "") -> None:
        self.table = table
        self.address = address  # of the first player
        # Each view repeats the addresses of its round and the next.
        self.audio = lru_cache(maxsize=12)(partial(tickets.address, issued=table.began))
        self.nodes: dict[int, int] = {}  # where each player is connected
        self.alarm: float | None = None
        self.dropped = False
        self._drop = drop

    def drop(self) -> None:
        self._drop(self)

    def seat_of(self, player: int) -> int:
        return int(self.table.game.seats[1].player == player)


class Hall:
    def __init__(
        self, stock: Stock, writer: Writer, post: Post, tickets: Tickets, clock: Callable[[], float] = time.time
    ) -> None:
        self.rooms: dict[int, Room] = {}  # by game
        self.seated: dict[int, Room] = {}  # by player, until their leaving is stored
        self.dropped: set[int] = set()  # games to load from the log again
        self.clock = clock
        self._stock, self._writer, self._post, self._tickets = stock, writer, post, tickets
        self._alarms: list[tuple[float, int]] = []
        self._moves: deque[tuple[int, AnyMove]] = deque()
        self._random = Random()
        self._newest = 0

    def start(self, entrants: tuple[Waits, ...]) -> None:
        now, first, last = self.clock(), entrants[0].waiter, entrants[-1].waiter
        # Microseconds: rising ids keep running games' rows together on disk, and a browser's numbers hold 53 bits.
        self._newest = max(self._newest + 1, int(now * 1e6))
        start = Start(
            self._newest,
            self._stock.settings.rules,
            tuple(entrant.waiter.player for entrant in entrants),
            friends=bool(first.friend),
            same_address=first is not last and first.address == last.address,
        )
        table = Table.start(start, _seating(entrants, now), self._stock, self._random, now)
        self._seat(Room(table, self._drop, self._tickets, first.address), entrants, now)

    def join(self, room: Room, entrant: Waits) -> None:
        now = self.clock()
        join = Join(entrant.waiter.player, entrant.waiter.address == room.address)
        room.table.join(join, _seating((entrant,), now), now)
        self._seat(room, (entrant,), now)

    def adopt(self, table: Table, last_step_at: float) -> None:
        """Go on with a game that was replayed from its log."""
        room, now = Room(table, self._drop, self._tickets), self.clock()
        self.rooms[table.game.id] = room
        self.seated |= dict.fromkeys(table.players(), room)
        table.apply(Resume(max(0.0, now - last_step_at)), now)
        self._save(room, now, then=lambda: self._post.announce(RollCall(tuple(table.players()))))

    def move(self, player: int, move: AnyMove) -> None:
        """Moves wait for the next commit anyway, and cost much less when taken in a row, with the code in the cache."""
        self._moves.append((player, move))
        self._writer.wake()

    def take_moves(self) -> None:
        while self._moves:
            player, move = self._moves.popleft()
            if player in self.seated:  # or else it is sent again
                self._take(player, move)

    def _take(self, player: int, move: AnyMove) -> None:
        room, now = self.seated[player], self.clock()
        table, seat = room.table, room.seat_of(player)
        if room.alarm is not None and room.alarm <= now:
            table.advance(now)
        answer = None
        try:
            if table.game.seats[seat].person is None:
                raise Refused("late", "You have left this game.")
            if table.game.seats[seat].away_since is not None:
                table.apply(Back(seat), now)
            if isinstance(move, Say) and move.id not in table.game.seats[seat].handled:
                tag, negated = self._stock.vocabulary.clean(move.tag)
                move = replace(move, tag=tag, negated=negated)
            table.apply(replace(move, seat=seat), now)
        except Refused as refusal:
            metrics.REFUSED.labels(refusal.reason).inc()
            answer = {"id": move.id, "reason": refusal.reason, "message": str(refusal)}
        if answer:
            self._save(room, now, then=lambda: self._post.tell(player, "refused", answer))
        else:
            self._save(room, now, asker=player, ack=move.id)

    def arrive(self, player: int, node: int) -> None:
        room, now = self.seated[player], self.clock()
        room.nodes[player] = node
        room.table.apply(Back(room.seat_of(player)), now)
        self._save(room, now, asker=player)

    def depart(self, player: int, node: int) -> None:
        self.take_moves()  # a move that came after this would say that they are back
        room, now = self.seated[player], self.clock()
        if room.nodes.get(player) == node:  # otherwise they have already come back at another node
            room.table.apply(Away(room.seat_of(player)), now)
            self._save(room, now)

    def dismiss(self, players: Iterable[int]) -> None:
        for player in players:
            if player in self.seated:
                self.move(player, Leave(round=0))

    def tick(self) -> None:
        self.take_moves()  # they came before the deadline
        now = self.clock()
        while self._alarms and self._alarms[0][0] <= now:
            at, game = heapq.heappop(self._alarms)
            if (room := self.rooms.get(game)) and room.alarm == at:
                room.alarm = None
                try:
                    room.table.advance(now)
                    self._save(room, now)
                except Exception:
                    room.drop()  # or it would stand still, with no alarm
                    raise

    def drop_all(self) -> None:
        for room in list(self.rooms.values()):
            room.drop()

    def _seat(self, room: Room, entrants: tuple[Waits, ...], now: float) -> None:
        players = tuple(entrant.waiter.player for entrant in entrants)
        self.rooms[room.table.game.id] = room
        self.seated |= dict.fromkeys(players, room)
        room.nodes |= {entrant.waiter.player: entrant.node for entrant in entrants}
        self._save(room, now, then=lambda: self._post.announce(Seated(players)))

    def _save(
        self, room: Room, now: float, asker: int | None = None, ack: str = "", then: Callable[[], None] | None = None
    ) -> None:
        """Queue the table's new steps, and the views that its players get once those are stored."""
        table = room.table
        steps, table.unsaved, game = table.unsaved, [], table.game
        parted = [event.player for step in steps for event in step.events if isinstance(event, Parted)]
        views: list[tuple[int, msgspec.Raw]] = []
        for index, seat in enumerate(game.seats):
            player = seat.player
            if player is not None and (player == asker or (steps and seat.parting is None) or player in parted):
                seen = view(game, index, now, room.audio, ack if player == asker else "")
                views.append((player, msgspec.Raw(msgspec.json.encode(seen))))  # while it is in the cache

        def stored() -> None:
            for player in parted:
                self._unseat(player, room)
            if game.over:
                self.rooms.pop(game.id, None)
            for player, seen in views:
                self._post.tell(player, "view", seen)
            if then:
                then()

        self._writer.submit(Entry(room, steps, stored))
        if (due := table.due()) is not None and (room.alarm is None or due < room.alarm):
            room.alarm = due
            heapq.heappush(self._alarms, (due, game.id))

    def _unseat(self, player: int, room: Room) -> None:
        if self.seated.get(player) is room:
            del self.seated[player]
        if line := self._post.lines.get(player):
            line.last_partner = room.table.game.seats[1 - room.seat_of(player)].player

    def _drop(self, room: Room) -> None:
        if room.dropped:
            return
        metrics.DROPPED.inc()
        room.dropped = True
        self.rooms.pop(room.table.game.id, None)
        self.dropped.add(room.table.game.id)
        for player in room.table.listeners:
            if self.seated.get(player) is room:
                del self.seated[player]
                self._post.tell(player, "trouble", {"message": TROUBLE})
                if line := self._post.lines.get(player):
                    self._post.hang_up(line)


def _seating(entrants: tuple[Waits, ...], now: float) -> Seating:
    return [(entrant.listener, max(0.0, now - entrant.waiter.since)) for entrant in entrants]
