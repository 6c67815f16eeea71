"""From waiting to a seat. One node at a time pairs for all; each node seats the players who were matched at it."""

from earmark.game.pairing import pair
from earmark.server.live.hall import Hall, Room
from earmark.server.live.messages import Matched, Waits
from earmark.server.live.post import Post

FORGOTTEN_SECONDS = 60  # clients repeat `play`, so silence this long means that their node is gone
NOTICE_SECONDS = 4  # how long a newcomer waits for a lone player's round to end before it is cut short


class Lobby:
    def __init__(self, hall: Hall, post: Post) -> None:
        self.pairs = False  # this node holds the lobby's lock
        self._hall, self._post = hall, post
        self._waiting: dict[int, tuple[Waits, float]] = {}  # by player, with the time last heard
        self._joining: dict[int, tuple[Waits, Room, float]] = {}  # by player, with the end of the notice

    def __len__(self) -> int:
        return len(self._waiting) + len(self._joining)

    def add(self, waits: Waits) -> None:
        """Every node keeps the list, so that any of them can take over the pairing."""
        player = waits.waiter.player
        if player not in self._hall.seated and player not in self._joining:
            self._waiting[player] = (waits, self._hall.clock())

    def remove(self, player: int) -> None:
        self._waiting.pop(player, None)
        self._joining.pop(player, None)

    def tick(self) -> None:
        now = self._hall.clock()
        self._waiting = {player: item for player, item in self._waiting.items() if now - item[1] < FORGOTTEN_SECONDS}
        if self.pairs:
            for waiters in pair((waits.waiter for waits, _ in self._waiting.values()), now):
                self._post.announce(Matched(tuple(self._waiting[waiter.player][0] for waiter in waiters)))
        for player, (entrant, room, notice_ends) in list(self._joining.items()):
            round = room.table.game.round
            if room.dropped or not room.table.game.has_room:
                del self._joining[player]
                self._hall.start((entrant,))
            elif round is None or round.phase == "loading" or now >= notice_ends:
                del self._joining[player]
                self._hall.join(room, entrant)

    def seat(self, matched: Matched) -> None:
        for entrant in matched.entrants:
            self._waiting.pop(entrant.waiter.player, None)
        first = matched.entrants[0]
        if first.node != self._post.node:
            return
        if any(e.waiter.player in self._hall.seated or e.waiter.player in self._joining for e in matched.entrants):
            return  # matched twice by a repeated `play`; the other player's next one queues them again
        if len(matched.entrants) == 1 and (room := self._lone_player()):
            self._joining[first.waiter.player] = (first, room, self._hall.clock() + NOTICE_SECONDS)
        else:
            self._hall.start(matched.entrants)

    def _lone_player(self) -> Room | None:
        """People are preferred to stand-ins, also in a game that has begun."""
        promised = {room for _, room, _ in self._joining.values()}
        return next((r for r in self._hall.rooms.values() if r.table.game.has_room and r not in promised), None)
