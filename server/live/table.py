"""One running game: its state, its place in the log, its dealing and its stand-in."""

from collections.abc import Sequence
from random import Random

from msgspec.structs import replace

from earmark.game import partner, timing
from earmark.game.commands import AnyMove, Command, Join, Offer, Say, Start, Tick
from earmark.game.deal import Clip, kind_due
from earmark.game.deck import Card, Listener
from earmark.game.events import RoundEnded
from earmark.game.state import Game
from earmark.game.step import new_game, step
from earmark.server.live.stock import Stock
from earmark.server.store.games import Step

Seating = Sequence[tuple[Listener, float]]  # who sits down, and how long each has waited


class Table:
    """Steps collect in `unsaved` until the caller hands them to the writer."""

    def __init__(self, game: Game, seq: int, began: float, stock: Stock, random: Random) -> None:
        self.game, self.began = game, began
        self.unsaved: list[Step] = []
        self.listeners: dict[int, Listener] = {}
        self._seq, self._stock, self._random = seq, stock, random
        self._scripts: dict[int, partner.Script] = {}  # by round

    @classmethod
    def start(cls, start: Start, seating: Seating, stock: Stock, random: Random, now: float) -> "Table":
        table = cls(new_game(start), 1, now, stock, random)
        table.unsaved.append(Step(start.game, 0, now, start, seated=table._seat(seating)))
        table._deal(now)
        return table

    @classmethod
    def replay(cls, history: Sequence[tuple[float, Command]], stock: Stock, random: Random) -> "Table":
        began, start = history[0]
        assert isinstance(start, Start)
        game = new_game(start)
        for at, command in history[1:]:
            game, _ = step(game, command, at)
        table = cls(game, len(history), began, stock, random)
        if not (game.live or game.over):
            table._restore_scripts()
        return table

    def apply(self, command: Command, now: float) -> None:
        """Raises `Refused`, with nothing changed, for a move that is not allowed."""
        author = self.game.seats[command.seat].player if isinstance(command, Say) else None
        self._step(command, now, author)
        self._deal(now)

    def join(self, join: Join, seating: Seating, now: float) -> None:
        self._step(join, now, seated=self._seat(seating))
        self._deal(now)

    def due(self) -> float | None:
        deadline, planned = timing.due(self.game), self._planned()
        return planned[0] if planned and deadline and planned[0] < deadline else deadline

    def advance(self, now: float) -> None:
        """Let all happen that is due by now."""
        while (due := self.due()) is not None and due <= now:
            if (planned := self._planned()) and now < (timing.due(self.game) or now):
                author = self._scripts[planned[1].round].author if isinstance(planned[1], Say) else None
                self._step(planned[1], now, author)
            else:
                self._step(Tick(), now)
            self._deal(now)

    def _planned(self) -> tuple[float, AnyMove] | None:
        game = self.game
        if not self._scripts or game.round is None or game.round.number not in self._scripts:
            return None
        return partner.next_move(game, self._scripts[game.round.number], self._stock.deck.lexicon)

    def _seat(self, seating: Seating) -> list[tuple[int, float]]:
        self.listeners |= {listener.player: listener for listener, _ in seating}
        return [(listener.player, waited) for listener, waited in seating]

    def _step(
        self, command: Command, now: float, author: int | None = None, seated: Sequence[tuple[int, float]] = ()
    ) -> None:
        game, events = step(self.game, command, now)
        if game is self.game:
            return
        self.game = game
        typed = isinstance(command, Say) and author is not None and author == game.seats[command.seat].player
        self.unsaved.append(Step(game.id, self._seq, now, command, author, typed, events, seated))
        self._seq += 1
        for event in events:
            if isinstance(event, RoundEnded):
                self._remember(event)

    def _remember(self, ended: RoundEnded) -> None:
        for item in ended.evidence:
            self.listeners[item.player_id].note(item.clip_id, (item.tag,))

    def _deal(self, now: float) -> None:
        while self.game.wants_deal:
            game = self.game
            number, people = game.dealt + 1, game.people
            listeners = [self.listeners[player] for player in self.players()]
            deal = self._stock.deal(kind_due(game.rules, number), listeners)
            replay = False
            if deal and not game.live:
                if people == [1]:  # the dealer gives a lone person the first seat
                    deal = replace(deal, clips=(deal.clips[1], deal.clips[0]))
                script = self._write_script(number, deal.clips[1 - people[0]][0].id)
                replay = script.author is not None and deal.kind == "describe"
            self._step(Offer(deal, replay), now)

    def players(self) -> list[int]:
        return [seat.person for seat in self.game.seats if seat.person is not None]

    def _write_script(self, number: int, clip: int) -> partner.Script:
        from_deck = self._stock.deck.cards.get(clip) or Card(Clip(clip))
        script = partner.write_script(from_deck, self.players()[0], self._random)
        self._scripts = {n: s for n, s in self._scripts.items() if n == number - 1} | {number: script}
        return script

    def _restore_scripts(self) -> None:
        """Scripts hold other people's words, so they are not in the log. Write them again from the deck."""
        game = self.game
        seat = 1 - game.people[0]
        if game.round:
            self._write_script(game.round.number, game.round.deal.clips[seat][0].id)
        if game.upcoming and game.upcoming.deal:
            self._write_script(game.dealt + 1, game.upcoming.deal.clips[seat][0].id)
