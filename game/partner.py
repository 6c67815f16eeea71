"""The stand-in: a replay of a recorded seat or, failing that, the machine speaking from labels and suggestions.

It knows its own clip and what the person has shown. It never reads which clip the person has.
"""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from random import Random
from typing import Literal

from msgspec import Struct

from earmark.game.categories import COMMON
from earmark.game.commands import Answer, AnyMove, Guess, Pick, Say
from earmark.game.deck import Card, Cue
from earmark.game.rules import MOST_TAGS
from earmark.game.scoring import machine_answer
from earmark.game.state import Game, Said

SPOKEN_WORDS = 4
LIKELY = 0.5  # the machine says what it thinks likely, or else its best two words
THINKING_SECONDS = 0.8
RECORDED = 0.85  # how likely a tag is, given that one person typed it
UNLISTED = 0.3  # a tag that the card lacks is this much less likely than on a random clip
SLIP = 0.05  # anyone may type a tag that does not fit; no single tag decides alone

Lexicon = Mapping[str, float]  # each word that the stand-in understands: the share of clips that it fits


class Script(Struct, frozen=True):
    """A stand-in's part in one round."""

    author: int | None  # whose recording it replays
    cues: tuple[Cue, ...]
    beliefs: Mapping[str, float]  # about its own clip
    hunch: Literal["same", "different"]  # for when the person's tags leave it undecided


def lexicon_of(cards: Collection[Card], music_words: Iterable[str] = COMMON) -> dict[str, float]:
    shares: Counter[str] = Counter()
    for card in cards:
        shares.update(_beliefs(card))
    return dict.fromkeys(music_words, 0.0) | {tag: total / len(cards) for tag, total in shares.items()}


def write_script(card: Card, person: int, random: Random) -> Script:
    """Nobody meets their own recording."""
    hunch: Literal["same", "different"] = "same" if random.random() < 0.5 else "different"
    if recordings := [recording for recording in card.recordings if recording.player != person and recording.cues]:
        recording = random.choice(recordings)
        return Script(recording.player, recording.cues, _beliefs(card), hunch)
    best = sorted(card.words, key=card.words.__getitem__, reverse=True)
    words = [tag for tag in best if card.words[tag] >= LIKELY] or best[:2]
    spoken = random.sample(words, min(SPOKEN_WORDS, len(words)))
    timed = (Cue(3 * position + random.uniform(2.5, 4.5), tag) for position, tag in enumerate(spoken))
    return Script(None, tuple(timed), _beliefs(card), hunch)


def next_move(game: Game, script: Script, lexicon: Lexicon) -> tuple[float, AnyMove] | None:
    """The stand-in's next move and its time, as things stand. It decides last, once it has seen all of the tags."""
    round = game.round
    if round is None or round.phase != "playing" or game.live:
        return None
    seat = 1 - game.people[0]
    hand, person = round.hands[seat], round.hands[1 - seat]
    if hand.finished:
        return None
    if not person.finished:
        said = {word.tag for word in hand.said}
        cue = next((cue for cue in script.cues if cue.tag not in said), None)
        if round.deal.kind != "describe" or cue is None or len(said) >= MOST_TAGS:
            return None
        return round.began_at + cue.delay, Say(cue.tag, cue.negated, seat=seat, round=round.number)
    at = person.acted_at + THINKING_SECONDS
    match round.deal.kind:
        case "verify":
            question = hand.answers.index("")
            return at, Answer(question, machine_answer(round.deal.questions[question]), seat=seat, round=round.number)
        case "bonus":
            position = next((i for i, clip in enumerate(round.deal.clips[seat]) if clip.id == round.deal.odd), 0)
            return at, Pick(position, seat=seat, round=round.number)
    return at, Guess(guess(person.said, script, lexicon), seat=seat, round=round.number)


def guess(said: Sequence[Said], script: Script, lexicon: Lexicon) -> Literal["same", "different", "unsure"]:
    """Do the person's tags fit my clip better than they fit a random one? Junk, or silence, gets no guess at all."""
    understood = [word for word in said if word.tag in lexicon]
    if not understood:
        return "unsure"
    weight = 0.0
    for word in understood:
        anywhere = lexicon[word.tag]
        here = script.beliefs.get(word.tag, UNLISTED * anywhere)
        if word.negated:
            here, anywhere = 1 - here, 1 - anywhere
        weight += math.log((here + SLIP) / (anywhere + SLIP))
    return script.hunch if weight == 0 else "same" if weight > 0 else "different"


def _beliefs(card: Card) -> dict[str, float]:
    typed = {cue.tag: RECORDED for recording in card.recordings for cue in recording.cues if not cue.negated}
    return typed | card.words
