"""The one gate for what a seat may see, on reconnect too. It is an allow-list: what is not built here is not sent.

Before the reveal nothing names a clip, the partner's choice, a known answer or the machine's confidence.
"""

from collections.abc import Callable
from typing import Any

from earmark.game.deal import Clip
from earmark.game.scoring import missed
from earmark.game.state import Game, Hand, Round

# (game, round, seat, clip) -> an address for the audio, from which none of the four can be read.
AudioAddress = Callable[[int, int, int, int], str]
View = dict[str, Any]


def view(game: Game, index: int, now: float, address: AudioAddress) -> View:
    seat, partner = game.seats[index], game.seats[1 - index]
    seen: View = {"game": game.id, "score": seat.score, "over": seat.parting is not None}
    if seat.parting:
        tally = seat.tally
        return seen | {
            "parting": seat.parting,
            "summary": {
                "tracks": [credit(clip) for clip in tally.clips],
                "tags": tally.tags,
                "agreed": tally.agreed,
                "answers": tally.answers,
                "rounds": tally.rounds,
                "won": tally.won,
            },
        }
    upcoming = game.upcoming.deal.clips[index] if game.upcoming and game.upcoming.deal else ()
    return seen | {
        "streak": game.streak,
        "clock": {"left": round(game.clock_at(now), 2), "running": game.running_since is not None},
        "partner": {"live": game.live, "away": partner.away_since is not None, "left": partner.parting is not None},
        "round": game.round and _round(game, game.round, index, now, address),
        "preload": [address(game.id, game.dealt + 1, index, clip.id) for clip in upcoming],
    }


def credit(clip: Clip) -> View:
    return {"title": clip.title, "artist": clip.artist, "licence": clip.licence}


def _round(game: Game, current: Round, index: int, now: float, address: AudioAddress) -> View:
    mine, theirs = current.hands[index], current.hands[1 - index]
    return {
        "number": current.number,
        "kind": current.deal.kind,
        "phase": current.phase,
        "company": current.company,
        "left": round(max(0.0, current.deadline - now), 2),
        "audio": [address(game.id, current.number, index, clip.id) for clip in current.deal.clips[index]],
        "questions": [question.tag for question in current.deal.questions],
        "me": _open_hand(mine) | {"guess": mine.guess, "answers": mine.answers, "pick": mine.pick},
        "partner": _open_hand(theirs),
        "reveal": _reveal(current, index) if current.phase == "reveal" else None,
    }


def _open_hand(hand: Hand) -> View:
    return {
        "heard": hand.heard,
        "tags": [f"no {said.tag}" if said.negated else said.tag for said in hand.said],
        "finished": hand.finished,
        "passing": hand.passing,
        "next": hand.moving_on,
    }


def _reveal(current: Round, index: int) -> View:
    deal, mine, theirs = current.deal, current.hands[index], current.hands[1 - index]
    my_clips, their_clips = deal.clips[index], deal.clips[1 - index]
    return {
        "outcome": current.outcome,
        "points": mine.points,
        "same": deal.same if deal.kind == "describe" else None,
        "mine": [credit(clip) for clip in my_clips],
        "theirs": [credit(clip) for clip in their_clips] if deal.kind == "describe" else [],
        "guess": theirs.guess,
        "answers": theirs.answers,
        "pick": None if theirs.pick is None else my_clips.index(their_clips[theirs.pick]),
        "missed": list(map(missed, deal.questions, mine.answers)),
    }
