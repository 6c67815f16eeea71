"""The rules' one entry point: `step(game, command, now) -> (game, events)`.

The same commands at the same times always give the same game. A move that is not allowed raises `Refused`; a command
that changes nothing returns the very same game, and need not be logged.
"""

from msgspec.structs import replace

from earmark.game import timing
from earmark.game.commands import Away, Back, Command, Fail, Hear, Join, Leave, Move, Next, Offer, Resume, Start, Tick
from earmark.game.events import Event
from earmark.game.hand import play
from earmark.game.round import begin, join, open_next, part, reveal, void
from earmark.game.rules import REMEMBERED_MOVES, Refused
from earmark.game.state import Game, Hand, Round, Seat, put


def new_game(start: Start) -> Game:
    if len(set(start.players)) != len(start.players):
        raise ValueError("Nobody plays with themselves.")
    first, second, *_ = (*map(Seat, start.players), Seat(None))
    return Game(start.game, start.rules, (first, second), start.friends, start.same_address, start.rules.game_seconds)


def step(game: Game, command: Command, now: float) -> tuple[Game, list[Event]]:
    events: list[Event] = []
    match command:
        case Move():
            game = _move(game, command, now, events)
        case _ if game.over:
            pass
        case Tick():
            game = timing.tick(game, now, events)
        case Offer() if game.wants_deal:
            game = replace(game, upcoming=command)
            if game.round is None:
                game = open_next(game, now, events)
        case Join() if game.has_room and command.player != game.seats[0].player:
            game = join(game, command, now, events)
        case Away() | Back():
            seat, away = game.seats[command.seat], isinstance(command, Away)
            if seat.person is not None and away != (seat.away_since is not None):
                game = _with_seat(game, command.seat, replace(seat, away_since=now if away else None))
        case Resume():
            game = timing.resume(game, command.seconds, now)
    return game, events


def _move(game: Game, move: Move, now: float, events: list[Event]) -> Game:
    seat, round = game.seats[move.seat], game.round
    if move.id and move.id in seat.handled:
        return game
    if game.over:
        raise Refused("late", "The game is over.")
    if isinstance(move, Leave):
        return game if seat.person is None else part(game, move.seat, "left", now, events)
    if round is None or move.round != round.number or now >= round.deadline:
        raise Refused("late", "That round has ended.")
    hand = round.hands[move.seat]
    if (isinstance(move, Hear) and hand.heard) or (isinstance(move, Next) and hand.moving_on):
        return game
    if move.id:
        game = _with_seat(game, move.seat, replace(seat, handled=(*seat.handled[1 - REMEMBERED_MOVES :], move.id)))

    match round.phase, move:
        case "loading" | "playing", Fail():
            return void(game, round, [move.seat], now, events)
        case "loading", Hear():
            round = _with_hand(round, move.seat, replace(hand, heard=True))
            return begin(game, round, now) if round.hands[1 - move.seat].heard else replace(game, round=round)
        case "loading", _:
            raise Refused("early", "The round has not begun.")
        case "playing", _:
            return _settle(game, _with_hand(round, move.seat, play(round, move, now)), now, events)
        case "reveal", Next():
            round = _with_hand(round, move.seat, replace(hand, moving_on=True))
            if all(round.hands[index].moving_on for index in game.people):
                return open_next(game, now, events)
            return replace(game, round=round)
    raise Refused("late", "That round has ended.")


def _settle(game: Game, round: Round, now: float, events: list[Event]) -> Game:
    first, second = round.hands
    if first.finished and second.finished:
        return reveal(game, round, now, events)
    if all(round.hands[index].passing for index in game.people):  # a stand-in always agrees to pass
        return reveal(game, round, now, events, "passed")
    return replace(game, round=round)


def _with_seat(game: Game, index: int, seat: Seat) -> Game:
    return replace(game, seats=put(game.seats, index, seat))


def _with_hand(round: Round, index: int, hand: Hand) -> Round:
    return replace(round, hands=put(round.hands, index, hand))
