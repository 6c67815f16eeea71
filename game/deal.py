"""What a round is played with. All of it is secret until `view` lets it through."""

from typing import Literal

from msgspec import Struct

from earmark.game.rules import BONUS_EVERY, Rules

# describe: same or different?  scout: be the first to describe a clip, alone.
# verify: yes or no to suggested tags.  bonus: which of three is the odd one out?
Kind = Literal["describe", "scout", "verify", "bonus"]


class Clip(Struct, frozen=True, gc=False):
    id: int
    title: str = ""
    artist: str = ""
    licence: str = ""


class Question(Struct, frozen=True, gc=False):
    tag: str
    chosen: str = "uncertain"  # why it is asked: uncertain, audit (at random) or known (to check the player)
    origin: str = ""  # what suggested it: neighbours, svm, both, or people (one person's word so far)
    probability: float = 0.5
    known: bool | None = None


class Deal(Struct, frozen=True, gc=False):
    kind: Kind
    clips: tuple[tuple[Clip, ...], tuple[Clip, ...]]  # for each seat: one clip, or three in the seat's own order
    questions: tuple[Question, ...] = ()
    odd: int | None = None  # in a bonus round, the clip that audio similarity would pick

    @property
    def same(self) -> bool:
        return self.clips[0][0].id == self.clips[1][0].id


def kind_due(rules: Rules, number: int) -> Kind:
    """The kind that round `number` (from 1) should be. The dealer falls back to describing when it has no such deal."""
    if rules.verify_every and number % rules.verify_every == 0:
        return "verify"
    if rules.bonus_rounds and number % BONUS_EVERY == 0:
        return "bonus"
    return "describe"
