"""Who won a finished round, and the points."""

from collections.abc import Sequence
from typing import Literal

from earmark.game.deal import Question
from earmark.game.evidence import Outcome
from earmark.game.state import Round

WIN = 60
STREAK_STEP = 20  # for each win in a row before this one
LONGEST_PAID_STREAK = 7
BONUS = 50
AGREEMENT = 15
# More than a whole card of agreements earns. Known answers are yes and no alike, so one button alone loses points.
MISSED_CHECK = -90
SCOUTED_TAG = 10
PAID_SCOUTED_TAGS = 5  # nobody checks a scout's tags until later, so more of them earn nothing


def judge(round: Round, streak: int) -> tuple[Outcome, tuple[int, int]]:
    """The outcome and each seat's points, once both seats have finished."""
    deal, (first, second) = round.deal, round.hands
    match deal.kind:
        case "describe":
            if first.guess == second.guess == ("same" if deal.same else "different"):
                points = WIN + STREAK_STEP * min(streak, LONGEST_PAID_STREAK)
                return "won", (points, points)
            return "lost", (0, 0)
        case "bonus":
            picked = {deal.clips[seat][hand.pick or 0].id for seat, hand in enumerate(round.hands)}
            return ("won", (BONUS, BONUS)) if len(picked) == 1 else ("lost", (0, 0))
        case "verify":
            return "done", (
                verification_points(deal.questions, first.answers, second.answers),
                verification_points(deal.questions, second.answers, first.answers),
            )
        case "scout":
            return "done", (_scouting_points(len(first.said)), _scouting_points(len(second.said)))


def verification_points(questions: Sequence[Question], mine: Sequence[str], theirs: Sequence[str]) -> int:
    if any(map(missed, questions, mine)):
        return MISSED_CHECK
    return AGREEMENT * sum(
        answer in ("yes", "no") and (question.known is not None or answer == other)
        for question, answer, other in zip(questions, mine, theirs, strict=True)
    )


def missed(question: Question, answer: str) -> bool:
    """Whether the answer contradicts a known one. "Not sure" never does."""
    return question.known is not None and answer == ("no" if question.known else "yes")


def machine_answer(question: Question) -> Literal["yes", "no"]:
    """What the machine says in place of a partner."""
    return "yes" if (question.probability >= 0.5 if question.known is None else question.known) else "no"


def _scouting_points(tags: int) -> int:
    return SCOUTED_TAG * min(tags, PAID_SCOUTED_TAGS)
