"""What the worker prepares for dealing, so that the web process deals in constant time and runs no model."""

from collections.abc import Iterable

from msgspec import Struct, field

from earmark.game.deal import Clip, Question


class Cue(Struct, frozen=True, array_like=True, gc=False):
    delay: float  # seconds into the round
    tag: str
    negated: bool = False


class Recording(Struct, frozen=True, gc=False):
    """What one person typed about a clip, and when."""

    player: int
    cues: tuple[Cue, ...]


class Card(Struct, frozen=True, gc=False):
    """A clip, with what a stand-in knows about it."""

    clip: Clip
    recordings: tuple[Recording, ...] = ()
    words: dict[str, float] = field(default_factory=dict)  # tag: probability, from labels and suggestions
    sound: tuple[float, ...] = ()  # a short unit vector; the inner product of two is their similarity
    track: int | None = None
    listens: int = 0  # of any kind, as far as the deck knows
    describers: tuple[int, ...] = ()  # the latest people to have described it


class Quiz(Struct, frozen=True, gc=False):
    """The questions worth asking about one clip, best first, followed by any with a known answer."""

    clip: int
    questions: tuple[Question, ...]
    barred: tuple[frozenset[int], ...]  # for each question, the players who have already spoken on it
    urgent: bool = False  # it holds one of a new tag's first suggestions


class Deck(Struct, frozen=True):
    cards: dict[int, Card] = field(default_factory=dict)  # by clip id, most worth describing first; playable clips only
    quizzes: tuple[Quiz, ...] = ()  # most worth asking first
    audits: tuple[Quiz, ...] = ()  # each begins with a suggestion that was drawn at random
    checks: tuple[Quiz, ...] = ()  # each holds a known answer
    proven: frozenset[int] = frozenset()  # players whose answers have turned out good
    skills: dict[int, float] = field(default_factory=dict)  # from 0 to 1, by the rounds that a player wins
    lexicon: dict[str, float] = field(default_factory=dict)  # for stand-ins; see `partner.lexicon_of`


class Listener(Struct):
    """What dealing knows about a person. The lists cover recent play, which the deck may not have seen yet."""

    player: int
    heard: set[int] = field(default_factory=set)
    spoken: dict[int, tuple[str, ...]] = field(default_factory=dict)  # by clip, the tags typed or asked

    def note(self, clip: int, tags: Iterable[str]) -> None:
        self.spoken[clip] = (*self.spoken.get(clip, ()), *tags)
