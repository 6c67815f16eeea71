"""What each move does to a seat's hand while a round is being played."""

from msgspec.structs import replace

from earmark.game.commands import Answer, Guess, Move, Next, Pass, Pick, Say
from earmark.game.deal import Kind
from earmark.game.rules import MOST_TAGS, Refused
from earmark.game.state import Hand, Round, Said

ALLOWED: dict[Kind, tuple[type[Move], ...]] = {
    "describe": (Say, Guess, Pass),
    "scout": (Say, Next, Pass),
    "verify": (Answer, Pass),
    "bonus": (Pick, Pass),
}


def play(round: Round, move: Move, now: float) -> Hand:
    hand = round.hands[move.seat]
    if not isinstance(move, ALLOWED[round.deal.kind]):
        raise Refused("misplaced", "That move does not belong in this round.")
    match move:
        case Say():
            return _say(hand, round.hands[1 - move.seat], move, now)
        case Pass():
            return replace(hand, passing=True, acted_at=now)
        case _ if hand.finished:
            raise Refused("decided", "You have already decided.")
        case Guess():
            return replace(hand, guess=move.guess, finished=True, passing=False, acted_at=now)
        case Answer() if 0 <= move.question < len(hand.answers):
            answers = (*hand.answers[: move.question], move.answer, *hand.answers[move.question + 1 :])
            return replace(hand, answers=answers, finished=all(answers), passing=False, acted_at=now)
        case Pick() if 0 <= move.position < len(round.deal.clips[move.seat]):
            return replace(hand, pick=move.position, finished=True, passing=False, acted_at=now)
        case Next():
            return replace(hand, finished=True, acted_at=now)
    raise Refused("misplaced", "There is no such choice.")


def _say(hand: Hand, partner: Hand, move: Say, now: float) -> Hand:
    if not move.tag:  # in the log, the words of someone who has withdrawn
        return replace(hand, acted_at=now)
    if any(said.tag == move.tag for said in hand.said):
        raise Refused("repeated", f"You have already described “{move.tag}”.")
    if len(hand.said) >= MOST_TAGS:
        raise Refused("enough", f"{MOST_TAGS} tags are the most for one round.")
    echo = any(said.tag == move.tag and said.negated == move.negated for said in partner.said)
    return replace(hand, said=(*hand.said, Said(move.tag, move.negated, echo, now)), acted_at=now)
