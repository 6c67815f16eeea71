"""A round's way through its phases, and the ways in which a seat or the game ends.

    open -> loading -> playing -> reveal -> open ...
               |          |
               +----------+--> void: playback failed; nothing is kept, and the next round opens

The clock stands while a round is loading, and runs otherwise. Each function appends to `events`.
"""

from msgspec.structs import replace

from earmark.game import rules
from earmark.game.commands import Join
from earmark.game.events import Event, GameEnded, Parted, Parting, PlaybackFailed
from earmark.game.evidence import Company, Outcome
from earmark.game.harvest import harvest, tallied
from earmark.game.scoring import judge
from earmark.game.state import Game, Hand, Round, Seat, put


def open_next(game: Game, now: float, events: list[Event]) -> Game:
    """Open the round that was dealt ahead; without one, wait for its `Offer`."""
    game = replace(game, clock=game.clock_at(now), running_since=None, round=None)
    offer = game.upcoming
    if game.clock <= 0 or (offer and offer.deal is None):
        return end_game(game, now, events)
    if offer is None or offer.deal is None:
        return game
    deal = offer.deal
    company: Company
    if deal.kind == "scout":
        company = ""
    elif game.live:
        company = "friend" if game.friends else "stranger"
    else:
        company = "replay" if offer.replay else "machine"
    first, second = (
        Hand(
            heard=seat.person is None, answers=("",) * len(deal.questions), finished=seat.person is None and not company
        )
        for seat in game.seats
    )
    round = Round(game.dealt + 1, deal, company, (first, second), "loading", now, now + rules.LOAD_SECONDS)
    return replace(game, round=round, upcoming=None, dealt=round.number)


def begin(game: Game, round: Round, now: float) -> Game:
    first, second = (replace(hand, acted_at=now) for hand in round.hands)
    deadline = now + min(rules.ROUND_SECONDS, game.clock)
    round = replace(round, hands=(first, second), phase="playing", began_at=now, deadline=deadline)
    seats = (replace(game.seats[0], failures=0), replace(game.seats[1], failures=0))
    return replace(game, round=round, running_since=now, seats=seats)


def reveal(game: Game, round: Round, now: float, events: list[Event], outcome: Outcome = "") -> Game:
    """End the playing phase: judged if no `outcome` is forced on it."""
    points = (0, 0)
    if not outcome or round.deal.kind == "scout":
        outcome, points = judge(round, game.streak)
    # A penalty takes what this game has earned, and no more.
    first, second = (replace(round.hands[i], points=max(points[i], -game.seats[i].score)) for i in (0, 1))
    round = replace(round, hands=(first, second), phase="reveal", outcome=outcome, deadline=now + rules.REVEAL_SECONDS)
    events.append(harvest(game, round, now))
    streak = game.streak
    if round.deal.kind == "describe":
        streak = {"won": streak + 1, "lost": 0}.get(outcome, streak)
    return replace(game, round=round, streak=streak, seats=(tallied(game, round, 0), tallied(game, round, 1)))


def void(game: Game, round: Round, failed: list[int], now: float, events: list[Event]) -> Game:
    """Drop a round whose audio failed for some seats, and give its time back."""
    game = replace(game, round=None, running_since=None)
    for index in failed:
        seat = game.seats[index]
        if seat.person is None:
            continue
        if seat.away_since is None:
            events.append(PlaybackFailed(seat.person, round.deal.clips[index][0].id))
        game = replace(game, seats=put(game.seats, index, replace(seat, failures=seat.failures + 1)))
        if seat.failures + 1 >= (rules.FAILURES if game.live else rules.LONE_FAILURES):
            game = part(game, index, "silent", now, events)
    return game if game.over else open_next(game, now, events)


def part(game: Game, index: int, parting: Parting, now: float, events: list[Event]) -> Game:
    """A person leaves. Their partner goes on with a stand-in, for whom the next round is dealt afresh."""
    if game.round and game.round.phase == "playing":
        game = reveal(game, game.round, now, events, "unfinished")
    elif game.round and game.round.phase == "loading":
        game = replace(game, round=None)
    game = replace(_vacate(game, index, parting, events), upcoming=None)
    return game if game.people else end_game(game, now, events)


def join(game: Game, newcomer: Join, now: float, events: list[Event]) -> Game:
    if game.round and game.round.phase == "playing":
        game = reveal(game, game.round, now, events, "unfinished")
    seats = (game.seats[0], Seat(newcomer.player))
    game = replace(game, seats=seats, same_address=newcomer.same_address, round=None, upcoming=None)
    return replace(game, clock=game.rules.game_seconds, running_since=None)


def end_game(game: Game, now: float, events: list[Event]) -> Game:
    for index in game.people:
        game = _vacate(game, index, "finished", events)
    events.append(GameEnded())
    return replace(game, over=True, round=None, upcoming=None, clock=game.clock_at(now), running_since=None)


def _vacate(game: Game, index: int, parting: Parting, events: list[Event]) -> Game:
    seat = game.seats[index]
    assert seat.player is not None
    events.append(Parted(seat.player, index, parting, seat.score))
    return replace(game, seats=put(game.seats, index, replace(seat, parting=parting, away_since=None)))
