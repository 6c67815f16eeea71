"""What the worker prepares for dealing, so that the web process deals in constant time and runs no model."""

from msgspec import Struct, field

from earmark.game.deal import Clip, Question


class Cue(Struct, frozen=True, array_like=True, gc=False):
    delay: float  # seconds into the round
    tag: str
    negated: bool = False


class Recording(Struct, frozen=True):
    """What one person typed about a clip, and when."""

    player: int
    cues: tuple[Cue, ...]


class Card(Struct, frozen=True):
    """A clip, with what a stand-in knows about it."""

    clip: Clip
    recordings: tuple[Recording, ...] = ()
    words: dict[str, float] = field(default_factory=dict)  # tag: probability, from labels and suggestions


class Quiz(Struct, frozen=True):
    """The questions worth asking about one clip, best first."""

    clip: int
    questions: tuple[Question, ...]
    barred: tuple[frozenset[int], ...]  # for each question, the players who have already spoken on it


class Deck(Struct, frozen=True):
    cards: dict[int, Card] = field(default_factory=dict)  # by clip id; playable clips only
    quizzes: tuple[Quiz, ...] = ()


class Listener(Struct):
    """What dealing knows about a person. The lists cover recent play, which the deck may not have seen yet."""

    player: int
    points: int = 0
    heard: set[int] = field(default_factory=set)
    spoken: set[tuple[int, str]] = field(default_factory=set)  # (clip, tag)
