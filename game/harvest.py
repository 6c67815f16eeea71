"""Turn an ended round into evidence, and into each seat's tally."""

from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from earmark.game.events import RoundEnded
from earmark.game.evidence import NO, UNSURE, YES, Comparison, Evidence, Listen
from earmark.game.state import Game, Round, Seat

ANSWERS = {"yes": YES, "no": NO, "unsure": UNSURE}


def harvest(game: Game, round: Round, now: float) -> RoundEnded:
    evidence: list[Evidence] = []
    listens: list[Listen] = []
    comparisons: list[Comparison] = []
    points: dict[int, int] = {}
    for index, seat in enumerate(game.seats):
        if (player := seat.person) is None:
            continue
        hand, clips = round.hands[index], round.deal.clips[index]
        setting: dict[str, Any] = {
            "player_id": player,
            "game_id": game.id,
            "round": round.number,
            "outcome": round.outcome,
            "company": round.company,
            "partner_id": game.seats[1 - index].person,
            "same_address": game.same_address and game.live,
        }
        evidence += _words(round, index, setting)
        seconds = (now - round.began_at) / len(clips)
        listens += (
            Listen(c.id, kind=round.deal.kind, at=round.began_at, seconds=seconds, guess=hand.guess, **setting)
            for c in clips
        )
        if hand.pick is not None:
            odd = clips[hand.pick].id
            first, second = sorted(clip.id for clip in clips if clip.id != odd)
            comparisons.append(Comparison(player, odd, first, second, now, game.id, round.number))
        points[player] = hand.points
    return RoundEnded(tuple(evidence), tuple(listens), tuple(comparisons), points)


def tallied(game: Game, round: Round, index: int) -> Seat:
    seat, hand = game.seats[index], round.hands[index]
    if seat.person is None:
        return seat
    witnessed = game.live and round.deal.same
    theirs = {(said.tag, said.negated) for said in round.hands[1 - index].said} if witnessed else set()
    tally = replace(
        seat.tally,
        clips=(*seat.tally.clips, *(clip for clip in round.deal.clips[index] if clip not in seat.tally.clips)),
        tags=seat.tally.tags + len(hand.said),
        agreed=seat.tally.agreed + sum((said.tag, said.negated) in theirs for said in hand.said),
        answers=seat.tally.answers + sum(answer in ("yes", "no") for answer in hand.answers),
        rounds=seat.tally.rounds + 1,
        won=seat.tally.won + (hand.points > 0),
    )
    return replace(seat, tally=tally, score=seat.score + hand.points)


def _words(round: Round, index: int, setting: dict[str, Any]) -> Iterator[Evidence]:
    hand, clip = round.hands[index], round.deal.clips[index][0].id
    for said in hand.said:
        yield Evidence(
            said.tag, clip, source="typed", answer=NO if said.negated else YES, at=said.at, echo=said.echo, **setting
        )
    for question, answer in zip(round.deal.questions, hand.answers, strict=True):
        if answer:
            yield Evidence(
                question.tag,
                clip,
                source="verified",
                answer=ANSWERS[answer],
                at=hand.acted_at,
                chosen=question.chosen,
                origin=question.origin,
                probability=question.probability,
                **setting,
            )
