"""The one gate for what a seat may see, on reconnect too. It is an allow-list: what has no field here is not sent.

Before the reveal nothing names a clip, the partner's choice, a known answer or the machine's confidence.
"""

from collections.abc import Callable

from msgspec import Struct

from earmark.game.deal import Clip
from earmark.game.scoring import missed
from earmark.game.state import Game, Hand, Round, Tally

# (game, round, seat, clip) -> an address for the audio, from which none of the four can be read.
AudioAddress = Callable[[int, int, int, int], str]


class Shown(Struct, gc=False):
    pass


class Credit(Shown):
    title: str
    artist: str
    licence: str


class OpenHand(Shown):
    heard: bool
    tags: list[str]
    finished: bool
    passing: bool
    next: bool


class OwnHand(OpenHand):
    guess: str
    answers: tuple[str, ...]
    pick: int | None


class Reveal(Shown):
    outcome: str
    points: int
    same: bool | None
    mine: list[Credit]
    theirs: list[Credit]
    guess: str  # this, the answers and the pick are the partner's
    answers: tuple[str, ...]
    pick: int | None
    missed: list[bool]


class RoundView(Shown):
    number: int
    kind: str
    phase: str
    company: str
    left: float
    audio: list[str]
    questions: list[str]
    me: OwnHand
    partner: OpenHand
    reveal: Reveal | None


class Clock(Shown):
    left: float
    running: bool


class Partner(Shown):
    live: bool
    away: bool
    left: bool


class Summary(Shown):
    tracks: list[Credit]
    tags: int
    agreed: int
    answers: int
    rounds: int
    won: int


class View(Shown):
    game: int
    ack: str  # the id of the move that this view answers
    score: int
    over: bool


class Playing(View):
    streak: int
    clock: Clock
    partner: Partner
    round: RoundView | None
    preload: list[str]


class Over(View):
    parting: str
    summary: Summary


def view(game: Game, index: int, now: float, address: AudioAddress, ack: str = "") -> View:
    seat, partner = game.seats[index], game.seats[1 - index]
    if seat.parting:
        return Over(game.id, ack, seat.score, True, seat.parting, _summary(seat.tally))
    upcoming = game.upcoming.deal.clips[index] if game.upcoming and game.upcoming.deal else ()
    return Playing(
        game=game.id,
        ack=ack,
        score=seat.score,
        over=False,
        streak=game.streak,
        clock=Clock(round(game.clock_at(now), 2), game.running_since is not None),
        partner=Partner(partner.person is not None, partner.away_since is not None, partner.parting is not None),
        round=_round(game, game.round, index, now, address) if game.round else None,
        preload=[address(game.id, game.dealt + 1, index, clip.id) for clip in upcoming],
    )


def credit(clip: Clip) -> Credit:
    return Credit(clip.title, clip.artist, clip.licence)


def _summary(tally: Tally) -> Summary:
    return Summary(list(map(credit, tally.clips)), tally.tags, tally.agreed, tally.answers, tally.rounds, tally.won)


def _round(game: Game, current: Round, index: int, now: float, address: AudioAddress) -> RoundView:
    deal, me, other = current.deal, current.hands[index], current.hands[1 - index]
    return RoundView(
        number=current.number,
        kind=deal.kind,
        phase=current.phase,
        company=current.company,
        left=round(max(0.0, current.deadline - now), 2),
        audio=[address(game.id, current.number, index, clip.id) for clip in deal.clips[index]],
        questions=[question.tag for question in deal.questions],
        me=OwnHand(me.heard, _tags(me), me.finished, me.passing, me.moving_on, me.guess, me.answers, me.pick),
        partner=OpenHand(other.heard, _tags(other), other.finished, other.passing, other.moving_on),
        reveal=_reveal(current, index) if current.phase == "reveal" else None,
    )


def _tags(hand: Hand) -> list[str]:
    return [f"no {said.tag}" if said.negated else said.tag for said in hand.said]


def _reveal(current: Round, index: int) -> Reveal:
    deal, mine, theirs = current.deal, current.hands[index], current.hands[1 - index]
    my_clips, their_clips = deal.clips[index], deal.clips[1 - index]
    return Reveal(
        outcome=current.outcome,
        points=mine.points,
        same=deal.same if deal.kind == "describe" else None,
        mine=list(map(credit, my_clips)),
        theirs=list(map(credit, their_clips)) if deal.kind == "describe" else [],
        guess=theirs.guess,
        answers=theirs.answers,
        pick=None if theirs.pick is None else my_clips.index(their_clips[theirs.pick]),
        missed=list(map(missed, deal.questions, mine.answers)),
    )
