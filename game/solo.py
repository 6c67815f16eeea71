"""A card of questions answered alone. The machine takes the partner's place in the scoring, never in the evidence."""

from collections.abc import Sequence
from typing import NamedTuple

from earmark.game.deal import Deal
from earmark.game.evidence import Evidence, Listen
from earmark.game.harvest import ANSWERS
from earmark.game.rules import ROUND_SECONDS
from earmark.game.scoring import machine_answer, missed, verification_points


class Marked(NamedTuple):
    points: int
    answers: Sequence[str]  # the machine's
    missed: list[bool]
    evidence: list[Evidence]
    listen: Listen


def mark(deal: Deal, player: int, answers: Sequence[str], seconds: float, now: float, earned_today: int) -> Marked:
    """One answer for each question. A penalty takes what the day has earned, and no more."""
    clip, questions = deal.clips[0][0].id, deal.questions
    machine = [machine_answer(question) for question in questions]
    evidence = [
        Evidence(
            q.tag, clip, player, "solo", ANSWERS[a], now, chosen=q.chosen, origin=q.origin, probability=q.probability
        )
        for q, a in zip(questions, answers, strict=True)
    ]
    seconds = min(seconds, ROUND_SECONDS)  # a tab left open is not listening
    return Marked(
        max(verification_points(questions, answers, machine), -max(earned_today, 0)),
        machine,
        list(map(missed, questions, answers)),
        evidence,
        Listen(clip, player, "solo", now - seconds, seconds, outcome="done"),
    )
