"""What time does to a game: deadlines, grace, idleness, and the time given back after an outage."""

from collections.abc import Iterator

from msgspec.structs import replace

from earmark.game import rules
from earmark.game.events import Event, Parting
from earmark.game.round import open_next, part, reveal, void
from earmark.game.state import Game


def due(game: Game) -> float | None:
    """When the game next needs a `Tick`."""
    times = [at for at, _, _ in _partings(game)]
    if game.round:
        times.append(game.round.deadline)
    return min(times, default=None)


def tick(game: Game, now: float, events: list[Event]) -> Game:
    for at, index, parting in sorted(_partings(game)):
        if at <= now:
            return part(game, index, parting, now, events)
    round = game.round
    if round is None or now < round.deadline:
        return game
    match round.phase:
        case "loading":
            return void(game, round, [index for index in game.people if not round.hands[index].heard], now, events)
        case "playing":
            return reveal(game, round, now, events, "unfinished")
        case "reveal":
            return open_next(game, now, events)


def resume(game: Game, seconds: float, now: float) -> Game:
    first, second = (replace(seat, away_since=None if seat.person is None else now) for seat in game.seats)
    since = None if game.running_since is None else game.running_since + seconds
    if round := game.round:
        one, other = (
            replace(hand, acted_at=now, said=tuple(replace(said, at=said.at + seconds) for said in hand.said))
            for hand in round.hands
        )
        round = replace(round, hands=(one, other), began_at=round.began_at + seconds, deadline=round.deadline + seconds)
    return replace(game, seats=(first, second), running_since=since, round=round)


def _partings(game: Game) -> Iterator[tuple[float, int, Parting]]:
    live, round = game.live, game.round
    for index, seat in enumerate(game.seats):
        if seat.away_since is not None:
            yield seat.away_since + (rules.GRACE_SECONDS if live else rules.LONE_GRACE_SECONDS), index, "away"
        elif live and round and round.phase == "playing":
            hand, partner = round.hands[index], round.hands[1 - index]
            # Someone who has described the clip and waits for a silent partner is not the idle one.
            waiting = hand.finished or hand.passing or (bool(hand.said) and not (partner.said or partner.finished))
            if not waiting:
                yield hand.acted_at + rules.IDLE_SECONDS, index, "idle"
